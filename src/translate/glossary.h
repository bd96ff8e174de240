#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

// Terms stand in a text as whole words. One that is in lower case stands there in any case; one
// with capitals, as it is written or all in capitals.
namespace lesto::translate {

struct Term {
  std::string source;
  std::vector<std::string> targets;  // any of which will do

  bool is_in(std::string_view translation) const;
  // A text with `other` wherever it had the source term.
  std::string replaced_in(std::string_view text, std::string_view other) const;
};

// As it would start a sentence.
std::string with_capital(std::string_view term);

using Terms = std::vector<const Term*>;

class Glossary {
 public:
  static constexpr std::size_t kLongestTerm = 500;  // in bytes

  // False, and nothing is added, if a side is empty or too long.
  bool add(std::string_view source, std::string_view target);

  // Each once. Of terms that overlap, the first counts, and of those the longest.
  Terms find(std::string_view source) const;
  // If the text is one term and no more, but for spaces.
  std::optional<std::string> translate(std::string_view source) const;

 private:
  // The term that `text` starts with, and its length there.
  std::pair<const Term*, std::size_t> longest_at(std::string_view text) const;

  // By their folded text. The words that start a longer term have an entry too, if an empty one.
  std::unordered_map<std::u32string, std::vector<Term>> terms_;
};

}  // namespace lesto::translate
