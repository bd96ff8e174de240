#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lesto::text {

// A language as people write it: it, ita, it-IT, IT_it, Italian or italiano.
class LanguageTag {
 public:
  explicit LanguageTag(std::string_view written);

  const std::string& written() const { return written_; }
  bool empty() const { return base_.empty(); }
  // Whether it is a language with a two-letter code, rather than any word.
  bool well_known() const { return well_known_; }

  // How well `found` serves for this: 3 if it is the same, 2 if it is its base language, 1 if it is
  // another form of that in the same script, and otherwise 0.
  int fit(const LanguageTag& found) const;

 private:
  std::string written_;
  std::string base_;     // in three letters
  std::string variant_;  // in lower case
  std::string script_;   // that the variant implies
  bool well_known_ = false;
};

// A warning, if a model's `own` languages are clearly not those that were given.
std::optional<std::string> contradiction(const std::vector<std::string>& given,
                                         const std::vector<std::string>& own);

// Those of corpus.it and corpus.en.gz. None unless both are clear.
std::vector<std::string> languages_in_names(const std::filesystem::path& source,
                                            const std::filesystem::path& target);

// Throws unless there are none, or a source and a target.
void check_languages(const std::vector<std::string>& tags);

}  // namespace lesto::text
