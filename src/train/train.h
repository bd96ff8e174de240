#pragma once

#include <functional>

#include "devices/devices.h"
#include "formats/aligned.h"
#include "train/shape.h"
#include "train/trainer.h"

namespace lesto::train {

// What is not set is chosen from the corpus.
struct Options {
  std::filesystem::path out;
  std::vector<std::string> languages;
  DeviceOptions device;
  ShapeOptions shape;
  std::optional<Index> vocabulary;  // a ceiling
  // At most one of these three.
  std::optional<Index> steps;
  std::optional<Index> epochs;
  std::optional<double> minutes;  // from `started` until the model is saved
  std::optional<Index> batch_tokens;
  Index accumulate = 1;
  std::optional<double> rate;
  Dropout dropout;
  std::uint64_t seed = 1;
  bool profile = false;
  Stopwatch started;
};

struct Validation {
  Index step = 0;
  Index pairs = 0;
  double loss = 0;  // per target token, without smoothing or dropout
};

struct Progress {
  Index steps = 0;
  Index target_tokens = 0;
  double train_seconds = 0;  // in steps alone
  double loss = 0;           // per token over recent steps, label smoothing included
  double done = 0;           // from 0 to 1
  double seconds_left = 0;

  double tokens_per_second() const {
    return steps == 0 ? 0 : static_cast<double>(target_tokens) / train_seconds;
  }
};

struct Callbacks {
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const Progress&)> stepped = [](const Progress&) {};
  std::function<void(const Validation&)> validated = [](const Validation&) {};
  // Asked after each step. The model as it then stands is saved.
  std::function<bool()> interrupted = [] { return false; };
};

struct Report {
  Progress progress;
  Index parameters = 0;
  double operations = 0;  // of all steps, as nn::training_operations counts them
  std::string stopped;    // "steps", "epochs", "minutes" or "interrupted"
  std::optional<Validation> validation;
  std::optional<Profile> profile;
};

// Learns a vocabulary and a model and saves them to options.out. With no validation pairs, some
// training pairs are held out for it.
Report train(std::vector<formats::Pair> pairs, std::vector<formats::Pair> validation_pairs,
             const Options& options, const Callbacks& callbacks = {});

}  // namespace lesto::train
