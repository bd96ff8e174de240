#include "train/trainer.h"

#include <cmath>

namespace lesto::training {
namespace {

constexpr double kLabelSmoothing = 0.1;

}  // namespace

Trainer::Trainer(nn::Transformer& network, nn::Workspace& workspace, Dropout dropout,
                 tandem::Key key, Profiler* profiler)
    : network_(network),
      workspace_(workspace),
      dropout_(dropout),
      key_(key),
      profiler_(profiler),
      state_(workspace.backend.zeros(3, network.parameters().trainable_extent(),
                                     workspace.backend.wide_type())),
      totals_(workspace.backend.zeros(1, 2, workspace.backend.wide_type())) {}

Trainer::Step Trainer::step(std::span<const nn::Batch> batches, double rate) {
  if (profiler_ != nullptr) profiler_->begin_step();
  ops::Backend& backend = workspace_.backend;
  const View gradients = state_.view.row_range(0, 1);
  const tandem::Key key = key_.split(steps_++);
  // These stay on the device until the update has been queued.
  const View loss = totals_.view.col_range(0, 1), sum_squares = totals_.view.col_range(1, 1);
  backend.run(ops::Zero{loss});

  // Sum first and divide once, so that how the tokens are cut into batches does not matter.
  Step step;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    nn::Pass pass(workspace_, network_.parameters(),
                  {gradients, dropout_.outer, dropout_.inner, key.split(i), profiler_});
    pass.run(ops::ColumnSums{network_.losses(pass, batches[i], kLabelSmoothing), loss});
    step.tokens += batches[i].target.tokens();
    pass.lap(Part::loss);
  }

  nn::Pass pass(workspace_, network_.parameters(), {.profiler = profiler_});
  pass.run(ops::SumSquares{gradients, sum_squares});
  pass.run(ops::Adam{.weights = weights(),
                     .gradients = gradients,
                     .mean = mean(),
                     .mean_square = mean_square(),
                     .sum_squares = sum_squares,
                     .gradient_scale = 1 / static_cast<double>(step.tokens),
                     .rate = rate,
                     .step = updates_ + 1});
  const std::vector<double> totals = backend.download<double>(totals_.view);
  step.loss = totals[0];
  step.applied = std::isfinite(totals[1]);
  if (step.applied) ++updates_;
  pass.lap(Part::optimizer, Phase::backward);
  return step;
}

}  // namespace lesto::training
