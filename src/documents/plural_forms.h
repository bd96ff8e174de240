#pragma once

#include <string>

namespace lesto::documents {

// A language's usual value for a catalogue's Plural-Forms, or nothing if it is not known here.
std::string usual_plural_forms(std::string_view language);

}  // namespace lesto::documents
