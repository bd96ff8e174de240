#pragma once

#include "text/tokenizer.h"

namespace lesto::text {

// A tokenizer that also has pieces for all of these sentences. Both vocabularies grow by the same
// number of ids, and none changes but the pad token's, if it was the last of a shared vocabulary:
// CTranslate2's converter needs it to stay so.
Tokenizer extend_vocabulary(const Tokenizer& tokenizer, std::span<const std::string_view> sources,
                            std::span<const std::string_view> targets);

}  // namespace lesto::text
