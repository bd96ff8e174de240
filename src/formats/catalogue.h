#pragma once

#include "formats/reading.h"

namespace lesto::formats {

// An entry of a gettext catalogue, in UTF-8.
struct Message {
  bool has_context = false;
  std::string id;
  std::optional<std::string> plural_id;
  std::vector<std::string> translations;  // one, or one for each plural form
  bool fuzzy = false;
  Index line = 0;
};

// Turns the entries of a PO or MO file into pairs.
class Catalogue {
 public:
  explicit Catalogue(Reading& reading) : reading_(reading) {}

  void add(const Message& message);

 private:
  void read_header(std::string_view header);
  void add_form(const Message& message, const std::string& id, std::size_t form);

  Reading& reading_;
  bool has_header_ = false;
  std::optional<Sides> sides_;
  std::size_t singular_ = 0;
  std::size_t plural_ = 1;
};

// The charset that a header, or the start of a PO file, declares.
std::string declared_charset(std::string_view header);

}  // namespace lesto::formats
