#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "lesto/train.h"

namespace lesto::formats {

// Files in which line n of one belongs with line n of each other. Blank lines count.
std::vector<std::vector<std::string>> read_aligned(const std::vector<std::filesystem::path>& paths,
                                                   const std::string& encoding);

std::vector<Pair> read_pairs(const std::filesystem::path& source,
                             const std::filesystem::path& target, const std::string& encoding);

}  // namespace lesto::formats
