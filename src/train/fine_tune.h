#pragma once

#include "train/train.h"

namespace lesto::training {

// As train(), from the model options.init. Saves the weights that validate best, which may be that
// model's own.
Report fine_tune(std::vector<Pair> pairs, std::vector<Pair> validation_pairs,
                 const Options& options, const TrainCallbacks& callbacks);

}  // namespace lesto::training
