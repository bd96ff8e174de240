#pragma once

#include <filesystem>

#include "model/config.h"
#include "nn/transformer.h"
#include "text/tokenizer.h"

namespace lesto::model {

// All that a Hugging Face folder holds.
struct Model {
  nn::Transformer network;
  text::Tokenizer tokenizer;
  Generation generation;
  std::vector<std::string> languages;  // source and target, or none
};

// Accounts for every tensor. A fault names the file and the cause.
Model load(const std::filesystem::path& folder, ops::Backend& backend);

// Whole or not at all, and never over a folder that holds anything.
void save(const Model& model, ops::Backend& backend, const std::filesystem::path& folder);

// As the folder stores it: biases and gains are vectors.
std::vector<Index> stored_shape(const nn::Parameter& parameter);

}  // namespace lesto::model
