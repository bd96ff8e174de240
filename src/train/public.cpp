// lesto::train: checks what the command line's flags would, and reads the corpora.
#include "lesto/train.h"
#include "text/languages.h"
#include "text/learn_vocabulary.h"
#include "train/train.h"

namespace lesto {
namespace {

void check(const TrainOptions& options) {
  if (options.minutes.has_value() + options.steps.has_value() + options.epochs.has_value() > 1) {
    fail("give only one of minutes, steps and epochs");
  }
  text::check_languages(options.langs);
  if (options.init && (options.preset || options.width || options.heads || options.inner ||
                       !options.layers.empty() || options.vocab)) {
    fail(
        "init fixes the model's shape and vocabulary; give no preset, width, heads, inner, layers "
        "or vocab");
  }
  if (options.layers.size() > 2) fail("layers is one number, or the encoder's and the decoder's");
  if (options.optimizer.value_or("adam") != "adam") {
    fail("there is no optimizer '{}'; use adam", *options.optimizer);
  }
  check_range("vocab", options.vocab, text::kSmallestVocabulary, 1'000'000);
  check_range("minutes", options.minutes, 0.001, 1e6);
  check_range("steps", options.steps, 1, 1'000'000'000);
  check_range("epochs", options.epochs, 1, 1'000'000);
  check_range("batch_tokens", options.batch_tokens, 1, 10'000'000);
  check_range("accumulate", options.accumulate, 1, 10'000);
  check_range("lr", options.lr, 1e-30, 1e30);
  check_range("dropout", options.dropout, 0, 0.99);
  check_range("inner_dropout", options.inner_dropout, 0, 0.99);
}

std::vector<Pair> pairs_of(Corpus corpus) {
  if (corpus.src.empty() && corpus.tgt.empty()) return std::move(corpus.pairs);
  if (corpus.src.empty() || corpus.tgt.empty() || !corpus.pairs.empty()) {
    fail("a corpus is either pairs, or both a source file and a target file");
  }
  return formats::read_pairs(corpus.src, corpus.tgt, corpus.encoding);
}

}  // namespace

TrainReport train(Corpus corpus, const std::filesystem::path& out, const TrainOptions& options,
                  const TrainCallbacks& callbacks) {
  check(options);
  const training::Dropout usual;
  const training::Options inner{
      .out = out,
      .init = options.init,
      .languages = options.langs,
      .device = {options.device, options.threads, precision_named(options.precision)},
      .shape = {options.preset, options.width, options.heads, options.inner, options.layers},
      .vocabulary = options.vocab,
      .steps = options.steps,
      .epochs = options.epochs,
      .minutes = options.minutes,
      .batch_tokens = options.batch_tokens,
      .accumulate = options.accumulate.value_or(1),
      .rate = options.lr,
      .dropout = {options.dropout.value_or(usual.outer),
                  options.inner_dropout.value_or(usual.inner)},
      .seed = options.seed};
  std::vector<Pair> pairs = pairs_of(std::move(corpus));
  return training::train(std::move(pairs), pairs_of(options.valid), inner, callbacks);
}

}  // namespace lesto
