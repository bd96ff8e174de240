#include "train/loop.h"

#include <cmath>
#include <numeric>

#include "train/batches.h"
#include "train/keys.h"
#include "train/schedule.h"
#include "translate/score.h"

namespace lesto::training {
namespace {

constexpr double kSecondsBetweenCheckpoints = 300;

class Loop : RunParts {
 public:
  Loop(const RunParts& run, const std::optional<Checkpoint>& from)
      : RunParts(run),
        workspace_(*device.backend, device.narrow),
        trainer_(model.network, workspace_, recipe_.dropout, Keys(options.seed).dropout,
                 &profiler_),
        batches_(data.training, recipe_.batch_tokens, Keys(options.seed).order, state.pairs_dealt) {
    trainer_.go_on_from(progress_.steps, state.updates);
    if (recipe_.keeps_best)
      best_ = workspace_.backend.tensor(1, trainer_.weights().cols, trainer_.weights().type);
    if (from) from->load(buffers(), model.network.parameters(), workspace_.backend);
  }

  Report run() {
    if (options.init && progress_.steps == 0) validate();  // the start is a candidate
    // To time the parts of a step is to wait for each, which slows a device that queues.
    const Index profiled_steps = device.backend->queues() ? 20 : 200;
    for (Index taken = 1; stopped_.empty(); ++taken) {
      step();
      if (taken == profiled_steps && !options.profile) trainer_.stop_profiling();
      const bool interrupted = callbacks.interrupted();
      callbacks.stepped(progress_);
      if (!stopped_.empty() || validation_due()) validate();
      if (stopped_.empty() && (interrupted || checkpoint_due())) save_checkpoint();
      if (interrupted) stop("interrupted");
    }
    if (state.validated_step != progress_.steps)
      validate();  // which a resumed run will not know of
    if (failures_ > 0 && stopped_ != "interrupted") stopped_ = "diverged";
    if (state.has_best_weights())
      workspace_.backend.run(ops::Convert{best_.view, trainer_.weights()});
    return report();
  }

 private:
  void stop(std::string_view why) {
    if (stopped_.empty()) stopped_ = why;
  }

  double seconds() const { return seconds_before_ + clock_.seconds(); }
  double spent() const { return recipe_.spent(progress_.steps, batches_.pairs_dealt(), seconds()); }

  std::vector<nn::Batch> next_batches() {
    const Index limit = recipe_.limit == "epochs" ? std::llround(recipe_.budget) : INT64_MAX;
    std::vector<nn::Batch> batches;
    while (std::ssize(batches) < recipe_.accumulate && batches_.pairs_dealt() < limit) {
      batches.push_back(batches_.next(limit));
      state.operations += nn::training_operations(model.network.architecture(), batches.back());
    }
    return batches;
  }

  void step() {
    const Stopwatch watch;
    const std::vector<nn::Batch> batches = next_batches();
    ++progress_.steps;
    const double rate = recipe_.rate * rate_share(progress_.steps, (progress_.done + spent()) / 2);
    const Trainer::Step step = trainer_.step(batches, rate);
    progress_.train_seconds += watch.seconds();
    progress_.target_tokens += step.tokens;
    progress_.done = std::min(1.0, spent());
    progress_.seconds_left = seconds() * (1 - progress_.done) / progress_.done;
    if (progress_.done >= 1) stop(recipe_.limit);

    constexpr int kMostFailures = 5;
    failures_ = step.applied ? 0 : failures_ + 1;
    if (failures_ == kMostFailures) stop("diverged");
    if (!step.applied)
      return callbacks.note(
          fmt::format("Skipped step {}: its gradient is not finite", progress_.steps));
    ++state.updates;
    remember(step);
    // Each of the first 200 steps, and then ever fewer.
    if (progress_.steps % std::clamp<Index>(progress_.steps / 100, 1, 500) == 0 ||
        !stopped_.empty()) {
      log.add("step", {{"step", progress_.steps},
                       {"loss", progress_.loss},
                       {"lr", rate},
                       {"target_tokens", progress_.target_tokens},
                       {"seconds", seconds()}});
    }
  }

