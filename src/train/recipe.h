#pragma once

#include "train/corpus.h"
#include "train/schedule.h"
#include "train/train.h"

// Fills in what the options leave open.
namespace lesto::training {

// What must be settled before the text is tokenized; its vocabulary is a ceiling.
nn::Architecture choose_architecture(const Options& options, const CleanCorpus& training);

struct Recipe {
  Index batch_tokens = 0;
  double rate = 0;
  Budget budget;
  std::string_view budget_name;  // as Report::stopped
  bool stops_early = false;      // and goes back to the weights that validated best
  std::string description;
};

// `seconds_after` is what will be needed once the model is saved.
Recipe choose_recipe(const Options& options, const nn::Architecture& architecture,
                     const nn::Batch& training, double seconds_after = 0);

}  // namespace lesto::training
