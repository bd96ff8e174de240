#pragma once

#include "train/train.h"
#include "translate/translator.h"

// Tries a saved model on held-out pairs, as `lesto translate` would.
namespace lesto::training {

struct Sample {
  Pair pair;
  std::string translation;
};

// As `lesto eval` finds it.
Quality measure_quality(translate::Translator& translator, const std::vector<Pair>& pairs);

// Of a few pairs that are short enough to read at a glance.
std::vector<Sample> translate_samples(translate::Translator& translator,
                                      const std::vector<Pair>& pairs);

}  // namespace lesto::training
