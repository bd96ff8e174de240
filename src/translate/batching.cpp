#include "translate/batching.h"

#include <algorithm>
#include <numeric>

namespace lesto::translate {

std::vector<std::vector<Index>> batch_by_size(Index count, Index budget,
                                              const std::function<Index(Index)>& size) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, size);
  std::vector<std::vector<Index>> batches;
  Index used = 0;
  for (const Index item : order) {
    if (batches.empty() || used + size(item) > budget) {
      batches.emplace_back();
      used = 0;
    }
    batches.back().push_back(item);
    used += size(item);
  }
  return batches;
}

}  // namespace lesto::translate
