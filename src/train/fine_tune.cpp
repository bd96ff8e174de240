#include "train/fine_tune.h"

#include <algorithm>

#include "core/interruption.h"
#include "text/characters.h"
#include "text/extend_vocabulary.h"
#include "text/metrics.h"
#include "train/keys.h"
#include "train/loop.h"
#include "translate/translator.h"

namespace lesto::training {
namespace {

// Each source starts with its own language token, or else gets that of `languages`.
void add_language_tokens(CleanCorpus& corpus, const text::LanguageTokens& tokens,
                         const std::vector<std::string>& languages) {
  if (tokens.empty()) return;
  const std::string given = languages.empty() ? "" : tokens.token_for(languages.back());
  for (auto& [pair, line] : corpus.entries) {
    try {
      std::string_view source = pair.source;
      if (tokens.take(source).empty())
        pair.source.insert(0, given.empty() ? tokens.usual() : given);
    } catch (const Error& error) {
      fail("{} line {}: {}", corpus.use, line, error.what());
    }
  }
}

// Of the folder as `lesto eval` would find it.
Quality measure(const std::filesystem::path& folder, const CleanCorpus& held_out,
                const Options& options) {
  text::Lines sources, targets;
  Index unspaced = 0;
  for (const auto& [pair, line] : held_out.entries) {
    sources.push_back(pair.source);
    targets.push_back(pair.target);
    unspaced += text::is_unspaced(text::first_of(pair.target)) ? 1 : 0;
  }
  const text::Lines translations = translate::Translator(folder, options.device).best(sources, {});
  const char* words = 2 * unspaced > std::ssize(targets) ? "char" : "13a";
  return {text::bleu(translations, {&targets, 1}, words).score,
          text::chrf(translations, {&targets, 1})};
}

Report adapt(const model::Folder& start, const CleanCorpus& training, const CleanCorpus& validation,
             const Options& options, double seconds_after, const TrainCallbacks& callbacks) {
  const Device device = open_training_device(options.device);
  const text::Tokenizer tokenizer = text::extend_vocabulary(
      start.tokenizer(), side_of(training, &Pair::source), side_of(training, &Pair::target));
  const Index added = tokenizer.target.vocabulary.size() - start.architecture().vocabulary;
  if (added > 0)
    callbacks.note(
        fmt::format("Added {} piece{} that the corpus needs", added, added == 1 ? "" : "s"));
  const Index positions = start.architecture().max_positions;
  const Tokenized data{tokenize(training, tokenizer, positions, callbacks.note),
                       tokenize(validation, tokenizer, positions, callbacks.note)};
  model::Model model = start.load_extended(*device.backend, tokenizer, Keys(options.seed).weights);
  if (!options.languages.empty()) model.languages = options.languages;

  const Recipe recipe =
      choose_recipe(options, model.network.architecture(), data.training, seconds_after);
  Report report = run_loop(model.network, device, data, recipe, options, callbacks);
  const Interruption shield;
  if (report.kept_step == 0) model = start.load(*device.backend);  // without the new pieces too
  model::save(model, *device.backend, options.out);
  return report;
}

}  // namespace

Report fine_tune(std::vector<Pair> pairs, std::vector<Pair> validation_pairs,
                 const Options& options, const TrainCallbacks& callbacks) {
  const model::Folder start(*options.init);
  CleanCorpus training = clean("training", std::move(pairs), callbacks.note);
  const text::LanguageTokens tokens(start.tokenizer().source.vocabulary,
                                    start.languages().empty() ? "" : start.languages().back());
  CleanCorpus validation{"validation"};
  if (!validation_pairs.empty())
    validation = clean("validation", std::move(validation_pairs), callbacks.note);
  for (CleanCorpus* corpus : {&training, &validation})
    add_language_tokens(*corpus, tokens, options.languages);
  if (validation.entries.empty())
    validation = sample_validation(training, 10, Keys(options.seed).held_out);
  keep_apart(training, validation, callbacks.note);

  std::optional<Quality> before;
  const Stopwatch measuring;
  if (validation.entries.empty()) {
    callbacks.note(
        "There are too few pairs to hold any out, so nothing will show whether this helps");
  } else {
    callbacks.note(fmt::format("Translating {} held-out pairs with {}", validation.entries.size(),
                               options.init->string()));
    before = measure(*options.init, validation, options);
  }
  const double seconds_after = measuring.seconds();
  Report report = adapt(start, with_stand_ins(std::move(training), true),
                        with_stand_ins(validation, false), options, seconds_after, callbacks);
  report.before = before;
  if (before && report.stopped != "interrupted") {
    report.after = report.kept_step == 0 ? *before : measure(options.out, validation, options);
  }
  return report;
}

}  // namespace lesto::training
