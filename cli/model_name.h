#pragma once

#include <string>

namespace lesto::cli {

// Downloads a Hugging Face model that the cache lacks, if the Python package started this program.
// Otherwise, and for a folder, it does nothing.
void fetch_model(const std::string& name);

}  // namespace lesto::cli
