#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/atomic_folder.h"
#include "io/safetensors.h"
#include "model/model.h"

namespace lesto::model {
namespace {

void save_weights(const nn::Parameters& parameters, ops::Backend& backend, AtomicFolder& folder) {
  constexpr std::string_view kFile = "model.safetensors";
  std::vector<std::pair<std::string, io::Shape>> tensors;
  for (const nn::Parameter& parameter : parameters.table()) {
    tensors.emplace_back(parameter.name, stored_shape(parameter));
  }
  folder.append(kFile, io::safetensors_header(tensors));
  for (const nn::Parameter& parameter : parameters.table()) {
    const auto values = backend.download<float>(parameters[parameter.slot]);
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
      fail("the model was not saved, because {} is not finite", parameter.name);
    }
    folder.append(kFile,
                  {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  }
}

nlohmann::json vocabulary_json(const text::Tokenizer& tokenizer) {
  nlohmann::json json;
  for (Index id = 0; const std::string& piece : tokenizer.pieces()) json[piece] = id++;
  return json;
}

nlohmann::json tokenizer_json(const Model& model) {
  nlohmann::json json{{"tokenizer_class", "MarianTokenizer"},
                      {"model_max_length", model.network.architecture().max_positions},
                      {"split_special_tokens", true},  // "<unk>" in a sentence is text
                      {"clean_up_tokenization_spaces", false}};
  if (!model.languages.empty()) {
    json["source_lang"] = model.languages.front();
    json["target_lang"] = model.languages.back();
  }
  return json;
}

}  // namespace

std::vector<Index> stored_shape(const nn::Parameter& parameter) {
  const nn::Slot& slot = parameter.slot;
  if (parameter.role == nn::Role::bias || parameter.role == nn::Role::gain) return {slot.cols};
  return {slot.rows, slot.cols};
}

void save(const Model& model, ops::Backend& backend, const std::filesystem::path& folder) {
  AtomicFolder files(folder);
  const auto save_json = [&](std::string_view name, const nlohmann::json& json) {
    files.append(name, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  };
  const nn::Architecture& architecture = model.network.architecture();
  save_json("config.json", model_json(architecture));
  save_json("generation_config.json", generation_json({architecture, model.generation}));
  save_json("tokenizer_config.json", tokenizer_json(model));
  save_json("vocab.json", vocabulary_json(model.tokenizer));
  files.append("source.spm", model.tokenizer.source().bytes());
  files.append("target.spm", model.tokenizer.target().bytes());
  save_weights(model.network.parameters(), backend, files);
  files.commit();
}

}  // namespace lesto::model
