#pragma once

#include <functional>

#include "text/protected.h"

namespace lesto::text {

// Whether a capitalised word is usually written in lower case, and so probably starts a sentence.
using IsCommonWord = std::function<bool(std::string_view)>;

// Parts that join up to `text` again, each with the spaces after it. None ends inside a span.
std::vector<std::string_view> split_sentences(std::string_view text, Spans spans,
                                              const IsCommonWord& is_common);

}  // namespace lesto::text
