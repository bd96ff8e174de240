#include <algorithm>
#include <cmath>
#include <set>

#include "support/helpers.h"
#include "support/reference_backend.h"
#include "translate/beam_search.h"
#include "translate/score.h"

namespace lesto::test {
namespace {

class BeamSearch : public testing::Test {
 protected:
  std::vector<translate::Hypothesis> search(Index limit, translate::Search rules) {
    rules.longest = limit;
    rules.forced_last = architecture_.end_id;
    rules.banned = {architecture_.pad_id};
    return translate::beam_search(network_, workspace_, source_, rules)[0];
  }

  double log_probability(const std::vector<std::int32_t>& target) {
    nn::Batch pair;
    pair.add(source_[0], target);
    return translate::score(network_, workspace_, pair)[0];
  }

  nn::Architecture architecture_ = toy_architecture();
  ReferenceBackend backend_;
  nn::Workspace workspace_{backend_, DType::f64};
  nn::Transformer network_ = random_network(architecture_, backend_);
  nn::Sentences source_ = random_batch(architecture_, 1, 6).source;
};

TEST_F(BeamSearch, ABeamWiderThanTheVocabularyFindsEverySequenceWithItsScore) {
  const auto found = search(3, {.beam = 500, .length_penalty = 0.7});
  EXPECT_EQ(found.size(), 1 + 11 + 11 * 11);  // neither the end nor the pad token is a word
  EXPECT_TRUE(std::ranges::is_sorted(found, std::greater(), &translate::Hypothesis::score));
  for (auto [tokens, score, cut_short] : found) {
    const auto length = static_cast<double>(tokens.size() + 1);
    EXPECT_EQ(cut_short, tokens.size() == 2);
    if (!cut_short) tokens.push_back(architecture_.end_id);  // a forced end costs nothing
    EXPECT_NEAR(score, log_probability(tokens) / std::pow(length, 0.7), 1e-5);
  }
}

TEST_F(BeamSearch, ALimitOfOneLeavesOnlyTheEndToken) {
  const auto found = search(1, {});
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(found[0].tokens.empty());
  EXPECT_EQ(found[0].score, 0);
}

TEST_F(BeamSearch, CanBeForbiddenToSayNothing) {
  const auto found = search(3, {.beam = 500, .guarded = true});
  EXPECT_EQ(found.size(), 11 + 11 * 11);
  for (const auto& hypothesis : found) EXPECT_FALSE(hypothesis.tokens.empty());
}

class ConstrainedSearch : public BeamSearch {
 protected:
  using Ids = std::vector<std::int32_t>;

  std::vector<translate::Hypothesis> with(const translate::Constraints& constraints, Index limit,
                                          Index beam) {
    const translate::Search rules{.beam = beam,
                                  .length_penalty = 0,
                                  .longest = limit,
                                  .forced_last = architecture_.end_id,
                                  .banned = {architecture_.pad_id}};
    return translate::beam_search(network_, workspace_, source_, rules, {&constraints, 1})[0];
  }

  static bool has(const Ids& tokens, const Ids& phrase) {
    return std::search(tokens.begin(), tokens.end(), phrase.begin(), phrase.end()) != tokens.end();
  }

  std::vector<bool> lengthens_ = std::vector<bool>(architecture_.vocabulary);
};

TEST_F(ConstrainedSearch, AWideBeamFindsEverySequenceThatHasThePhrasesWithItsScore) {
  translate::Constraints constraints(lengthens_);
  constraints.add({{{3, 4}}});
  constraints.add({{{5}}, {{6}, true}});
  std::set<Ids> ended;
  for (auto [tokens, score, cut_short] : with(constraints, 5, 1000)) {
    if (cut_short) continue;
    ended.insert(tokens);
    tokens.push_back(architecture_.end_id);
    EXPECT_NEAR(score, log_probability(tokens), 1e-5);
  }
  EXPECT_EQ(ended, (std::set<Ids>{{3, 4, 5}, {5, 3, 4}, {6, 3, 4}}));
}

TEST_F(ConstrainedSearch, TheModelsOwnWordCanStandForAPhraseAtAToll) {
  translate::Constraints constraints(lengthens_);
  constraints.add({{.tokens = {3, 4}, .written = {5}}});
  constraints.add({{.tokens = {6}, .written = {7, 8}}});
  const auto found = with(constraints, 5, 1000);
  const auto swapped = std::ranges::find(found, Ids{5, 7, 8}, &translate::Hypothesis::tokens);
  ASSERT_NE(swapped, found.end());
  EXPECT_NEAR(swapped->score,
              log_probability({3, 4, 6, architecture_.end_id}) - 2 * translate::Constraints::kToll,
              1e-4);
}

TEST_F(ConstrainedSearch, EvenABeamOfOneEndsOnlyWithWholeWords) {
  for (std::int32_t word = 1; word < 8; ++word) {
    lengthens_.assign(lengthens_.size(), false);
    lengthens_[word + 1] = true;
    translate::Constraints constraints(lengthens_);
    constraints.add({{{9, word, 10}}});
    const Ids best = with(constraints, 12, 1).at(0).tokens;
    EXPECT_TRUE(has(best, {9, word, 10}));
    EXPECT_FALSE(has(best, {9, word, 10, word + 1}));
  }
}

}  // namespace
}  // namespace lesto::test
