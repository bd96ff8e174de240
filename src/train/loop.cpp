#include "train/loop.h"

#include <cmath>
#include <deque>
#include <numeric>

#include "core/interruption.h"
#include "train/batches.h"
#include "train/keys.h"
#include "translate/score.h"

namespace lesto::training {
namespace {

// The mean loss per token of the last few steps.
class RecentLoss {
 public:
  double add(const Trainer::Step& step) {
    constexpr std::size_t kSteps = 20;
    steps_.push_back(step);
    if (steps_.size() > kSteps) steps_.pop_front();
    Trainer::Step sum;
    for (const Trainer::Step& each : steps_) {
      sum.loss += each.loss;
      sum.tokens += each.tokens;
    }
    return sum.loss / static_cast<double>(sum.tokens);
  }

 private:
  std::deque<Trainer::Step> steps_;
};

class Loop {
 public:
  Loop(nn::Transformer& network, const Device& device, const Tokenized& data, const Recipe& recipe,
       const Options& options, const TrainCallbacks& callbacks)
      : network_(network),
        data_(data),
        recipe_(recipe),
        options_(options),
        callbacks_(callbacks),
        workspace_(*device.backend, device.narrow),
        trainer_(network, workspace_, options.dropout, Keys(options.seed).dropout,
                 options.profile ? &profiler_ : nullptr),
        batches_(data.training, recipe.batch_tokens, Keys(options.seed).order) {}

  Report run() {
    report_.parameters = network_.parameters().trainable_count();
    if (keeps_best()) validate();
    while (report_.stopped.empty()) {
      step();
      if (report_.progress.done >= 1) stop(recipe_.budget_name);
      if (callbacks_.interrupted()) report_.stopped = "interrupted";
      callbacks_.stepped(report_.progress);
      if (!report_.stopped.empty() || validation_due()) validate();
    }
    if (failures_ > 0) diverged();
    report_.kept_step = report_.progress.steps;
    if (keeps_best()) return_to_best();
    if (options_.profile) report_.profile = profiler_.summary();
    return report_;
  }

 private:
  bool keeps_best() const { return recipe_.stops_early && data_.validation.size() > 0; }

  void stop(std::string_view why) {
    if (report_.stopped.empty()) report_.stopped = why;
  }

  double spent() const {
    return recipe_.budget.spent(report_.progress.steps, batches_.pairs_dealt(), clock_.seconds());
  }

  std::vector<nn::Batch> next_batches() {
    const bool counts_pairs = recipe_.budget.unit == Budget::Unit::pairs;
    const Index limit = counts_pairs ? std::llround(recipe_.budget.total) : INT64_MAX;
    std::vector<nn::Batch> batches;
    while (std::ssize(batches) < options_.accumulate && batches_.pairs_dealt() < limit) {
      batches.push_back(batches_.next(limit));
      report_.operations += nn::training_operations(network_.architecture(), batches.back());
    }
    return batches;
  }

  void step() {
    TrainProgress& progress = report_.progress;
    const Stopwatch watch;
    const std::vector<nn::Batch> batches = next_batches();
    ++progress.steps;
    const double rate = recipe_.rate * rate_share(progress.steps, (progress.done + spent()) / 2);
    const Trainer::Step step = trainer_.step(batches, rate);
    progress.train_seconds += watch.seconds();
    progress.target_tokens += step.tokens;
    progress.done = std::min(1.0, spent());
    progress.seconds_left = clock_.seconds() * (1 - progress.done) / progress.done;

    constexpr int kMostFailures = 5;
    failures_ = step.applied ? 0 : failures_ + 1;
    if (failures_ == kMostFailures) diverged();
    if (step.applied) {
      progress.loss = recent_loss_.add(step);
    } else {
      callbacks_.note(fmt::format("Skipped step {}: its gradient is not finite", progress.steps));
    }
  }

  void diverged() {
    if (keeps_best()) return stop("diverged");
    fail("training diverged by step {}: the loss is not finite; try a lower --lr than {:g}",
         report_.progress.steps, recipe_.rate);
  }

  // About ten times a run, unless that is so often as to slow it or so seldom as to tell nothing.
  bool validation_due() const {
    const TrainProgress& now = report_.progress;
    const Index since = now.steps - validated_step_;
    const auto [least, most] = keeps_best() ? std::pair(10, 500) : std::pair(100, 2000);
    return since >= most || (since >= least && now.done >= validated_at_ + 0.1 && now.done < 0.95);
  }

  void validate() {
    validated_at_ = report_.progress.done;
    validated_step_ = report_.progress.steps;
    if (data_.validation.size() == 0) return;
    const std::vector<double> scores = translate::score(network_, workspace_, data_.validation);
    const double loss = -std::accumulate(scores.begin(), scores.end(), 0.0) /
                        static_cast<double>(data_.validation.target.tokens());
    if (!std::isfinite(loss)) return diverged();
    const Validation now{report_.progress.steps, data_.validation.size(), loss};
    callbacks_.validated(now);
    if (keeps_best() && report_.validation && loss >= report_.validation->loss) {
      constexpr int kPatience = 3;
      if (++setbacks_ == kPatience) stop("early");
      return;
    }
    report_.validation = now;
    setbacks_ = 0;
    if (!keeps_best() || now.step == 0) return;
    best_weights_.clear();
    best_weights_.shrink_to_fit();  // before the next copy is made
    best_weights_ = workspace_.backend.download<float>(network_.parameters().flat());
  }

  // If the start was best, its caller has those weights.
  void return_to_best() {
    report_.kept_step = report_.validation ? report_.validation->step : 0;
    if (report_.kept_step > 0)
      workspace_.backend.upload(network_.parameters().flat(), best_weights_);
  }

  nn::Transformer& network_;
  const Tokenized& data_;
  const Recipe& recipe_;
  const Options& options_;
  const TrainCallbacks& callbacks_;
  Stopwatch clock_;
  nn::Workspace workspace_;
  Profiler profiler_;
  Trainer trainer_;
  Batches batches_;
  RecentLoss recent_loss_;
  Report report_;
  double validated_at_ = 0;
  Index validated_step_ = 0;
  std::vector<float> best_weights_;
  int setbacks_ = 0;  // validations in a row
  int failures_ = 0;  // steps in a row
};

}  // namespace

Report run_loop(nn::Transformer& network, const Device& device, const Tokenized& data,
                const Recipe& recipe, const Options& options, const TrainCallbacks& callbacks) {
  callbacks.note(fmt::format("Corpus: {} pairs with {} target tokens, and {} pairs to validate on",
                             data.training.size(), data.training.target.tokens(),
                             data.validation.size()));
  callbacks.note(fmt::format("Model:  {}: {} parameters", describe(network.architecture()),
                             network.parameters().trainable_count()));
  callbacks.note(fmt::format("Recipe: {}", recipe.description));
  callbacks.note(
      fmt::format("Device: {} in {}", device.backend->description(), name_of(device.narrow)));
  const Interruption shield;
  return Loop(network, device, data, recipe, options, callbacks).run();
}

}  // namespace lesto::training