  // The loss that is shown is the mean per token of the last few steps.
  void remember(const Trainer::Step& step) {
    constexpr std::size_t kSteps = 20;
    state.recent.push_back(step);
    if (state.recent.size() > kSteps) state.recent.pop_front();
    Trainer::Step sum;
    for (const Trainer::Step& each : state.recent) {
      sum.loss += each.loss;
      sum.tokens += each.tokens;
    }
    progress_.loss = sum.loss / static_cast<double>(sum.tokens);
  }

  // About ten times a run, unless that is so often as to slow it or so seldom as to tell nothing.
  bool validation_due() const {
    const Index since = progress_.steps - state.validated_step;
    const auto [least, most] = options.init ? std::pair(10, 500) : std::pair(100, 2000);
    return since >= most ||
           (since >= least && progress_.done >= state.validated_at + 0.1 && progress_.done < 0.95);
  }

  void validate() {
    state.validated_at = progress_.done;
    state.validated_step = progress_.steps;
    if (data.validation.size() == 0) return;
    const std::vector<double> scores = translate::score(model.network, workspace_, data.validation);
    const double loss = -std::accumulate(scores.begin(), scores.end(), 0.0) /
                        static_cast<double>(data.validation.target.tokens());
    if (!std::isfinite(loss)) {
      stopped_ = "diverged";
      return;
    }
    const Validation now{progress_.steps, data.validation.size(), loss};
    callbacks.validated(now);
    log.add("validation", {{"step", now.step}, {"loss", loss}, {"pairs", now.pairs}});
    if (recipe_.keeps_best && state.kept && loss >= state.kept->loss) {
      // A new model's loss may stall for a while as the rate peaks.
      constexpr Index kPatience = 3;
      if (++state.setbacks >= kPatience &&
          (options.init || progress_.steps >= 2 * state.kept->step))
        stop("early");
      return;
    }
    state.kept = now;
    state.setbacks = 0;
    if (state.has_best_weights())
      workspace_.backend.run(ops::Convert{trainer_.weights(), best_.view});
  }

  FlatBuffers buffers() const {
    FlatBuffers all{{"adam_mean", trainer_.mean()}, {"adam_mean_square", trainer_.mean_square()}};
    if (state.has_best_weights()) all.emplace_back("best", best_.view);
    return all;
  }

  bool checkpoint_due() const {
    if (options.save_every) return progress_.steps % *options.save_every == 0;
    return since_checkpoint_.seconds() >= kSecondsBetweenCheckpoints;
  }

  void save_checkpoint() {
    if (failures_ > 0) return;  // it would push out one from before the trouble
    state.seconds = seconds();
    state.pairs_dealt = batches_.pairs_dealt();
    checkpoints.save(model, workspace_.backend, buffers(), state, log);
    since_checkpoint_.lap();
  }

  Report report() const {
    const bool goes_back = recipe_.keeps_best || stopped_ == "diverged";
    const Index kept_step = !goes_back                 ? progress_.steps
                            : state.has_best_weights() ? state.kept->step
                                                       : 0;
    return {{progress_, model.network.parameters().trainable_count(), stopped_, kept_step,
             state.kept, state.before},
            state.operations,
            {},
            profiler_.summary()};
  }

  const Recipe& recipe_ = state.recipe;
  TrainProgress& progress_ = state.progress;
  const double seconds_before_ = state.seconds;
  Stopwatch clock_;
  Stopwatch since_checkpoint_;
  nn::Workspace workspace_;
  Profiler profiler_;
  Trainer trainer_;
  Batches batches_;
  ops::Tensor best_;
  std::string stopped_;
  int failures_ = 0;  // steps in a row
};

}  // namespace

Report run_loop(const RunParts& run, const std::optional<Checkpoint>& from) {
  return Loop(run, from).run();
}

}  // namespace lesto::training
