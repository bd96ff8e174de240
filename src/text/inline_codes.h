#pragma once

#include <string>

#include "text/unicode.h"

// Where a translation memory's text has an inline element of TMX or XLIFF. The marks are
// noncharacters, which Unicode keeps for a program's own use.
namespace lesto::text {

inline constexpr std::string_view kPlaceholderCode = "\ufdd0";  // such as a number, or a line break
inline constexpr std::string_view kFormattingCode = "\ufdd1";   // either end of bold, or of a link

inline bool has_placeholder_code(std::string_view text) {
  return text.find(kPlaceholderCode) != std::string_view::npos;
}

inline std::string without_formatting(std::string_view text) {
  return replace_all(text, kFormattingCode, "");
}

}  // namespace lesto::text
