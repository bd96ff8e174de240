#include "translate/glossary.h"

#include <algorithm>

#include "text/characters.h"
#include "text/unicode.h"

namespace lesto::translate {
namespace {

// Letter by letter, so that words keep their places. Either apostrophe is as good as the other.
std::u32string folded_text(std::string_view text) {
  std::u32string folded = text::to_code_points(text::replace_all(text, "ß", "ss"));
  for (char32_t& c : folded) c = c == U'’' ? U'\'' : text::folded(c);
  return folded;
}

// Given that they are the same but for case.
bool case_suits(std::string_view term, std::string_view found) {
  const auto plain = [](std::string_view text) { return text::replace_all(text, "’", "'"); };
  return plain(term) == plain(found) || plain(with_capital(term)) == plain(found) ||
         text::to_lower(term) == term || text::to_upper(found) == found;
}

// Empty if it stands nowhere.
std::string_view first_place(std::string_view text, std::string_view term) {
  const std::u32string wanted = folded_text(term);
  for (; !text.empty(); text.remove_prefix(text::first_word(text).size())) {
    std::u32string folded;
    std::size_t length = 0;
    while (length < text.size() && folded.size() < wanted.size() && wanted.starts_with(folded)) {
      const std::string_view word = text::first_word(text.substr(length));
      folded += folded_text(word);
      length += word.size();
    }
    if (folded != wanted) continue;
    const std::string_view found = text.substr(0, length);
    if (case_suits(term, found)) return found;
  }
  return {};
}

}  // namespace

std::string with_capital(std::string_view term) {
  const std::string_view word = text::first_word(term);
  return text::to_lower(word) == word ? text::capitalised(word).append(term.substr(word.size()))
                                      : std::string(term);
}

bool Term::is_in(std::string_view translation) const {
  const std::string plain = text::as_source(translation);
  return std::ranges::any_of(
      targets, [&](const std::string& target) { return !first_place(plain, target).empty(); });
}

std::string Term::replaced_in(std::string_view text, std::string_view other) const {
  const std::string plain = text::as_source(text);
  std::string result;
  std::string_view rest = plain;
  for (std::string_view found; !(found = first_place(rest, source)).empty();) {
    result.append(rest.data(), found.data()).append(other);
    rest.remove_prefix(found.data() + found.size() - rest.data());
  }
  return result.append(rest);
}

bool Glossary::add(std::string_view source, std::string_view target) {
  const std::string from = text::as_source(text::trim(source));
  const std::string to = text::as_source(text::trim(target));
  if (from.empty() || to.empty() || std::max(from.size(), to.size()) > kLongestTerm) return false;
  std::u32string key;
  for (std::string_view rest = from, word; !rest.empty(); rest.remove_prefix(word.size())) {
    word = text::first_word(rest);
    terms_.try_emplace(key += folded_text(word));
  }
  std::vector<Term>& alike = terms_[key];
  auto term = std::ranges::find(alike, from, &Term::source);
  // One with capitals is the more particular, so it is tried first.
  if (term == alike.end())
    term = alike.insert(text::to_lower(from) == from ? alike.end() : alike.begin(), {from});
  constexpr std::size_t kMostTargets = 16;
  if (term->targets.size() < kMostTargets && std::ranges::count(term->targets, to) == 0)
    term->targets.push_back(to);
  return true;
}

std::pair<const Term*, std::size_t> Glossary::longest_at(std::string_view text) const {
  std::pair<const Term*, std::size_t> longest{};
  std::u32string key;
  for (std::size_t length = 0; length < text.size();) {
    const std::string_view word = text::first_word(text.substr(length));
    length += word.size();
    const auto alike = terms_.find(key += folded_text(word));
    if (alike == terms_.end()) break;
    const std::string_view found = text.substr(0, length);
    const auto term = std::ranges::find_if(
        alike->second, [&](const Term& each) { return case_suits(each.source, found); });
    if (term != alike->second.end()) longest = {&*term, length};
  }
  return longest;
}

Terms Glossary::find(std::string_view source) const {
  const std::string plain = text::as_source(source);
  Terms found;
  for (std::string_view rest = plain; !rest.empty();) {
    const auto [term, length] = longest_at(rest);
    if (term != nullptr && std::ranges::count(found, term) == 0) found.push_back(term);
    rest.remove_prefix(term != nullptr ? length : text::first_word(rest).size());
  }
  return found;
}

std::optional<std::string> Glossary::translate(std::string_view source) const {
  const std::string_view core = text::trim(source);
  if (core.size() > 2 * kLongestTerm || text::on_one_line(core) != core) return std::nullopt;
  const std::string plain = text::as_source(core);
  const auto [term, length] = longest_at(plain);
  if (term == nullptr || length < plain.size()) return std::nullopt;
  // A label starts with a capital, whether or not the word has one of its own.
  std::string target = term->targets[0];
  if (text::is_upper(text::first_of(plain))) target = with_capital(target);
  if (plain != term->source && text::to_upper(plain) == plain) target = text::to_upper(target);
  return text::spaced_like(source, target);
}

}  // namespace lesto::translate
