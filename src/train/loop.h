#pragma once

#include "train/recipe.h"

namespace lesto::training {

struct Tokenized {
  nn::Batch training;
  nn::Batch validation;
};

// Says what it will do, and trains `network` until the recipe or the callbacks stop it. From the
// first step on, only those callbacks can interrupt it.
Report run_loop(nn::Transformer& network, const Device& device, const Tokenized& data,
                const Recipe& recipe, const Options& options, const TrainCallbacks& callbacks);

}  // namespace lesto::training
