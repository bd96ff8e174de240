#pragma once

#include "train/tokenize.h"
#include "train/train.h"

// Fills in what the options leave open.
namespace lesto::training {

// What must be settled before the text is tokenized; its vocabulary is a ceiling.
nn::Architecture choose_architecture(const Options& options, const CleanCorpus& training);

struct Recipe {
  Index batch_tokens = 0;
  Index accumulate = 1;
  double rate = 0;
  Dropout dropout;
  std::string limit;        // the flag that ends the run: steps, epochs or minutes
  double length = 0;        // its value
  double budget = 0;        // the same in steps, pairs or seconds
  bool keeps_best = false;  // stops once validation gets worse, and goes back to the best weights

  // The share of the budget.
  double spent(Index steps, Index pairs, double seconds) const {
    return (limit == "minutes" ? seconds : static_cast<double>(limit == "steps" ? steps : pairs)) /
           budget;
  }
  std::string as_flags() const;
};

// `seconds_after` is what will be needed once training stops.
Recipe choose_recipe(const Options& options, const nn::Architecture& architecture,
                     const Tokenized& data, bool valid_given, double seconds_after);

}  // namespace lesto::training
