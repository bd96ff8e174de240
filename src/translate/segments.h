#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace lesto::translate {

struct Segment {
  std::string_view text;
  bool translate = false;  // or else it is copied
};

// Cuts a line into segments that join up to it again. Outer spaces and whatever has no letter are
// copied. Text that does not `fit` is halved, at the end of a sentence if there is one near the
// middle, else of a clause, a word or a character.
std::vector<Segment> split_line(std::string_view line,
                                const std::function<bool(std::string_view)>& fits);

}  // namespace lesto::translate
