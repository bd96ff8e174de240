#include "train/recipe.h"

#include <cmath>

namespace lesto::training {

nn::Architecture choose_architecture(const Options& options, const CleanCorpus& training) {
  Index bytes = 0;
  for (const CleanCorpus::Entry& entry : training.entries) {
    bytes += std::ssize(entry.pair.source) + std::ssize(entry.pair.target);
  }
  // A piece must occur often enough to be learnt, and a model must not outgrow its data.
  const bool small_corpus = bytes < 2'000'000;
  const bool large_corpus = bytes > 200'000'000;
  const Index pieces = round_up(std::llround(3.5 * std::sqrt(static_cast<double>(bytes))), 1000);
  return make_architecture(options.shape,
                           small_corpus   ? "tiny"
                           : large_corpus ? "base"
                                          : "small",
                           options.vocabulary.value_or(std::min<Index>(pieces, 32000)));
}

Recipe choose_recipe(const Options& options, const nn::Architecture& architecture,
                     const nn::Batch& training, double seconds_after) {
  const Index tokens = training.target.tokens();
  const double rate = std::min(3e-3, 0.512 / static_cast<double>(architecture.width));
  // A trained model must not be shaken out of what it knows, and a post-norm one is easily shaken.
  const double caution = !options.init ? 1 : architecture.post_norm ? 0.1 : 0.25;
  Recipe recipe{.batch_tokens = options.batch_tokens.value_or(tokens < 300'000 ? 1024 : 2048),
                .rate = options.rate.value_or(caution * rate),
                .stops_early = options.init.has_value()};

  std::string length;
  if (options.steps) {
    recipe.budget = {Budget::Unit::steps, static_cast<double>(*options.steps)};
    recipe.budget_name = "steps";
    length = std::to_string(*options.steps);
  } else if (options.minutes) {
    // A little is kept back for the last validation and for saving.
    const double seconds = 60 * *options.minutes;
    const double left =
        seconds - std::min(0.02 * seconds, 30.0) - seconds_after - options.started.seconds();
    recipe.budget = {Budget::Unit::seconds, std::max(left, 1e-3)};
    recipe.budget_name = "minutes";
    length = fmt::format("{:g}", *options.minutes);
  } else {
    // Many passes over a small corpus, and fewer as it grows.
    const Index epochs =
        options.epochs.value_or(options.init ? std::clamp<Index>(10'000'000 / tokens, 1, 10)
                                             : std::clamp<Index>(200'000'000 / tokens, 2, 20));
    recipe.budget = {Budget::Unit::pairs,
                     static_cast<double>(checked_product(epochs, training.size()))};
    recipe.budget_name = "epochs";
    length = std::to_string(epochs);
  }
  recipe.description = fmt::format(
      "--{} {} --batch-tokens {} --accumulate {} --optimizer adam --lr {:g} --dropout {:g}",
      recipe.budget_name, length, recipe.batch_tokens, options.accumulate, recipe.rate,
      options.dropout.outer);
  return recipe;
}

}  // namespace lesto::training
