#pragma once

#include "documents/document.h"
#include "io/lines.h"

// From a file to its translation.
namespace lesto::documents {

// Whether its extension is that of a format that is filled in, and not read as lines.
bool is_document(const std::filesystem::path& path);

// As lesto::Translator::translate_file.
FileReport translate_file(const std::filesystem::path& input, const std::filesystem::path& output,
                          const Job& job);

// Gives `take` the ranked translations of a window of lines at a time; the last has none.
using Window = std::vector<std::vector<translate::Translation>>;
FileReport translate_lines(io::LineReader& reader, const Job& job,
                           const std::function<void(const Window&)>& take);

}  // namespace lesto::documents
