#include "text/stand_ins.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "text/characters.h"

namespace lesto::text {
namespace {

// Span i becomes the stand-in numbers[i], set off from any word that it touches.
std::string with_stand_ins(std::string_view text, Spans spans,
                           std::span<const std::size_t> numbers) {
  const std::vector<std::string_view> around = gaps(spans, text);
  std::string masked(around[0]);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    masked += fmt::format("{}X{}{}{}", is_in_word(last_of(masked)) ? " " : "", numbers[i] + 1,
                          is_in_word(first_of(around[i + 1])) ? " " : "", around[i + 1]);
  }
  return masked;
}

// Empty if there is none.
std::string_view next_stand_in(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('X', at)) != std::string_view::npos; ++at) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", at + 1), text.size());
    if (end > at + 1 && (at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0)) {
      return text.substr(at, end - at);
    }
  }
  return {};
}

// Whether a span that had this neighbour is to touch the next word too. Tags hug what they enclose.
bool clings(const Span& span, char32_t neighbour, Span::Kind inward) {
  return span.is_tag() ? span.kind == inward && neighbour != U' ' : is_in_word(neighbour);
}

}  // namespace

std::string mask(std::string_view sentence, Spans spans) {
  std::vector<std::size_t> numbers(spans.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return with_stand_ins(sentence, spans, numbers);
}

std::optional<std::string> mask_target(std::string_view target, Spans spans) {
  constexpr std::size_t kMostSpans = 64;
  const std::vector<Span> own = find_protected(target);
  if (own.size() != spans.size() || own.size() > kMostSpans) return std::nullopt;
  std::vector<Span> unused(spans.begin(), spans.end());
  std::vector<std::size_t> numbers;
  for (const Span& span : own) {
    const auto same = std::ranges::find(unused, span.text, &Span::text);
    if (same == unused.end()) return std::nullopt;
    numbers.push_back(same - unused.begin());
    same->text = {};
  }
  return with_stand_ins(target, own, numbers);
}

std::optional<std::string> restore(std::string_view translation, std::string_view sentence,
                                   Spans spans) {
  if (spans.empty()) return std::string(translation);
  const std::vector<std::string_view> around = gaps(spans, sentence);
  std::vector<bool> seen(spans.size());
  std::size_t last_ordered = 0;
  std::string restored;
  for (std::string_view found; !(found = next_stand_in(translation)).empty();) {
    const std::size_t i =
        found.size() > 6 ? spans.size() : std::stoul(std::string(found.substr(1))) - 1;
    if (i >= spans.size() || seen[i] || (spans[i].keeps_order() && i < last_ordered))
      return std::nullopt;
    seen[i] = true;
    if (spans[i].keeps_order()) last_ordered = i;

    std::string_view before(translation.data(), found.data());
    translation.remove_prefix(before.size() + found.size());
    if (before.ends_with(' ') && clings(spans[i], last_of(around[i]), Span::Kind::closing))
      before.remove_suffix(1);
    if (translation.starts_with(' ') &&
        clings(spans[i], first_of(around[i + 1]), Span::Kind::opening)) {
      translation.remove_prefix(1);
    }
    restored.append(before).append(spans[i].text);
  }
  if (std::ranges::count(seen, false) > 0) return std::nullopt;
  return restored.append(translation);
}

}  // namespace lesto::text
