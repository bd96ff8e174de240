#include "documents/messages.h"

#include <algorithm>

#include "text/characters.h"
#include "text/protected.h"
#include "text/unicode.h"

namespace lesto::documents {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_ascii_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

// Of the one that starts `text`.
std::size_t directive_length(std::string_view text) {
  const auto after = [&](std::string_view characters, std::size_t from) {
    return std::min(text.find_first_not_of(characters, from), text.size());
  };
  if (text[0] == '~') return 2;
  if (text[0] == '$') return after("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_", 1);
  if (text[0] != '%') return 1;
  const std::size_t name_end = text.starts_with("%(") ? text.substr(0, 128).find(')') : 0;
  const std::size_t digits = after("0123456789", 1);
  const std::size_t flags = after("0123456789$-+ #'.*", name_end == kNowhere ? 1 : name_end + 1);
  // Qt's %1 ends at its digits.
  if (digits > 1 && (flags == text.size() || text[digits] == ' ' || !is_ascii_letter(text[flags])))
    return digits;
  const std::size_t size = after("hlLzjtIq", flags);
  return (size < text.size() && is_ascii_letter(text[size]) ? size : flags) + 1;
}

std::vector<std::string_view> directives(std::string_view text) {
  std::vector<std::string_view> found;
  for (std::size_t at = 0; (at = text.find_first_of("%{}~$")) != kNowhere;) {
    text.remove_prefix(at);
    found.push_back(text.substr(0, directive_length(text)));
    text.remove_prefix(found.back().size());
  }
  const auto free =
      std::stable_partition(found.begin(), found.end(), [](std::string_view directive) {
        return is_ascii_letter(directive.back()) && directive.find_first_of("$(") == kNowhere;
      });
  std::sort(free, found.end());
  return found;
}

}  // namespace

bool same_directives(std::string_view a, std::string_view b) {
  return directives(a) == directives(b);
}

Accelerator::Accelerator(std::string& label) {
  const std::string_view whole = label;
  const std::vector<text::Span> spans = text::find_protected(whole);
  std::size_t at = kNowhere;
  for (const std::string_view gap : text::gaps(spans, whole)) {
    const std::size_t own = gap.find_first_of("&_");
    if (own == kNowhere) continue;
    if (at != kNowhere || own != gap.find_last_of("&_")) return;
    at = gap.data() - whole.data() + own;
  }
  if (at == kNowhere) return;
  const char32_t before = text::last_of(whole.substr(0, at)),
                 key = text::first_of(whole.substr(at + 1));
  // R&D and file_name are words.
  const std::string_view word = whole.substr(whole.find_last_of(' ', at) + 1);
  const bool part_of_word =
      text::is_in_word(before) &&
      (text::is_upper(key) || (whole[at] == '_' && !text::is_upper(text::first_of(word))));
  if (!text::is_letter(key) || part_of_word) return;
  mark_ = whole[at];
  key_ = text::folded(key);
  label.erase(at, 1);
}

std::string Accelerator::put_into(std::string translation) const {
  if (mark_ == 0) return translation;
  // A mark that is meant as it stands is written twice.
  std::string doubled;
  std::vector<text::Span> spans = text::find_protected(translation);
  for (std::size_t i = 0; const std::string_view gap : text::gaps(spans, translation)) {
    doubled += text::replace_all(gap, {&mark_, 1}, std::string(2, mark_));
    if (i < spans.size()) doubled += spans[i++].text;
  }
  translation = std::move(doubled);
  spans = text::find_protected(translation);
  for (const bool any : {false, true}) {
    for (const std::string_view gap : text::gaps(spans, translation)) {
      for (std::size_t at = 0, next = 0; at < gap.size(); at = next) {
        const char32_t c = text::next_code_point(gap, next);
        if (any ? text::is_letter(c) : text::folded(c) == key_)
          return translation.insert(gap.data() - translation.data() + at, 1, mark_);
      }
    }
  }
  return translation;
}

}  // namespace lesto::documents
