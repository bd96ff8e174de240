#include <algorithm>
#include <cmath>
#include <set>

#include "io/json.h"
#include "io/safetensors.h"
#include "model/model.h"

namespace lesto::model {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> read_pieces(const io::JsonObject& json, Index size) {
  if (std::ssize(json.json()) != size) {
    fail("{} has {} pieces, but config.json says {}", json.name(), json.json().size(), size);
  }
  std::vector<std::string> pieces(size);
  std::vector<bool> taken(size);
  for (const auto& item : json.json().items()) {
    const std::string& piece = item.key();
    const auto id = json.get<Index>(piece);
    if (id < 0 || id >= size || taken[id]) {
      fail("{} is damaged: id {} is repeated or out of range", json.name(), id);
    }
    if (piece.size() > 4 && piece.starts_with(">>") && piece.ends_with("<<") &&
        std::isalpha(static_cast<unsigned char>(piece[2])) != 0) {
      fail("{}: this release cannot use language tokens such as {}", json.name(), piece);
    }
    taken[id] = true;
    pieces[id] = piece;
  }
  return pieces;
}

// A model that spells in bytes has no unknown pieces, so one that the vocabulary lacks means
// damage.
text::Segmenter read_segmenter(const fs::path& path, const io::JsonObject& vocabulary) {
  text::Segmenter segmenter(io::read_file(path, Index{256} << 20), path.string());
  const std::vector<std::string> pieces = segmenter.all_pieces();
  if (std::ranges::count(pieces, "<0x00>") > 0) {
    for (const std::string& piece : pieces) {
      if (vocabulary.json().contains(piece)) continue;
      fail("{} does not belong with {}", path.string(), vocabulary.name());
    }
  }
  return segmenter;
}

text::Tokenizer read_tokenizer(const fs::path& folder, const nn::Architecture& architecture) {
  const io::JsonObject settings(folder / "tokenizer_config.json");
  if (settings.get("separate_vocabs", false)) {
    fail("{}: this release cannot use separate vocabularies", settings.name());
  }
  const io::JsonObject vocabulary(folder / "vocab.json");
  std::vector<std::string> pieces = read_pieces(vocabulary, architecture.vocabulary);
  vocabulary.get<Index>(std::string(text::kUnknownPiece));
  if (pieces[architecture.end_id] != text::kEndPiece ||
      pieces[architecture.pad_id] != text::kPadPiece) {
    fail("{} and config.json disagree on the ids of the end and pad tokens", vocabulary.name());
  }
  return {read_segmenter(folder / "source.spm", vocabulary),
          read_segmenter(folder / "target.spm", vocabulary), std::move(pieces)};
}

// Before any memory is spent on what config.json claims.
void check_tensors(const io::SafetensorsReader& file, const nn::Parameters& parameters) {
  // The shared embedding under its other names.
  std::set<std::string> known{"lm_head.weight", "model.encoder.embed_tokens.weight",
                              "model.decoder.embed_tokens.weight"};
  for (const nn::Parameter& parameter : parameters.table()) {
    known.insert(parameter.name);
    const auto found = file.tensors().find(parameter.name);
    if (found == file.tensors().end()) {
      if (nn::trains(parameter.role)) fail("{} lacks {}", file.name(), parameter.name);
    } else if (found->second.shape != stored_shape(parameter)) {
      fail("{}: {} is [{}], but config.json makes it [{}]", file.name(), parameter.name,
           fmt::join(found->second.shape, ", "), fmt::join(stored_shape(parameter), ", "));
    }
  }
  for (const auto& [name, entry] : file.tensors()) {
    if (!known.contains(name)) fail("{}: config.json has no place for {}", file.name(), name);
  }
}

void read_weights(const fs::path& path, nn::Transformer& network, ops::Backend& backend) {
  const io::SafetensorsReader file(path);
  const nn::Parameters& parameters = network.parameters();
  check_tensors(file, parameters);
  network.allocate(backend);
  for (const nn::Parameter& parameter : parameters.table()) {
    if (!file.tensors().contains(parameter.name)) continue;
    const std::vector<float> values = file.read(parameter.name);
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
      fail("{} is damaged: {} holds values that are not finite", file.name(), parameter.name);
    }
    backend.upload(parameters[parameter.slot], values);
  }
}

}  // namespace

Model load(const fs::path& folder, ops::Backend& backend) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    fail("there is no model folder {}; `lesto train` makes one", folder.string());
  }
  const Config config = read_config(folder);
  Model model{nn::Transformer(config.architecture), read_tokenizer(folder, config.architecture),
              config.generation};
  read_weights(folder / "model.safetensors", model.network, backend);
  return model;
}

}  // namespace lesto::model
