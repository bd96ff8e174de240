#include "model/config.h"

#include <algorithm>
#include <array>

#include "io/json.h"

namespace lesto::model {
namespace {

namespace fs = std::filesystem;
using ops::Activation;

constexpr std::array<std::pair<std::string_view, Activation>, 4> kActivations{
    {{"relu", Activation::relu},
     {"swish", Activation::swish},
     {"silu", Activation::swish},
     {"gelu", Activation::gelu}}};

Activation read_activation(const io::JsonObject& json) {
  const auto name = json.get<std::string>("activation_function", "gelu");
  for (const auto& [known, activation] : kActivations) {
    if (name == known) return activation;
  }
  fail("{}: the activation '{}' is not one of relu, swish and gelu", json.name(), name);
}

nn::StackShape read_stack(const io::JsonObject& json, const std::string& side) {
  return {json.get<Index>(side + "_layers"), json.get<Index>(side + "_attention_heads"),
          json.get<Index>(side + "_ffn_dim")};
}

std::int32_t read_id(const io::JsonObject& json, const std::string& key) {
  return static_cast<std::int32_t>(std::clamp<Index>(json.get<Index>(key), -1, INT32_MAX));
}

nn::Architecture read_architecture(const io::JsonObject& json) {
  const auto type = json.get<std::string>("model_type");
  if (type != "pegasus" && type != "marian") {
    fail("{}: the model_type '{}' is neither marian nor pegasus", json.name(), type);
  }
  for (const char* key : {"tie_word_embeddings", "share_encoder_decoder_embeddings"}) {
    if (!json.get(key, true)) fail("{}: this release needs \"{}\" to be true", json.name(), key);
  }
  const nn::Architecture architecture{.vocabulary = json.get<Index>("vocab_size"),
                                      .width = json.get<Index>("d_model"),
                                      .encoder = read_stack(json, "encoder"),
                                      .decoder = read_stack(json, "decoder"),
                                      .max_positions = json.get<Index>("max_position_embeddings"),
                                      .activation = read_activation(json),
                                      .post_norm = type == "marian",
                                      .scale_embedding = json.get("scale_embedding", false),
                                      .end_id = read_id(json, "eos_token_id"),
                                      .pad_id = read_id(json, "pad_token_id")};
  if (read_id(json, "decoder_start_token_id") != architecture.pad_id) {
    fail("{}: the decoder must start from the pad token", json.name());
  }
  try {
    nn::validate(architecture);
  } catch (const Error& error) {
    fail("{}: {}", json.name(), error.what());
  }
  return architecture;
}

// Settings with which transformers would search otherwise, and their values when they do nothing.
void refuse_other_searches(const io::JsonObject& json) {
  const auto refuse = [&](const char* key) {
    fail("{}: this release cannot follow \"{}\"; remove it", json.name(), key);
  };
  for (const char* key : {"no_repeat_ngram_size", "encoder_no_repeat_ngram_size", "min_length",
                          "min_new_tokens", "max_new_tokens"}) {
    if (json.get<double>(key, 0) != 0) refuse(key);
  }
  for (const char* key : {"repetition_penalty", "encoder_repetition_penalty", "num_beam_groups"}) {
    if (json.get<double>(key, 1) != 1) refuse(key);
  }
  if (json.get("do_sample", false)) refuse("do_sample");
  if (json.get<Index>("forced_bos_token_id", -1) >= 0) refuse("forced_bos_token_id");
}

Generation read_generation(const io::JsonObject& json) {
  refuse_other_searches(json);
  const Generation usual;
  const Generation generation{json.get("num_beams", usual.beam),
                              json.get("max_length", usual.max_length),
                              json.get("length_penalty", usual.length_penalty)};
  if (generation.beam < 1 || generation.max_length < 2) {
    fail("{}: num_beams must be at least 1, and max_length at least 2", json.name());
  }
  return generation;
}

nlohmann::json token_ids(const nn::Architecture& architecture) {
  return {{"pad_token_id", architecture.pad_id},
          {"decoder_start_token_id", architecture.pad_id},
          {"eos_token_id", architecture.end_id},
          {"forced_eos_token_id", architecture.end_id}};
}

}  // namespace

Config read_config(const fs::path& folder) {
  const io::JsonObject json(folder / "config.json");
  const fs::path generation = folder / "generation_config.json";  // older folders have none
  return {read_architecture(json), fs::exists(generation)
                                       ? read_generation(io::JsonObject(generation))
                                       : read_generation(json)};
}

nlohmann::json model_json(const nn::Architecture& architecture) {
  const bool marian = architecture.post_norm;
  nlohmann::json json = token_ids(architecture);
  json.update({{"model_type", marian ? "marian" : "pegasus"},
               {"architectures", {marian ? "MarianMTModel" : "PegasusForConditionalGeneration"}},
               {"is_encoder_decoder", true},
               {"vocab_size", architecture.vocabulary},
               {"d_model", architecture.width},
               {"max_position_embeddings", architecture.max_positions},
               {"scale_embedding", architecture.scale_embedding},
               {"tie_word_embeddings", true},
               // These two are for CTranslate2's converter.
               {"normalize_before", !marian},
               {"normalize_embedding", false}});
  json["activation_function"] =
      std::ranges::find(kActivations, architecture.activation, [](const auto& entry) {
        return entry.second;
      })->first;
  const auto add_stack = [&](const std::string& side, const nn::StackShape& stack) {
    json[side + "_layers"] = stack.layers;
    json[side + "_attention_heads"] = stack.heads;
    json[side + "_ffn_dim"] = stack.inner;
  };
  add_stack("encoder", architecture.encoder);
  add_stack("decoder", architecture.decoder);
  return json;
}

nlohmann::json generation_json(const Config& config) {
  nlohmann::json json = token_ids(config.architecture);
  json["bad_words_ids"][0][0] = config.architecture.pad_id;
  json["num_beams"] = config.generation.beam;
  json["max_length"] = config.generation.max_length;
  json["length_penalty"] = config.generation.length_penalty;
  return json;
}

}  // namespace lesto::model
