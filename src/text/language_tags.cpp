#include "text/language_tags.h"

#include <unicode/locid.h>

#include <unordered_map>

#include "core/fail.h"
#include "text/characters.h"
#include "text/unicode.h"

namespace lesto::text {
namespace {

using Codes = std::unordered_map<std::string, std::string>;

// From each language's two codes, or else its names, to its three letters.
Codes collect_codes(bool names) {
  Codes codes;
  for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
    if (std::string_view(*code).size() != 2) continue;
    const icu::Locale locale(*code);
    const std::string longer = locale.getISO3Language();
    if (!names) {
      codes.insert({{*code, longer}, {longer, longer}});
      continue;
    }
    for (const char* reader : {*code, "en", "de", "es", "fr", "it"}) {
      icu::UnicodeString name;
      std::string utf8;
      locale.getDisplayLanguage(icu::Locale(reader), name).toUTF8String(utf8);
      codes.emplace(to_lower(utf8), longer);
    }
  }
  return codes;
}

// Never freed: threads may outlive main. The names take a while to collect.
const Codes& codes_for(const std::string& word) {
  static const Codes* const codes = new Codes(collect_codes(false));
  if (word.size() <= 3) return *codes;
  static const Codes* const names = new Codes(collect_codes(true));
  return *names;
}

}  // namespace

LanguageTag::LanguageTag(std::string_view written) : written_(trim(written)) {
  std::string lower = replace_all(to_lower(written_), " (", "_");
  if (lower.ends_with(')')) lower.pop_back();
  lower = replace_all(lower, "-", "_");
  base_ = lower.substr(0, lower.find_first_of("_@"));
  variant_ = lower.substr(base_.size());
  const Codes& codes = codes_for(base_);
  const auto found = codes.find(base_);
  well_known_ = found != codes.end();
  if (well_known_ && !variant_.empty()) {
    UErrorCode status = U_ZERO_ERROR;
    icu::Locale likely = icu::Locale::createCanonical(lower.c_str());
    likely.addLikelySubtags(status);
    script_ = likely.getScript();
  }
  if (well_known_) base_ = found->second;
}

int LanguageTag::fit(const LanguageTag& found) const {
  if (empty() || base_ != found.base_) return 0;
  if (!script_.empty() && !found.script_.empty() && script_ != found.script_) return 0;
  return variant_ == found.variant_ ? 3 : found.variant_.empty() ? 2 : 1;
}

std::optional<std::string> contradiction(const std::vector<std::string>& given,
                                         const std::vector<std::string>& own) {
  for (std::size_t side = 0; side < std::min(given.size(), own.size()); ++side) {
    const LanguageTag known(own[side]);
    if (known.well_known() && known.fit(LanguageTag(given[side])) == 0) {
      return fmt::format("the model is from {}, and --langs says {}", fmt::join(own, " to "),
                         fmt::join(given, " to "));
    }
  }
  return std::nullopt;
}

std::vector<std::string> languages_in_names(const std::filesystem::path& source,
                                            const std::filesystem::path& target) {
  std::vector<std::string> tags;
  for (const std::filesystem::path& path : {source, target}) {
    const std::string ending = (path.extension() == ".gz" ? path.stem() : path).extension();
    if (ending.size() != 3 || !LanguageTag(ending.substr(1)).well_known()) return {};
    tags.push_back(to_lower(ending.substr(1)));
  }
  return tags[0] == tags[1] ? std::vector<std::string>() : tags;
}

void check_languages(const std::vector<std::string>& tags) {
  if (tags.empty() || tags.size() == 2) return;
  fail("langs names {} languages; it must name the source and the target", tags.size());
}

}  // namespace lesto::text
