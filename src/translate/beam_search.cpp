#include "translate/beam_search.h"

#include <algorithm>
#include <cmath>

#include "nn/decoding.h"

namespace lesto::translate {
namespace {

using Row = nn::Decoding::Row;

// Beyond this a translation is far more likely a loop than a sentence.
Index plausible_length(Index source_tokens) { return 3 * source_tokens + 16; }

// The search for one sentence.
class Beam {
 public:
  Beam(const nn::Architecture& architecture, const Search& search, std::int32_t sentence,
       Index limit)
      : architecture_(architecture), search_(search), limit_(limit) {
    live_.push_back({.row = {sentence, 0, architecture.pad_id}});
    close_at_limit();
  }

  // Adds the live hypotheses to the next step's rows. A finished search has none.
  void add_rows(std::vector<Row>& rows) {
    first_row_ = static_cast<std::int32_t>(rows.size());
    for (const Live& live : live_) rows.push_back(live.row);
  }

  void advance(const nn::Decoding::Predictions& predictions) {
    if (live_.empty()) return;
    std::vector<Live> next;
    // Of the best 2 beam, at most one for each parent is an end token, so a whole beam lives on.
    for (Index rank = 0; const Candidate& candidate : best_candidates(predictions)) {
      const Live& parent = live_[candidate.parent];
      const bool ends = candidate.token == architecture_.end_id;
      if (ends || std::ssize(parent.tokens) + 1 == limit_) {
        if (rank < search_.beam) finish(parent.tokens, candidate.token, candidate.sum, !ends);
      } else if (std::ssize(next) < search_.beam) {
        next.push_back({parent.tokens,
                        candidate.sum,
                        {parent.row.sentence, first_row_ + candidate.parent, candidate.token}});
        next.back().tokens.push_back(candidate.token);
      }
      ++rank;
    }
    live_ = std::move(next);
    if (!can_improve()) live_.clear();
    close_at_limit();
  }

  std::vector<Hypothesis> take_results() {
    if (finished_.empty()) fail("the model gives every token that it may use no probability");
    return std::move(finished_);
  }

 private:
  struct Live {
    std::vector<std::int32_t> tokens;
    float sum = 0;  // of log-probabilities
    Row row;
  };
  struct Candidate {
    float sum;
    std::int32_t parent;
    std::int32_t token;
  };

  std::vector<Candidate> best_candidates(const nn::Decoding::Predictions& predictions) const {
    std::vector<Candidate> candidates;
    for (std::int32_t parent = 0; const Live& live : live_) {
      const bool may_end = !search_.guarded || !live.tokens.empty();
      for (Index i = 0; i < predictions.k; ++i) {
        const Index at = (first_row_ + parent) * predictions.k + i;
        const std::int32_t token = predictions.tokens[at];
        const float sum = live.sum + predictions.log_probabilities[at];
        if (std::isnan(sum)) fail("the model's weights are damaged: its outputs are not numbers");
        if (std::isinf(sum) || (token == architecture_.end_id && !may_end)) continue;
        if (!search_.renormalize && std::ranges::count(search_.banned, token) > 0) continue;
        candidates.push_back({sum, parent, token});
      }
      ++parent;
    }
    const auto kept = candidates.begin() + std::min(2 * search_.beam, std::ssize(candidates));
    std::ranges::partial_sort(candidates, kept, {}, [](const Candidate& candidate) {
      return std::tuple(-candidate.sum, candidate.parent, candidate.token);
    });
    candidates.erase(kept, candidates.end());
    return candidates;
  }

  double normalised(float sum, std::size_t length) const {
    return sum / std::pow(static_cast<double>(length), search_.length_penalty);
  }

  void finish(std::vector<std::int32_t> tokens, std::int32_t last, float sum, bool cut_short) {
    const double score = normalised(sum, tokens.size() + 1);
    if (last != architecture_.end_id) tokens.push_back(last);
    const auto place =
        std::ranges::upper_bound(finished_, score, std::greater(), &Hypothesis::score);
    finished_.insert(place, {std::move(tokens), score, cut_short});
    if (std::ssize(finished_) > search_.beam) finished_.pop_back();
  }

  // A guess: that the best live hypothesis will score no better than it does at its present length.
  bool can_improve() const {
    if (live_.empty() || std::ssize(finished_) < search_.beam) return true;
    return !search_.early_stopping &&
           normalised(live_[0].sum, live_[0].tokens.size()) > finished_.back().score;
  }

  void close_at_limit() {
    if (!search_.forced_last || live_.empty() || std::ssize(live_[0].tokens) + 1 < limit_) return;
    for (const Live& live : live_) finish(live.tokens, *search_.forced_last, live.sum, true);
    live_.clear();
  }

  const nn::Architecture& architecture_;
  const Search& search_;
  Index limit_;
  std::int32_t first_row_ = 0;
  std::vector<Live> live_;            // best first
  std::vector<Hypothesis> finished_;  // best first
};

}  // namespace

std::vector<std::vector<Hypothesis>> beam_search(const nn::Transformer& network,
                                                 nn::Workspace& workspace,
                                                 const nn::Sentences& sources,
                                                 const Search& search) {
  const nn::Architecture& architecture = network.architecture();
  std::vector<Beam> beams;
  beams.reserve(sources.size());
  for (std::int32_t s = 0; s < sources.size(); ++s) {
    const Index plausible = search.guarded ? plausible_length(sources.length(s)) : search.longest;
    beams.emplace_back(architecture, search, s, std::min(search.longest, plausible));
  }
  // No row gives more than a beam of tokens that live on, beside the end token and any banned ones.
  const Index skipped = search.renormalize ? 0 : std::ssize(search.banned);
  const Index k = std::min(search.beam + 1 + skipped, architecture.vocabulary);
  nn::Decoding decoding(network, workspace, sources, search.beam,
                        search.renormalize ? nn::Tokens(search.banned) : nn::Tokens());
  for (std::vector<Row> rows;; rows.clear()) {
    for (Beam& beam : beams) beam.add_rows(rows);
    if (rows.empty()) break;
    const nn::Decoding::Predictions predictions = decoding.step(rows, k);
    for (Beam& beam : beams) beam.advance(predictions);
  }
  std::vector<std::vector<Hypothesis>> results;
  results.reserve(beams.size());
  for (Beam& beam : beams) results.push_back(beam.take_results());
  return results;
}

}  // namespace lesto::translate
