#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "nn/architecture.h"

// config.json and generation_config.json, as transformers reads them. A pre-norm model is its
// Pegasus, and a post-norm one its Marian.
namespace lesto::model {

// How to search unless told otherwise.
struct Generation {
  Index beam = 4;
  Index max_length = 512;  // start and end tokens included
  double length_penalty = 1;
  std::vector<std::int32_t> banned;
  bool renormalize = false;                 // the banned tokens' probability goes to the others
  bool early_stopping = false;              // as soon as a beam of hypotheses has finished
  std::optional<std::int32_t> forced_last;  // the token at the length limit
};

// For a model of Lesto's own.
Generation usual_generation(const nn::Architecture& architecture);

struct Config {
  nn::Architecture architecture;
  Generation generation;
};

// Refuses, by name, any setting that would make the model compute something else.
Config read_config(const std::filesystem::path& folder);

nlohmann::json model_json(const nn::Architecture& architecture);
nlohmann::json generation_json(const Config& config);

}  // namespace lesto::model
