#include "translate/segments.h"

#include <algorithm>
#include <array>

#include "text/unicode.h"

namespace lesto::translate {
namespace {

using Marks = std::initializer_list<std::string_view>;

// Looks outwards from the middle, through the middle half only, so that the depth stays
// logarithmic.
std::size_t find_cut(std::string_view text) {
  const std::array<Marks, 4> by_preference{Marks{". ", "! ", "? ", "。", "！", "？"},
                                           Marks{", ", "; ", ": ", "，", "、", "；"},
                                           Marks{" ", "\t"}, Marks{""}};
  const std::size_t middle = text.size() / 2;
  for (const Marks& marks : by_preference) {
    for (std::size_t distance = 0; distance <= middle / 2; ++distance) {
      for (const std::size_t cut : {middle + distance, middle - distance}) {
        const bool inside_character = (text[cut] & 0xc0) == 0x80;
        const auto ends_here = [&](std::string_view m) { return text.substr(0, cut).ends_with(m); };
        if (!inside_character && std::ranges::any_of(marks, ends_here)) return cut;
      }
    }
  }
  return 0;  // a character or two
}

}  // namespace

std::vector<Segment> split_line(std::string_view line,
                                const std::function<bool(std::string_view)>& fits) {
  std::vector<Segment> segments;
  for (std::vector pending{line}; !pending.empty();) {  // the last is the leftmost
    const std::string_view part = pending.back();
    pending.pop_back();
    if (!text::has_letter(part)) {
      if (!part.empty()) segments.push_back({part, false});
    } else if (const std::string_view core = text::trim(part); core.size() < part.size()) {
      const auto start = static_cast<std::size_t>(core.begin() - part.begin());
      pending.insert(pending.end(),
                     {part.substr(start + core.size()), core, part.substr(0, start)});
    } else if (const std::size_t cut = fits(part) ? 0 : find_cut(part); cut > 0) {
      pending.insert(pending.end(), {part.substr(cut), part.substr(0, cut)});
    } else {
      segments.push_back({part, true});
    }
  }
  return segments;
}

}  // namespace lesto::translate
