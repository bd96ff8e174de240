#pragma once

#include "formats/reading.h"

namespace lesto::formats {

struct Columns {
  Sides texts;
  std::optional<Sides> languages;  // if each record says which it has
};

// The source's and target's columns, by names that are languages (en, English, text_en) or roles
// (source, target). Nothing if the names are neither, and so may not be names at all. Unless
// `surely_names`, it takes the wanted languages or both roles to convince it.
std::optional<Columns> named_columns(std::span<const std::string> names, Reading& reading,
                                     bool surely_names);

// For the keys of a record, which are certainly names. Throws if they do not say which is which.
Columns keyed_columns(std::span<const std::string> keys, Reading& reading, Index line);

// Moves its texts out.
void add_record(std::span<std::string> fields, const Columns& columns, Index line,
                Reading& reading);

}  // namespace lesto::formats
