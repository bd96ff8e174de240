#include "translate/score.h"

#include <numeric>

#include "translate/batching.h"

namespace lesto::translate {

std::vector<double> score(const nn::Transformer& network, nn::Workspace& workspace,
                          const nn::Batch& pairs) {
  constexpr Index kBatchTokens = 2048;  // of both sides
  const auto tokens = [&](Index i) { return pairs.source.length(i) + pairs.target.length(i); };
  std::vector<double> scores(pairs.size());
  for (const std::vector<Index>& members : batch_by_size(pairs.size(), kBatchTokens, tokens)) {
    nn::Batch batch;
    for (const Index i : members) batch.add(pairs.source[i], pairs.target[i]);
    nn::Pass pass(workspace, network.parameters());
    const auto losses = workspace.backend.download<double>(network.losses(pass, batch));
    for (Index s = 0; s < batch.size(); ++s) {
      const auto first = losses.begin() + batch.target.starts[s];
      scores[members[s]] = -std::accumulate(first, first + batch.target.length(s), 0.0);
    }
  }
  return scores;
}

}  // namespace lesto::translate
