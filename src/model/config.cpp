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
  const bool marian = type == "marian";
  const auto expect = [&](const char* key, bool value) {
    if (json.get(key, value) == value) return;
    fail("{}: Lesto runs {} models only with \"{}\" {}", json.name(), type, key, value);
  };
  expect("normalize_before", !marian);
  expect("normalize_embedding", false);
  expect("static_position_embeddings", true);
  if (marian) expect("add_final_layer_norm", false);
  if (!marian) expect("tie_word_embeddings", true);

  // Untied, transformers keeps even "shared" embeddings apart.
  const bool tied = json.get("tie_word_embeddings", true);
  const bool shared = !marian || json.get("share_encoder_decoder_embeddings", true);
  const auto size = json.get<Index>("vocab_size");
  const nn::Architecture architecture{
      .vocabulary = shared ? size : json.get("decoder_vocab_size", size),
      .width = json.get<Index>("d_model"),
      .encoder = read_stack(json, "encoder"),
      .decoder = read_stack(json, "decoder"),
      .max_positions = json.get<Index>("max_position_embeddings"),
      .activation = read_activation(json),
      .post_norm = marian,
      .scale_embedding = json.get("scale_embedding", false),
      .end_id = read_id(json, "eos_token_id"),
      .pad_id = read_id(json, "pad_token_id"),
      .source_vocabulary = shared && tied ? 0 : size,
      .tied_output = tied};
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

[[noreturn]] void refuse(const io::JsonObject& json, std::string_view key) {
  fail("{}: Lesto cannot follow this \"{}\"; remove it", json.name(), key);
}

// Settings with which transformers would search otherwise, and their values when they do nothing.
void refuse_other_searches(const io::JsonObject& json, const nn::Architecture& architecture) {
  for (const char* key : {"no_repeat_ngram_size", "encoder_no_repeat_ngram_size", "min_length",
                          "min_new_tokens", "penalty_alpha"}) {
    if (json.get<double>(key, 0) != 0) refuse(json, key);
  }
  for (const char* key : {"repetition_penalty", "encoder_repetition_penalty", "num_beam_groups"}) {
    if (json.get<double>(key, 1) != 1) refuse(json, key);
  }
  for (const char* key :
       {"forced_bos_token_id", "forced_decoder_ids", "force_words_ids", "sequence_bias",
        "suppress_tokens", "begin_suppress_tokens", "exponential_decay_length_penalty"}) {
    if (json.has(key) && !json.json().at(key).empty()) refuse(json, key);
  }
  if (json.get("do_sample", false)) refuse(json, "do_sample");
  for (const auto& [key, id] : {std::pair("eos_token_id", architecture.end_id),
                                std::pair("decoder_start_token_id", architecture.pad_id)}) {
    if (!json.has(key)) continue;
    const nlohmann::json& value = json.json().at(key);  // a number, or a list of one
    if (value.size() != 1 || value.front() != id) refuse(json, key);
  }
}

std::vector<std::int32_t> read_banned(const io::JsonObject& json,
                                      const nn::Architecture& architecture) {
  const char* key = "bad_words_ids";
  std::vector<std::int32_t> banned;
  if (!json.has(key)) return banned;
  for (const nlohmann::json& word : json.json().at(key)) {
    if (!word.is_array() || word.size() != 1 || !word[0].is_number_unsigned() ||
        word[0].get<std::uint64_t>() >= static_cast<std::uint64_t>(architecture.vocabulary)) {
      refuse(json, key);
    }
    if (word[0] != architecture.end_id) banned.push_back(word[0]);  // as transformers does
  }
  return banned;
}

Generation read_generation(const io::JsonObject& json, const nn::Architecture& architecture) {
  refuse_other_searches(json, architecture);
  const Generation usual;
  Generation generation{.beam = json.get("num_beams", usual.beam),
                        .max_length = json.get("max_length", usual.max_length),
                        .length_penalty = json.get("length_penalty", usual.length_penalty),
                        .banned = read_banned(json, architecture),
                        .renormalize = json.get("renormalize_logits", false),
                        .early_stopping = json.get("early_stopping", false)};
  if (json.has("max_new_tokens"))
    generation.max_length = Index{read_id(json, "max_new_tokens")} + 1;
  if (const char* key = "forced_eos_token_id"; json.has(key)) {
    const std::int32_t id = read_id(json, key);
    if (id < 0 || id >= architecture.vocabulary) refuse(json, key);
    generation.forced_last = id;
  }
  if (generation.beam < 1 || generation.max_length < 2) {
    fail("{}: num_beams must be at least 1, and max_length at least 2", json.name());
  }
  return generation;
}

nlohmann::json token_ids(const nn::Architecture& architecture) {
  return {{"pad_token_id", architecture.pad_id},
          {"decoder_start_token_id", architecture.pad_id},
          {"eos_token_id", architecture.end_id}};
}

}  // namespace

Config read_config(const fs::path& folder) {
  const io::JsonObject json(folder / "config.json");
  const nn::Architecture architecture = read_architecture(json);
  const fs::path generation = folder / "generation_config.json";  // older folders have none
  return {architecture, fs::exists(generation)
                            ? read_generation(io::JsonObject(generation), architecture)
                            : read_generation(json, architecture)};
}

Generation usual_generation(const nn::Architecture& architecture) {
  return {.banned = {architecture.pad_id}, .forced_last = architecture.end_id};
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
               {"tie_word_embeddings", architecture.tied_output},
               {"forced_eos_token_id", architecture.end_id},
               // These two are for CTranslate2's converter.
               {"normalize_before", !marian},
               {"normalize_embedding", false}});
  if (marian) {
    json["share_encoder_decoder_embeddings"] = architecture.source_vocabulary == 0;
    json["decoder_vocab_size"] = architecture.vocabulary;
    if (architecture.source_vocabulary != 0) json["vocab_size"] = architecture.source_vocabulary;
  }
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
  const Generation& generation = config.generation;
  for (const std::int32_t id : generation.banned) json["bad_words_ids"].push_back(std::array{id});
  json["num_beams"] = generation.beam;
  json["max_length"] = generation.max_length;
  json["length_penalty"] = generation.length_penalty;
  if (generation.renormalize) json["renormalize_logits"] = true;
  if (generation.early_stopping) json["early_stopping"] = true;
  if (generation.forced_last) json["forced_eos_token_id"] = *generation.forced_last;
  return json;
}

}  // namespace lesto::model
