#include "documents/document.h"

#include <algorithm>

#include "formats/tally.h"
#include "text/language_tags.h"

namespace lesto::documents {
namespace {

std::string_view line_end_in(std::string_view text) {
  const std::size_t feed = text.find('\n');
  if (feed == std::string_view::npos)
    return text.find('\r') == std::string_view::npos ? "\n" : "\r";
  return feed > 0 && text[feed - 1] == '\r' ? "\r\n" : "\n";
}

}  // namespace

Document::Document(std::string name, std::string text, Job job)
    : name_(std::move(name)),
      text_(std::move(text)),
      line_end_(line_end_in(text_)),
      job_(std::move(job)) {}

std::vector<std::string_view> Document::lines() const {
  const char end = line_end().back();
  std::vector<std::string_view> all;
  for (std::string_view rest = text_; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find(end));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    all.push_back(line);
  }
  return all;
}

void Document::refuse(Index line, std::string_view why) const {
  fail("{}: {}", formats::place_of(name_, line), why);
}

void Document::warn(Index line, std::string_view why) {
  ++report_.warnings;
  job_.warn(fmt::format("{}: {}", formats::place_of(name_, line), why));
}

std::string Document::settle_languages(const std::string& source, const std::string& target) {
  std::vector<std::string>& given = job_.options.languages;
  const std::vector<std::string> known = given.empty() ? job_.translator.languages() : given;
  if (given.empty() && !target.empty() && job_.translator.writes_several()) {
    given = {source, target};
    return target;
  }
  for (std::size_t side = 0; side < known.size(); ++side) {
    const text::LanguageTag named(side == 0 ? source : target), own(known[side]);
    if (named.well_known() && own.well_known() && own.fit(named) == 0) {
      warn(0,
           fmt::format("its {} language is {}, but this translates {}",
                       side == 0 ? "source" : "target", named.written(), fmt::join(known, " to ")));
    }
  }
  return !target.empty() || known.empty() ? target : known.back();
}

std::vector<std::string> Document::translate(std::span<const Unit> units) {
  std::vector<std::string> translations;
  while (translations.size() < units.size()) {
    const std::size_t first = translations.size();
    std::vector<std::string> window, keys;
    for (std::size_t i = first, bytes = 0; i < units.size() && bytes < kWindowBytes; ++i) {
      bytes += window.emplace_back(units[i].text).size() + sizeof(std::string);
      keys.push_back(units[i].key);
    }
    for (auto& ranked : job_.translator.translate(window, job_.options, units[first].line, keys)) {
      for (const std::string& doubt : ranked.front().doubts)
        warn(units[translations.size()].line, doubt);
      translations.push_back(std::move(ranked.front().text));
    }
  }
  return translations;
}

void Document::replace(std::string_view old, std::string text) {
  edits_.emplace_back(Range{old.data() - text_.data(), std::ssize(old)}, std::move(text));
}

void Document::apply_edits() {
  std::ranges::stable_sort(edits_, {}, [](const auto& edit) { return edit.first.first; });
  std::string edited;
  Index copied = 0;
  for (const auto& [old, text] : std::exchange(edits_, {})) {
    edited.append(at({copied, old.first - copied})).append(text);
    copied = old.end();
  }
  text_ = edited.append(text_, copied);
}

}  // namespace lesto::documents
