#pragma once

#include <atomic>
#include <optional>

#include "devices/devices.h"
#include "model/model.h"
#include "translate/beam_search.h"

namespace lesto::translate {

inline constexpr Index kWidestBeam = 1000;

// What is not set comes from the model's folder.
struct Options {
  std::optional<Index> beam;
  std::optional<double> length_penalty;
  std::optional<Index> max_length;  // start and end tokens included
  Index nbest = 1;
  Index batch_tokens = 1024;  // of source
  bool raw = false;           // each line goes to the model as it is
};

struct Translation {
  std::string text;  // valid UTF-8 on one line
  double score = 0;  // as Hypothesis's; the mean, if the line went through in pieces
  bool cut_short = false;
};

// A model loaded to translate and score. Errors number their lines from `first_line`.
class Translator {
 public:
  Translator(const std::filesystem::path& folder, const DeviceOptions& options);
  ~Translator();

  const model::Generation& generation() const { return model_.generation; }

  // For each line, exactly `nbest` translations, best first; the last repeats if there are fewer.
  std::vector<std::vector<Translation>> translate(std::span<const std::string> lines,
                                                  const Options& options, Index first_line = 1);

  // The natural log of each target's probability, its end token included.
  std::vector<double> score(std::span<const std::string> sources,
                            std::span<const std::string> targets);

 private:
  std::vector<std::vector<Hypothesis>> search(const nn::Sentences& sources, const Options& options);
  // The model is only read, so calls at the same time need no lock, just a workspace each.
  std::shared_ptr<nn::Workspace> borrow_workspace();
  nn::Tokens fitting(const text::Tokenizer::Ids& ids, Index line) const;

  Device device_;
  model::Model model_;
  std::atomic<nn::Workspace*> idle_ = nullptr;  // owned
};

}  // namespace lesto::translate
