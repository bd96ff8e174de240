#pragma once

#include <optional>
#include <string>

#include "text/protected.h"

// A model is given X1, X2 and so on in place of a sentence's spans. They are short, any vocabulary
// spells them, and a model takes them for names, which it copies.
namespace lesto::text {

// `spans` are those of the sentence, here and below.
std::string mask(std::string_view sentence, Spans spans);

// The target with the stand-ins that the source's spans get, if it has exactly the same spans.
std::optional<std::string> mask_target(std::string_view target, Spans spans);

// Puts the spans back, if the translation has each stand-in once and in an order that it may have.
std::optional<std::string> restore(std::string_view translation, std::string_view sentence,
                                   Spans spans);

}  // namespace lesto::text
