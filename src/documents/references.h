#pragma once

#include "formats/reading.h"
#include "translate/translator.h"

namespace lesto::documents {

// Reads whichever of the two is given into `options`.
void read_references(const Corpus& glossary, const Corpus& memory,
                     const formats::Reading::Settings& settings, translate::Options& options);

}  // namespace lesto::documents
