#include "text/language_tokens.h"

#include <algorithm>

#include "text/language_tags.h"

namespace lesto::text {
namespace {

std::string_view tag_of(std::string_view token) { return token.substr(2, token.size() - 4); }

}  // namespace

std::string_view leading_language_token(std::string_view text) {
  const auto in_tag = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (!text.starts_with(">>")) return {};
  const std::size_t end = std::find_if_not(text.begin() + 2, text.end(), in_tag) - text.begin();
  return end > 2 && text.substr(end).starts_with("<<") ? text.substr(0, end + 2)
                                                       : std::string_view();
}

LanguageTokens::LanguageTokens(const Vocabulary& source, std::string_view usual) {
  for (const std::string& piece : source.pieces()) {
    if (!piece.empty() && leading_language_token(piece) == piece) tokens_.push_back(piece);
  }
  std::ranges::sort(tokens_);
  usual_ = tokens_.size() == 1 ? tokens_[0] : find(usual);
}

// The tag itself, then its base language, then the one variant that there is of that.
std::string LanguageTokens::find(std::string_view tag) const {
  if (empty()) return {};
  if (std::string exact = fmt::format(">>{}<<", tag); std::ranges::binary_search(tokens_, exact))
    return exact;
  const LanguageTag wanted(tag);
  for (const int fit : {3, 2, 1}) {
    std::vector<std::string> fitting;
    for (const std::string& token : tokens_) {
      if (wanted.fit(LanguageTag(tag_of(token))) == fit) fitting.push_back(token);
    }
    if (fitting.size() == 1) return fitting[0];
  }
  return {};
}

std::string LanguageTokens::listed() const { return fmt::format("{}", fmt::join(tokens_, " ")); }

std::string LanguageTokens::token_for(std::string_view tag) const {
  std::string token = find(tag);
  if (token.empty() && !empty())
    fail("the model has no one token for '{}'; it has {}", tag, listed());
  return token;
}

std::string_view LanguageTokens::take(std::string_view& text) const {
  const std::string_view token = empty() ? std::string_view() : leading_language_token(text);
  if (!token.empty() && !std::ranges::binary_search(tokens_, token)) {
    fail("the model has no token {:.40}; it has {}", token, listed());
  }
  text.remove_prefix(token.size());
  return token;
}

const std::string& LanguageTokens::usual() const {
  if (usual_.empty() && !empty()) {
    fail(
        "the model writes several languages; choose with --langs, or start the line with one of {}",
        listed());
  }
  return usual_;
}

}  // namespace lesto::text
