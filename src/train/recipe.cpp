#include "train/recipe.h"

#include <cmath>

namespace lesto::training {

nn::Architecture choose_architecture(const Options& options, const CleanCorpus& training) {
  const Index bytes = training.bytes();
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

std::string Recipe::as_flags() const {
  return fmt::format(
      "--{} {} --batch-tokens {} --accumulate {} --optimizer adam --lr {} --dropout {}", limit,
      length, batch_tokens, accumulate, rate, dropout.outer);
}

Recipe choose_recipe(const Options& options, const nn::Architecture& architecture,
                     const Tokenized& data, bool valid_given, double seconds_after) {
  const Index tokens = data.training.target_tokens();
  const double rate = std::min(3e-3, 0.512 / static_cast<double>(architecture.width));
  // A trained model must not be shaken out of what it knows, and a post-norm one is easily shaken.
  const double caution = !options.init ? 1 : architecture.post_norm ? 0.1 : 0.25;
  // A new model is not judged by a handful of pairs that nobody chose.
  const Index least_to_judge_by = options.init || valid_given ? 1 : 100;
  Recipe recipe{.batch_tokens = options.batch_tokens.value_or(tokens < 300'000 ? 1024 : 2048),
                .accumulate = options.accumulate.value_or(1),
                .rate = options.rate.value_or(std::round(1e7 * caution * rate) / 1e7),
                .dropout = options.dropout.or_usual(),
                .keeps_best = data.validation.size() >= least_to_judge_by};
  if (options.steps) {
    recipe.limit = "steps";
    recipe.budget = recipe.length = static_cast<double>(*options.steps);
  } else if (options.minutes) {
    recipe.limit = "minutes";
    recipe.length = *options.minutes;
    // A little is kept back for the last validation and for saving.
    const double seconds = 60 * recipe.length;
    recipe.budget = std::max(
        1e-3, seconds - std::min(0.02 * seconds, 30.0) - seconds_after - options.started.seconds());
  } else {
    // Many passes over a small corpus, and fewer as it grows.
    const Index epochs =
        options.epochs.value_or(options.init ? std::clamp<Index>(10'000'000 / tokens, 1, 10)
                                             : std::clamp<Index>(200'000'000 / tokens, 2, 20));
    recipe.limit = "epochs";
    recipe.length = static_cast<double>(epochs);
    recipe.budget = static_cast<double>(checked_product(epochs, data.training.size()));
  }
  return recipe;
}

}  // namespace lesto::training
