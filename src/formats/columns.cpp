#include "formats/columns.h"

#include <algorithm>
#include <array>

#include "text/characters.h"
#include "text/unicode.h"

namespace lesto::formats {
namespace {

// Names for the source's and the target's column, in order of preference. Without "target" beside
// it, "source" may only say where the text is from.
using Roles = std::array<std::array<std::string_view, 11>, 2>;
constexpr Roles kTextRoles{{{"sourcetext", "sourcesentence", "src", "msgid", "sentence1",
                             "original", "input", "text", "source", "sourceterm", "term"},
                            {"targettext", "targetsentence", "tgt", "msgstr", "sentence2", "target",
                             "translation", "output", "trg", "targetterm"}}};
constexpr Roles kLanguageRoles{
    {{"sourcelang", "sourcelanguage", "srclang", "sourcelocale"},
     {"targetlang", "targetlanguage", "tgtlang", "targetlocale", "trglang"}}};

std::string squeezed(std::string_view name) {
  std::string letters = text::to_lower(name.substr(0, 64));
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  return letters;
}

// The language that a name stands for, alone or beside a word such as "text"; otherwise nothing.
std::string language_in(std::string_view name, Reading& reading) {
  std::string tag(text::trim(name.substr(0, 64)));
  if (tag.starts_with('#')) tag = std::string(text::trim(tag.substr(1)));
  for (const std::string_view word : {"text", "sentences", "sentence", "words", "string", "source",
                                      "src", "target", "tgt", "trg", "translation"}) {
    const std::string lower = text::to_lower(tag);
    if (lower.size() != tag.size() || tag.size() <= word.size() + 2) continue;
    if (lower.starts_with(word))
      tag.erase(0, word.size());
    else if (lower.ends_with(word))
      tag.resize(tag.size() - word.size());
    else
      continue;
    tag.erase(0, tag.find_first_not_of(" _-.:(["));
    tag.resize(tag.find_last_not_of(" _-.:)]/") + 1);
  }
  // "it_notes" is about Italian, and not in it.
  const std::size_t mark = tag.find_first_of("_-");
  const std::string rest = mark == std::string::npos ? "" : text::to_lower(tag.substr(mark + 1, 5));
  if ((rest.size() == 5 && rest.find_first_of("_-") == std::string::npos) || rest == "id" ||
      rest == "note" || rest == "url") {
    if (std::max(reading.fit(0, tag), reading.fit(1, tag)) < 3) return {};
  }
  return reading.wants(tag) || reading.parsed(tag).well_known() ? tag : "";
}

using RoleColumns = std::array<std::optional<std::size_t>, 2>;

RoleColumns role_columns(std::span<const std::string> names, const Roles& roles) {
  std::vector<std::string> plain(names.size());
  std::ranges::transform(names, plain.begin(), squeezed);
  const auto find = [&](std::string_view role) -> std::optional<std::size_t> {
    const auto found = std::ranges::find(plain, role);
    return role.empty() || found == plain.end() ? std::nullopt
                                                : std::optional(found - plain.begin());
  };
  RoleColumns columns;
  for (const std::size_t side : {0, 1}) {
    for (const std::string_view role : roles[side])
      columns[side] = columns[side] ? columns[side] : find(role);
  }
  return columns;
}

// A column named "target" goes with one named "source", whatever else could be a source.
RoleColumns text_roles(std::span<const std::string> names) {
  RoleColumns columns = role_columns(names, kTextRoles);
  const auto source = std::ranges::find(names, "source", squeezed);
  if (columns[1] && squeezed(names[*columns[1]]) == "target" && source != names.end())
    columns[0] = source - names.begin();
  return columns;
}

std::optional<Sides> text_columns(std::span<const std::string> names, Reading& reading,
                                  bool surely_names) {
  std::vector<std::string> tags;
  std::vector<std::size_t> columns;
  std::array<std::optional<std::size_t>, 2> wanted;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string tag = language_in(names[i], reading);
    const bool asked = reading.wants(tag);
    const std::string plain = squeezed(names[i]);
    const bool counter = names.size() > 2 && (plain == "id" || plain == "no" || plain == "nr");
    if (tag.empty() || (counter && !asked)) continue;
    for (const std::size_t side : {0, 1}) {
      if (reading.fit(side, tag) > 0) wanted[side] = i;
    }
    tags.push_back(std::move(tag));
    columns.push_back(i);
  }
  const auto [source, target] = text_roles(names);
  const auto by_language = [&]() -> std::optional<Sides> {
    const std::optional<Sides> picked = reading.pick(tags);
    if (!picked) return std::nullopt;
    return Sides{columns[picked->source], columns[picked->target]};
  };
  if (wanted[0] && wanted[1] && wanted[0] != wanted[1]) return by_language();
  if (source && target) return Sides{*source, *target};
  if (!surely_names) return std::nullopt;
  // As in "key, source, it": one side goes by its language and the other by its role.
  if (const auto role = source ? source : target) {
    if (wanted[0]) return Sides{*wanted[0], *role};
    if (wanted[1]) return Sides{*role, *wanted[1]};
    if (tags.size() == 1 && !reading.has_languages())
      return source ? Sides{*role, columns[0]} : Sides{columns[0], *role};
  }
  const bool two_languages =
      tags.size() > 2 ||
      (tags.size() == 2 && reading.parsed(tags[0]).fit(text::LanguageTag(tags[1])) < 3);
  if (!two_languages) return std::nullopt;
  if (const std::optional<Sides> sides = by_language()) return sides;
  reading.refuse(0, fmt::format("no two columns are {}; --langs must choose from {}",
                                fmt::join(reading.languages(), " and "), fmt::join(tags, ", ")));
}

}  // namespace

std::optional<Columns> named_columns(std::span<const std::string> names, Reading& reading,
                                     bool surely_names) {
  const std::optional<Sides> texts = text_columns(names, reading, surely_names);
  if (!texts) return std::nullopt;
  const auto [source, target] = role_columns(names, kLanguageRoles);
  return Columns{*texts, source && target ? std::optional(Sides{*source, *target}) : std::nullopt};
}

void add_record(std::span<std::string> fields, const Columns& columns, Index line,
                Reading& reading) {
  Sides texts = columns.texts;
  if (columns.languages) {
    const std::optional<Sides> order =
        reading.orient(fields[columns.languages->source], fields[columns.languages->target]);
    if (!order) return reading.skip("in other languages", line, fields[texts.source]);
    if (order->source == 1) std::swap(texts.source, texts.target);
  }
  reading.pair(std::move(fields[texts.source]), std::move(fields[texts.target]), line);
}

Columns keyed_columns(std::span<const std::string> keys, Reading& reading, Index line) {
  if (const std::optional<Columns> columns = named_columns(keys, reading, true)) return *columns;
  std::vector<std::string> shown;
  for (const std::string& key : keys.first(std::min<std::size_t>(keys.size(), 20)))
    shown.push_back(excerpt(key));
  reading.refuse(
      line,
      fmt::format(
          "cannot tell the source and the target among the keys {}; name those two with --langs",
          fmt::join(shown, ", ")));
}

}  // namespace lesto::formats
