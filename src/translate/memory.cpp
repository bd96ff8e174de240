#include "translate/memory.h"

#include <algorithm>

#include "text/inline_codes.h"

namespace lesto::translate {
namespace {

// Spacing does not count, but the number of lines does.
std::string plain(std::string_view source) {
  return text::as_source(source).append(std::ranges::count(source, '\n'), '\n');
}

void overwrite(Memory::Match& match, std::string_view target) {
  match.disputed |= !match.text.empty() && match.text != target;
  match.text = target;
}

}  // namespace

bool Memory::add(std::string_view source, std::string_view target) {
  source = text::trim(source);
  target = text::trim(target);
  if (source.empty() || target.empty()) return false;
  overwrite(by_source_[plain(source)], target);
  // Without its bold or its link it is still a translation, but not without its number.
  if (const std::string bare = text::without_formatting(source);
      bare != source && !text::has_placeholder_code(source))
    add(bare, text::without_formatting(target));
  return true;
}

void Memory::add_keyed(std::string key, std::string_view target) {
  if (!text::trim(target).empty()) overwrite(by_key_[std::move(key)], target);
}

std::optional<Memory::Match> Memory::find(std::string_view source, std::string_view key) const {
  if (const auto own = by_key_.find(std::string(key)); own != by_key_.end()) return own->second;
  const std::string_view core = text::trim(source);
  const auto found = by_source_.find(plain(core));
  if (found == by_source_.end()) return std::nullopt;
  const auto& [target, disputed] = found->second;
  const bool one_line = text::on_one_line(core) == core;  // then so must its translation be
  return Match{text::spaced_like(source, one_line ? text::on_one_line(target) : target), disputed};
}

}  // namespace lesto::translate
