#include "train/batches.h"

#include <numeric>

namespace lesto::training {

std::vector<std::int32_t> shuffled(Index count, const tandem::Key& key) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  tandem::Stream stream(key);
  for (auto left = static_cast<std::uint32_t>(count); left > 1; --left) {
    std::swap(order[left - 1], order[stream.below(left)]);
  }
  return order;
}

Batches::Batches(TokenFile& corpus, Index batch_tokens, tandem::Key key, Index dealt)
    : corpus_(corpus),
      batch_tokens_(batch_tokens),
      key_(key),
      order_(shuffled(corpus.size(), key.split(dealt / corpus.size()))),
      dealt_(dealt) {}

nn::Batch Batches::next(Index limit) {
  nn::Batch batch;
  while (dealt_ < limit && batch.size() < corpus_.size()) {
    const Index pair = order_[dealt_ % corpus_.size()];
    const bool fits = batch.target.tokens() + corpus_.target_length(pair) <= batch_tokens_ &&
                      batch.source.tokens() + corpus_.source_length(pair) <= 2 * batch_tokens_;
    if (!fits && batch.size() > 0) break;
    corpus_.append_to(batch, pair);
    if (++dealt_ % corpus_.size() == 0) {
      order_ = shuffled(corpus_.size(), key_.split(dealt_ / corpus_.size()));
    }
  }
  return batch;
}

}  // namespace lesto::training
