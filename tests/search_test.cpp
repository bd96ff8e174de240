#include <algorithm>
#include <cmath>

#include "support/helpers.h"
#include "support/reference_backend.h"
#include "text/unicode.h"
#include "translate/beam_search.h"
#include "translate/score.h"
#include "translate/segments.h"

namespace lesto::test {
namespace {

class BeamSearch : public testing::Test {
 protected:
  std::vector<translate::Hypothesis> search(Index limit, const translate::Search& rules) {
    return translate::beam_search(network_, workspace_, source_, {&limit, 1}, rules)[0];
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
  const auto found = search(3, {.beam = 500, .may_be_empty = false});
  EXPECT_EQ(found.size(), 11 + 11 * 11);
  for (const auto& hypothesis : found) EXPECT_FALSE(hypothesis.tokens.empty());
}

std::vector<std::string> shown(std::string_view line, std::size_t most_bytes) {
  std::vector<std::string> parts;
  const auto fits = [&](std::string_view part) { return part.size() <= most_bytes; };
  for (const auto& [text, translate] : translate::split_line(line, fits)) {
    parts.push_back(translate ? fmt::format("[{}]", text) : std::string(text));
  }
  return parts;
}

TEST(SplitLine, CopiesWhatHasNoLetterAndCutsAtTheStrongestMark) {
  using Parts = std::vector<std::string>;
  EXPECT_EQ(shown("", 99), Parts{});
  EXPECT_EQ(shown(" --- 12:30", 99), Parts{" --- 12:30"});
  EXPECT_EQ(shown("\t Ciao. ", 99), (Parts{"\t ", "[Ciao.]", " "}));
  EXPECT_EQ(shown("One two. Six, ten and more", 20),
            (Parts{"[One two.]", " ", "[Six, ten and more]"}));
  EXPECT_EQ(shown("東京東京", 6), (Parts{"[東京]", "[東京]"}));
}

TEST(SplitLine, LosesNothingOfRandomLines) {
  const std::u32string alphabet = U"abé東😀 .,\t7";
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::u32string characters(random() % 200, ' ');
    for (char32_t& c : characters) c = alphabet[random() % (1 + round % alphabet.size())];
    const std::string line = text::to_utf8(characters);
    const auto fits = [](std::string_view part) { return part.size() <= 16; };
    std::string joined;
    for (const auto& segment : translate::split_line(line, fits)) {
      ASSERT_TRUE(!segment.translate || fits(segment.text)) << line;
      joined += text::on_one_line(segment.text);  // would mar half a character
    }
    ASSERT_EQ(joined, line);
  }
}

}  // namespace
}  // namespace lesto::test
