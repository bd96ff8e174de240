#include "train/corpus.h"

#include <algorithm>
#include <unordered_set>

#include "core/interruption.h"
#include "text/stand_ins.h"
#include "text/unicode.h"
#include "train/batches.h"

namespace lesto::training {
namespace {

// Counts the pairs that are left out for one cause.
class LeftOut {
 public:
  void add(Index line) {
    if (count_++ == 0) first_line_ = line;
  }

  void report(std::string_view use, std::string_view cause, Index remaining,
              const Note& note) const {
    if (remaining == 0) {
      fail("the {} corpus is empty{}", use,
           count_ == 0 ? "" : fmt::format(" but for pairs {}", cause));
    }
    if (count_ == 0) return;
    note(fmt::format("Left out {} {} pair{} {} (first at line {})", count_, use,
                     count_ == 1 ? "" : "s", cause, first_line_));
  }

 private:
  Index count_ = 0;
  Index first_line_ = 0;
};

}  // namespace

CleanCorpus clean(std::string_view use, std::vector<Pair> pairs, const Note& note) {
  CleanCorpus corpus{use};
  LeftOut empty;
  for (Index line = 1; Pair & pair : pairs) {
    for (std::string* side : {&pair.source, &pair.target}) {
      *side = text::on_one_line(text::trim(*side));
    }
    pair.source = text::as_source(pair.source);
    if (pair.source.empty() || pair.target.empty()) {
      empty.add(line++);
    } else {
      corpus.entries.push_back({std::move(pair), line++});
    }
  }
  empty.report(use, "with an empty side", std::ssize(corpus.entries), note);
  return corpus;
}

CleanCorpus sample_validation(const CleanCorpus& training, Index every, const tandem::Key& key) {
  std::vector<std::int32_t> chosen = shuffled(std::ssize(training.entries), key);
  chosen.resize(std::min<std::size_t>(500, chosen.size() / every));
  std::ranges::sort(chosen);
  CleanCorpus validation{"validation"};
  for (const std::int32_t i : chosen) validation.entries.push_back(training.entries[i]);
  return validation;
}

void keep_apart(CleanCorpus& training, const CleanCorpus& validation, const Note& note) {
  std::unordered_set<std::string_view> sources;
  for (const CleanCorpus::Entry& entry : validation.entries) sources.insert(entry.pair.source);
  const auto shared = [&](const CleanCorpus::Entry& e) { return sources.contains(e.pair.source); };
  if (2 * std::ranges::count_if(training.entries, shared) > std::ssize(training.entries)) {
    note("Most training sentences are in the validation set too, so its loss will flatter");
    return;
  }
  LeftOut held;
  for (const CleanCorpus::Entry& entry : training.entries) {
    if (shared(entry)) held.add(entry.line);
  }
  std::erase_if(training.entries, shared);
  held.report(training.use, "whose source is used for validation", std::ssize(training.entries),
              note);
}

CleanCorpus with_stand_ins(CleanCorpus corpus, bool keep_written) {
  for (std::size_t i = 0, count = corpus.entries.size(); i < count; ++i) {
    Interruption::poll();
    const auto& [pair, line] = corpus.entries[i];
    const std::vector<text::Span> spans = text::find_protected(pair.source);
    auto target = spans.empty() ? std::nullopt : text::mask_target(pair.target, spans);
    if (!target) continue;
    CleanCorpus::Entry masked{{text::mask(pair.source, spans), std::move(*target)}, line};
    (keep_written ? corpus.entries.emplace_back() : corpus.entries[i]) = std::move(masked);
  }
  return corpus;
}

std::vector<std::string_view> side_of(const CleanCorpus& corpus, std::string Pair::*side) {
  std::vector<std::string_view> sentences;
  sentences.reserve(corpus.entries.size());
  for (const CleanCorpus::Entry& entry : corpus.entries) sentences.emplace_back(entry.pair.*side);
  return sentences;
}

nn::Batch tokenize(const CleanCorpus& corpus, const text::Tokenizer& tokenizer, Index most_tokens,
                   const Note& note) {
  nn::Batch tokens;
  if (corpus.entries.empty()) return tokens;
  LeftOut too_long;
  for (const CleanCorpus::Entry& entry : corpus.entries) {
    Interruption::poll();
    const auto source = tokenizer.source.encode(entry.pair.source);
    const auto target = tokenizer.target.encode(entry.pair.target);
    if (std::max(std::ssize(source), std::ssize(target)) > most_tokens) {
      too_long.add(entry.line);
    } else {
      tokens.add(source, target);
    }
  }
  too_long.report(corpus.use, fmt::format("with a side of more than {} tokens", most_tokens),
                  tokens.size(), note);
  return tokens;
}

}  // namespace lesto::training
