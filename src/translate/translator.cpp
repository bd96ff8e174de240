#include "translate/translator.h"

#include <algorithm>

#include "core/interruption.h"
#include "text/unicode.h"
#include "translate/batching.h"
#include "translate/score.h"
#include "translate/segments.h"

namespace lesto::translate {
namespace {

// Beyond this a translation is far more likely a loop than a sentence.
Index plausible_length(Index source_tokens) { return 3 * source_tokens + 16; }

// The translation of rank `rank` of a line; `found` has the hypotheses of its segments, in order.
Translation join(std::span<const Segment> segments, std::span<const std::vector<Hypothesis>> found,
                 Index rank, const text::Tokenizer& tokenizer) {
  Translation whole;
  std::size_t translated = 0;
  for (const Segment& segment : segments) {
    if (!segment.translate) {
      whole.text += text::on_one_line(segment.text);
      continue;
    }
    const std::vector<Hypothesis>& ranked = found[translated++];
    const Hypothesis& hypothesis = ranked[std::min(rank, std::ssize(ranked) - 1)];
    whole.text += text::trim(text::on_one_line(tokenizer.decode(hypothesis.tokens)));
    whole.score += hypothesis.score / static_cast<double>(found.size());
    whole.cut_short |= hypothesis.cut_short;
  }
  return whole;
}

}  // namespace

Translator::Translator(const std::filesystem::path& folder, const DeviceOptions& options)
    : device_(open_device(options)), model_(model::load(folder, *device_.backend)) {
  model_.network.freeze(*borrow_workspace());
}

Translator::~Translator() { delete idle_.load(); }

std::shared_ptr<nn::Workspace> Translator::borrow_workspace() {
  nn::Workspace* idle = idle_.exchange(nullptr);
  return {idle != nullptr ? idle : new nn::Workspace(*device_.backend, device_.narrow),
          [this](nn::Workspace* used) { delete idle_.exchange(used); }};
}

nn::Tokens Translator::fitting(const text::Tokenizer::Ids& ids, Index line) const {
  const Index most = model_.network.architecture().max_positions;
  if (std::ssize(ids) > most) {
    fail("line {} has {} tokens and the model takes {}; split it", line, ids.size(), most);
  }
  return ids;
}

std::vector<std::vector<Hypothesis>> Translator::search(const nn::Sentences& sources,
                                                        const Options& options) {
  const Search rules{.beam = options.beam.value_or(generation().beam),
                     .length_penalty = options.length_penalty.value_or(generation().length_penalty),
                     .may_be_empty = options.raw};
  if (rules.beam < 1 || rules.beam > kWidestBeam) {
    fail("the beam is {}; it must be from 1 to {}", rules.beam, kWidestBeam);
  }
  const Index longest = std::min(options.max_length.value_or(generation().max_length) - 1,
                                 model_.network.architecture().max_positions);
  // Memory goes with tokens times beam, so a wide beam takes fewer sentences.
  const Index budget = options.batch_tokens / ceil_div(rules.beam, 8);

  std::vector<std::vector<Hypothesis>> found(sources.size());
  const auto length = [&](Index s) { return sources.length(s); };
  for (const std::vector<Index>& members : batch_by_size(sources.size(), budget, length)) {
    nn::Sentences batch;
    std::vector<Index> limits;
    for (const Index s : members) {
      batch.add(sources[s]);
      limits.push_back(options.raw ? longest : std::min(longest, plausible_length(length(s))));
    }
    auto results = beam_search(model_.network, *borrow_workspace(), batch, limits, rules);
    for (std::size_t i = 0; i < members.size(); ++i) found[members[i]] = std::move(results[i]);
  }
  return found;
}

std::vector<std::vector<Translation>> Translator::translate(std::span<const std::string> lines,
                                                            const Options& options,
                                                            Index first_line) {
  const text::Tokenizer& tokenizer = model_.tokenizer;
  // A quarter of the positions leaves any plausible translation its room.
  const Index most_tokens = ceil_div(model_.network.architecture().max_positions, 4);
  const auto encode = [&](std::string_view part) {
    return options.raw ? tokenizer.encode_source(part)
                       : tokenizer.encode_source(text::as_source(part));
  };
  const auto fits = [&](std::string_view part) {
    constexpr Index kLongestPiece = 64;  // in bytes; spares tokenizing a book to find it too long
    return std::ssize(part) <= most_tokens * kLongestPiece &&
           std::ssize(encode(part)) <= most_tokens;
  };

  std::vector<std::vector<Segment>> segments;
  nn::Sentences sources;
  std::vector<Index> first_source{0};  // of each line
  for (const std::string& line : lines) {
    Interruption::poll();
    const Index number = first_line + std::ssize(segments);
    segments.push_back(options.raw ? std::vector{Segment{line, true}} : split_line(line, fits));
    for (const Segment& segment : segments.back()) {
      if (segment.translate) sources.add(fitting(encode(segment.text), number));
    }
    first_source.push_back(sources.size());
  }

  const std::vector<std::vector<Hypothesis>> found = search(sources, options);
  std::vector<std::vector<Translation>> translations(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::span own(found.begin() + first_source[i], found.begin() + first_source[i + 1]);
    for (Index rank = 0; rank < options.nbest; ++rank) {
      translations[i].push_back(join(segments[i], own, rank, tokenizer));
    }
  }
  return translations;
}

std::vector<double> Translator::score(std::span<const std::string> sources,
                                      std::span<const std::string> targets) {
  if (sources.size() != targets.size()) {
    fail("there are {} sources but {} targets", sources.size(), targets.size());
  }
  nn::Batch pairs;
  for (Index i = 0; i < std::ssize(sources); ++i) {
    pairs.add(fitting(model_.tokenizer.encode_source(sources[i]), i + 1),
              fitting(model_.tokenizer.encode_target(targets[i]), i + 1));
  }
  return translate::score(model_.network, *borrow_workspace(), pairs);
}

}  // namespace lesto::translate
