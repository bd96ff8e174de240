#pragma once

#include <filesystem>

// Models by their Hugging Face names, such as Helsinki-NLP/opus-mt-it-en. Nothing here uses the
// network: the Python package downloads into the cache that this reads.
namespace lesto::model {

// The folder of that path, or else the cache's copy of the model of that name.
std::filesystem::path locate(const std::filesystem::path& name);

// Whether it can only be the name of a model that the cache lacks.
bool needs_download(const std::filesystem::path& name);

// The file of weights in a folder; empty if there is none.
std::filesystem::path weights_in(const std::filesystem::path& folder);

}  // namespace lesto::model
