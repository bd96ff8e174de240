#include "text/characters.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "text/unicode.h"

namespace lesto::text {
namespace {

UChar32 icu_char(char32_t c) { return static_cast<UChar32>(c); }
bool in_categories(char32_t c, std::uint32_t mask) { return (U_GET_GC_MASK(c) & mask) != 0; }

}  // namespace

char32_t first_of(std::string_view text) {
  std::size_t offset = 0;
  return text.empty() ? 0 : next_code_point(text, offset);
}

char32_t last_of(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && (text[--start] & 0xc0) == 0x80 && text.size() - start < 4) {
  }
  return first_of(text.substr(start));
}

bool is_letter(char32_t c) { return in_categories(c, U_GC_L_MASK); }
bool is_upper(char32_t c) { return in_categories(c, U_GC_LU_MASK); }
bool is_lower(char32_t c) { return in_categories(c, U_GC_LL_MASK); }
int digit_of(char32_t c) { return u_charDigitValue(icu_char(c)); }

bool is_unspaced(char32_t c) {
  if (c < 0xe00) return false;
  const int breaking = u_getIntPropertyValue(icu_char(c), UCHAR_LINE_BREAK);
  if (breaking == U_LB_COMPLEX_CONTEXT) return true;  // Thai and its neighbours
  const int width = u_getIntPropertyValue(icu_char(c), UCHAR_EAST_ASIAN_WIDTH);
  return (width == U_EA_WIDE || width == U_EA_FULLWIDTH) && !in_categories(c, U_GC_SO_MASK) &&
         u_getIntPropertyValue(icu_char(c), UCHAR_HANGUL_SYLLABLE_TYPE) == U_HST_NOT_APPLICABLE;
}

bool is_in_word(char32_t c) {
  return in_categories(c, U_GC_L_MASK | U_GC_ND_MASK | U_GC_M_MASK | U_GC_CF_MASK) &&
         !is_unspaced(c);
}

bool ends_sentence(char32_t c) { return u_hasBinaryProperty(icu_char(c), UCHAR_S_TERM) != 0; }

bool is_trailing_mark(char32_t c) {
  return u_hasBinaryProperty(icu_char(c), UCHAR_TERMINAL_PUNCTUATION) != 0 ||
         in_categories(c, U_GC_PE_MASK);
}

char32_t folded(char32_t c) { return u_foldCase(icu_char(c), U_FOLD_CASE_DEFAULT); }

// Both by the rules of no language, whatever the machine's locale.
std::string to_upper(std::string_view text) {
  std::string result;
  return icu::UnicodeString::fromUTF8(text).toUpper(icu::Locale::getRoot()).toUTF8String(result);
}

std::string to_lower(std::string_view text) {
  std::string result;
  return icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()).toUTF8String(result);
}

std::string capitalised(std::string_view word) {
  std::size_t first = 0;
  next_code_point(word, first);
  return to_upper(word.substr(0, first)) + to_lower(word.substr(first));
}

std::string_view first_word(std::string_view text) {
  std::size_t end = 0;
  if (text.empty() || !is_in_word(next_code_point(text, end))) return text.substr(0, end);
  for (std::size_t next = end; next < text.size() && is_in_word(next_code_point(text, next));)
    end = next;
  return text.substr(0, end);
}

}  // namespace lesto::text
