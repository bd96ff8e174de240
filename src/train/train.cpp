#include "train/train.h"

#include <cmath>
#include <deque>
#include <numeric>

#include "core/atomic_folder.h"
#include "core/interruption.h"
#include "model/model.h"
#include "text/learn_vocabulary.h"
#include "train/batches.h"
#include "train/keys.h"
#include "train/recipe.h"
#include "translate/score.h"

namespace lesto::training {
namespace {

struct Data {
  nn::Architecture architecture;
  text::Tokenizer tokenizer;
  nn::Batch training;
  nn::Batch validation;
};

Data prepare(std::vector<Pair> pairs, std::vector<Pair> validation_pairs, const Options& options,
             const Note& note) {
  CleanCorpus training = clean("training", std::move(pairs), note);
  nn::Architecture architecture = choose_architecture(options, training);
  const CleanCorpus validation = validation_pairs.empty()
                                     ? sample_validation(training, Keys(options.seed).held_out)
                                     : clean("validation", std::move(validation_pairs), note);
  keep_apart(training, validation, note);

  std::vector<std::string_view> sentences;
  for (const CleanCorpus::Entry& entry : training.entries) {
    sentences.insert(sentences.end(), {entry.pair.source, entry.pair.target});
  }
  Interruption::poll();
  const text::Tokenizer tokenizer = text::learn_vocabulary(sentences, architecture.vocabulary);
  architecture.vocabulary = std::ssize(tokenizer.pieces());
  architecture.end_id = tokenizer.end_id();
  architecture.pad_id = tokenizer.pad_id();
  return {architecture, tokenizer, tokenize(training, tokenizer, architecture.max_positions, note),
          tokenize(validation, tokenizer, architecture.max_positions, note)};
}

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
  Loop(nn::Transformer& network, const Device& device, const Data& data, const Recipe& recipe,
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
    while (report_.stopped.empty()) {
      step();
      if (report_.progress.done >= 1) report_.stopped = recipe_.budget_name;
      if (callbacks_.interrupted()) report_.stopped = "interrupted";
      callbacks_.stepped(report_.progress);
      if (!report_.stopped.empty() || validation_due()) validate();
    }
    if (failures_ > 0) diverged();
    if (options_.profile) report_.profile = profiler_.summary();
    return report_;
  }

 private:
  double spent() const {
    return recipe_.budget.spent(report_.progress.steps, batches_.pairs_dealt(), clock_.seconds());
  }

  std::vector<nn::Batch> next_batches() {
    const bool counts_pairs = recipe_.budget.unit == Budget::Unit::pairs;
    const Index limit = counts_pairs ? std::llround(recipe_.budget.total) : INT64_MAX;
    std::vector<nn::Batch> batches;
    while (std::ssize(batches) < options_.accumulate && batches_.pairs_dealt() < limit) {
      batches.push_back(batches_.next(limit));
      report_.operations += nn::training_operations(data_.architecture, batches.back());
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

  [[noreturn]] void diverged() const {
    fail("training diverged by step {}: the loss is not finite; try a lower --lr than {:g}",
         report_.progress.steps, recipe_.rate);
  }

  // About ten times a run, unless that is so often as to slow it or so seldom as to tell nothing.
  bool validation_due() const {
    const TrainProgress& now = report_.progress;
    const Index since = now.steps - (report_.validation ? report_.validation->step : 0);
    return since >= 2000 || (since >= 100 && now.done >= validated_at_ + 0.1 && now.done < 0.95);
  }

  void validate() {
    validated_at_ = report_.progress.done;
    if (data_.validation.size() == 0) return;
    const std::vector<double> scores = translate::score(network_, workspace_, data_.validation);
    const double loss = -std::accumulate(scores.begin(), scores.end(), 0.0) /
                        static_cast<double>(data_.validation.target.tokens());
    if (!std::isfinite(loss)) diverged();
    report_.validation = {report_.progress.steps, data_.validation.size(), loss};
    callbacks_.validated(*report_.validation);
  }

  nn::Transformer& network_;
  const Data& data_;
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
  int failures_ = 0;  // in a row
};

}  // namespace

Report train(std::vector<Pair> pairs, std::vector<Pair> validation_pairs, const Options& options,
             const TrainCallbacks& callbacks) {
  const Device device = open_device(options.device);
  AtomicFolder::probe(options.out);
  const std::filesystem::path out = std::filesystem::absolute(options.out);  // the process may move
  const Data data = prepare(std::move(pairs), std::move(validation_pairs), options, callbacks.note);
  model::Model model{nn::Transformer(data.architecture), data.tokenizer, {}, options.languages};
  model.network.initialize(*device.backend, Keys(options.seed).weights);
  const Recipe recipe = choose_recipe(options, data.architecture, data.training);

  callbacks.note(fmt::format("Corpus: {} pairs with {} target tokens, and {} pairs to validate on",
                             data.training.size(), data.training.target.tokens(),
                             data.validation.size()));
  callbacks.note(fmt::format("Model:  {}: {} parameters", describe(data.architecture),
                             model.network.parameters().trainable_count()));
  callbacks.note(fmt::format("Recipe: {}", recipe.description));
  callbacks.note(
      fmt::format("Device: {} in {}", device.backend->description(), name_of(device.narrow)));

  const Interruption shield;  // from here on there is a model to lose, so `interrupted` decides
  Report report = Loop(model.network, device, data, recipe, options, callbacks).run();
  model::save(model, *device.backend, out);
  return report;
}

}  // namespace lesto::training
