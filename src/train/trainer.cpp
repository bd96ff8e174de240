#include "train/trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lesto::training {
namespace {

constexpr double kLabelSmoothing = 0.1;

Index start_of_embeddings(const nn::Parameters& parameters) {
  return std::ranges::find(parameters.table(), nn::Role::embedding, &nn::Parameter::role)
      ->slot.offset;
}

}  // namespace

Trainer::Trainer(nn::Transformer& network, nn::Workspace& workspace, Dropout dropout,
                 tandem::Key key, Profiler* profiler, const dist::Ranks& ranks)
    : network_(network),
      workspace_(workspace),
      dropout_(dropout),
      key_(key),
      profiler_(profiler),
      ranks_(ranks),
      shards_(ranks_, workspace.backend, network.parameters().trainable_extent(),
              start_of_embeddings(network.parameters())),
      state_(workspace.backend.zeros(3, network.parameters().trainable_extent(),
                                     workspace.backend.wide_type())),
      totals_(workspace.backend.zeros(1, 2 + std::ssize(shards_.owned()),
                                      workspace.backend.wide_type())) {}

void Trainer::go_on_from(Index steps, Index updates) {
  steps_ = steps;
  updates_ = updates;
  for (const View& flat : {network_.parameters().flat(), mean(), mean_square()})
    shards_.copy_from_leader(flat);
}

void Trainer::gather_means() {
  shards_.gather(mean());
  shards_.gather(mean_square());
}

// The loss, the squared gradients and the tokens.
std::vector<double> Trainer::totals_of_all(Index tokens) {
  const std::vector<double> own = workspace_.backend.download<double>(totals_.view);
  return ranks_.sums(
      {own[0], std::accumulate(own.begin() + 2, own.end(), 0.0), static_cast<double>(tokens)});
}

Trainer::Step Trainer::step(std::span<const nn::Batch> batches, double rate, Index first) {
  if (profiler_ != nullptr) profiler_->begin_step();
  ops::Backend& backend = workspace_.backend;
  const View gradients = state_.view.row_range(0, 1);
  const tandem::Key key = key_.split(steps_++);
  const auto total = [&](Index i) { return totals_.view.col_range(i, 1); };
  backend.run(ops::Zero{total(0)});

  // Sum first and divide once, so that how the tokens are cut into batches does not matter.
  Index tokens = 0;
  for (const nn::Batch& batch : batches) {
    nn::Training training{gradients, dropout_.outer, dropout_.inner, key.split(first++), profiler_};
    if (&batch == &batches.back())
      training.finished_from = [&](Index offset) { shards_.send_finished(gradients, offset); };
    nn::Pass pass(workspace_, network_.parameters(), training);
    pass.run(ops::ColumnSums{network_.losses(pass, batch, kLabelSmoothing), total(0)});
    tokens += batch.target.tokens();
    pass.lap(Part::loss);
  }

  nn::Pass pass(workspace_, network_.parameters(), {.profiler = profiler_});
  shards_.sum(gradients);
  for (Index i = 2; const auto& [start, count] : shards_.owned())
    pass.run(ops::SumSquares{gradients.col_range(start, count), total(i++)});
  // A rank alone has its norm on the device, and need not wait for it.
  const bool alone = ranks_.size() == 1;
  std::vector<double> totals{0, 0, static_cast<double>(tokens)};
  if (!alone) {
    totals = totals_of_all(tokens);
    backend.upload(total(1), std::array{static_cast<float>(totals[1])});
  }
  for (const auto& [start, count] : shards_.owned()) {
    pass.run(ops::Adam{.weights = weights().col_range(start, count),
                       .gradients = gradients.col_range(start, count),
                       .mean = mean().col_range(start, count),
                       .mean_square = mean_square().col_range(start, count),
                       .sum_squares = total(alone ? 2 : 1),
                       .gradient_scale = 1 / totals[2],
                       .rate = rate,
                       .step = updates_ + 1});
  }
  shards_.gather(weights());
  if (alone) totals = totals_of_all(tokens);
  const Step step{totals[0], std::llround(totals[2]), std::isfinite(static_cast<float>(totals[1]))};
  if (step.applied) ++updates_;
  pass.lap(Part::optimizer, Phase::backward);
  return step;
}

}  // namespace lesto::training
