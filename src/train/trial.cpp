#include "train/trial.h"

#include "text/characters.h"
#include "text/metrics.h"

namespace lesto::training {

Quality measure_quality(translate::Translator& translator, const std::vector<Pair>& pairs) {
  text::Lines sources, targets;
  Index unspaced = 0;
  for (const Pair& pair : pairs) {
    sources.push_back(pair.source);
    targets.push_back(pair.target);
    unspaced += text::is_unspaced(text::first_of(pair.target)) ? 1 : 0;
  }
  const text::Lines translations = translator.best(sources, {});
  const char* words = 2 * unspaced > std::ssize(targets) ? "char" : "13a";
  return {text::bleu(translations, {&targets, 1}, words).score,
          text::chrf(translations, {&targets, 1})};
}

std::vector<Sample> translate_samples(translate::Translator& translator,
                                      const std::vector<Pair>& pairs) {
  constexpr std::size_t kSamples = 8;
  constexpr std::size_t kLongest = 300;  // in bytes
  std::vector<Sample> samples;
  text::Lines sources;
  for (std::size_t i = 0; i < pairs.size() && samples.size() < kSamples; ++i) {
    if (i * kSamples < samples.size() * pairs.size() || pairs[i].source.size() > kLongest) continue;
    samples.push_back({pairs[i]});
    sources.push_back(pairs[i].source);
  }
  for (std::size_t i = 0; std::string & translation : translator.best(sources, {}))
    samples[i++].translation = std::move(translation);
  return samples;
}

}  // namespace lesto::training
