#include <algorithm>
#include <cmath>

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

}  // namespace
}  // namespace lesto::test
