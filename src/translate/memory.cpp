#include "translate/memory.h"

#include <algorithm>

#include "text/unicode.h"

namespace lesto::translate {
namespace {

// Spacing does not count, but the number of lines does.
std::string key_of(std::string_view source) {
  return text::as_source(source).append(std::ranges::count(source, '\n'), '\n');
}

}  // namespace

bool Memory::add(std::string_view source, std::string_view target) {
  source = text::trim(source);
  target = text::trim(target);
  if (source.empty() || target.empty()) return false;
  Match& match = targets_[key_of(source)];
  match.disputed |= !match.text.empty() && match.text != target;
  match.text = target;
  return true;
}

std::optional<Memory::Match> Memory::find(std::string_view source) const {
  const std::string_view core = text::trim(source);
  const auto found = targets_.find(key_of(core));
  if (found == targets_.end()) return std::nullopt;
  const auto& [target, disputed] = found->second;
  const bool one_line = text::on_one_line(core) == core;  // then so must its translation be
  return Match{std::string(source).replace(core.data() - source.data(), core.size(),
                                           one_line ? text::on_one_line(target) : target),
               disputed};
}

}  // namespace lesto::translate
