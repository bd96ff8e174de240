#include "formats/tally.h"

#include <algorithm>

#include "text/unicode.h"

namespace lesto::formats {

std::string place_of(std::string_view file, Index line) {
  return line > 0 ? fmt::format("{}, line {}", file, line) : std::string(file);
}

std::string* Tally::count_and_start(std::string_view cause, std::string_view file, Index line,
                                    Index count) {
  const auto known = std::ranges::find(causes_, cause, &Cause::name);
  if (known != causes_.end()) {
    known->count += count;
    return nullptr;
  }
  causes_.push_back({std::string(cause), count, place_of(file, line)});
  return &causes_.back().first;
}

void Tally::add(std::string_view cause, std::string_view file, Index line, std::string_view example,
                Index count) {
  std::string* first = count_and_start(cause, file, line, count);
  if (first != nullptr && !example.empty()) *first += ": " + excerpt(example);
}

void Tally::add(std::string_view cause, std::string_view file, Index line, const Pair& example) {
  if (std::string* first = count_and_start(cause, file, line, 1)) *first += ": " + excerpt(example);
}

void Tally::add(const Tally& other) {
  causes_.insert(causes_.end(), other.causes_.begin(), other.causes_.end());
}

Index Tally::total() const {
  Index sum = 0;
  for (const Cause& cause : causes_) sum += cause.count;
  return sum;
}

void Tally::report(Index kept, std::string_view corpus, const Note& note) const {
  std::string why;
  for (const auto& [name, count, first] : causes_) {
    const std::string line = fmt::format("Left out {}: {} (first in {})", count, name, first);
    if (kept > 0) note(line);
    why += ". " + line;
  }
  if (kept == 0) fail("the {} is empty{}", corpus, why);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kShown = 60;
  std::u32string characters = text::to_code_points(text.substr(0, 4 * kShown + 4));
  // A terminal would obey control characters.
  std::ranges::replace_if(
      characters,
      [](char32_t c) { return c < 0x20 || (c >= 0x7f && c < 0xa0) || text::is_space(c); }, U' ');
  return fmt::format("'{}{}'", text::to_utf8(characters.substr(0, kShown)),
                     characters.size() > kShown ? "..." : "");
}

std::string excerpt(const Pair& pair) {
  return fmt::format("{} = {}", excerpt(pair.source), excerpt(pair.target));
}

}  // namespace lesto::formats
