#include "documents/plural_forms.h"

#include "core/fail.h"
#include "text/language_tags.h"

namespace lesto::documents {

std::string usual_plural_forms(std::string_view language) {
  struct Family {
    std::initializer_list<std::string_view> languages;
    int forms;
    std::string_view rule;
  };
  // From the gettext manual's "Additional functions for plural forms".
  const std::initializer_list<Family> families{
      {{"id", "ja", "ko", "ms", "th", "vi", "zh"}, 1, "0"},
      {{"fr", "pt-BR"}, 2, "(n > 1)"},
      {{"af", "bg", "ca", "da", "de", "el", "en", "eo", "es", "et", "eu", "fi", "fo",
        "gl", "he", "hi", "hu", "it", "nb", "nl", "nn", "no", "pt", "sq", "sv", "tr"},
       2,
       "(n != 1)"},
      {{"be", "bs", "hr", "ru", "sr", "uk"},
       3,
       "(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2)"},
      {{"cs", "sk"}, 3, "(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2)"},
      {{"pl"}, 3, "(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2)"},
      {{"lt"}, 3, "(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2)"},
      {{"lv"}, 3, "(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2)"},
      {{"ro"}, 3, "(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2)"},
      {{"sl"}, 4, "(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3)"},
      {{"ar"},
       6,
       "(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5)"}};
  const text::LanguageTag wanted(language);
  for (const int fit : {3, 2}) {
    for (const auto& [languages, forms, rule] : families) {
      for (const std::string_view each : languages) {
        if (wanted.fit(text::LanguageTag(each)) == fit)
          return fmt::format("nplurals={}; plural={};", forms, rule);
      }
    }
  }
  return {};
}

}  // namespace lesto::documents
