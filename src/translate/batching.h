#pragma once

#include <functional>
#include <vector>

#include "core/index.h"

namespace lesto::translate {

// Groups items 0 to count - 1 into batches of at most `budget`, those of like size together. An
// item above the budget has a batch to itself.
std::vector<std::vector<Index>> batch_by_size(Index count, Index budget,
                                              const std::function<Index(Index)>& size);

}  // namespace lesto::translate
