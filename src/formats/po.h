#pragma once

#include "formats/catalogue.h"

// A PO entry is comments, then keywords that each have one or more strings with C's escapes.
namespace lesto::formats {

// A message, and the lines that one who fills it in must know. They count from 1.
struct PoEntry : Message {
  std::string flags;       // each after a comma
  Index flags_line = 0;    // the last, or 0
  Index flags_before = 0;  // the line that new flags belong in front of
  std::vector<Range> translation_lines;
  bool numbered = false;  // as msgstr[0] is
};

class PoParser {
 public:
  struct Listener {
    std::function<void(const PoEntry&)> entry;
    // The parser goes on after either.
    std::function<void(std::string_view cause, Index line, std::string_view example)> flaw;
    std::function<void(Index line, std::string_view example)> obsolete = [](auto...) {};
  };

  PoParser(std::string name, Listener listener)
      : name_(std::move(name)), listener_(std::move(listener)) {}

  void add_line(std::string_view line, Index number);
  // After the last.
  void finish();

 private:
  void add_comment(std::string_view line, Index number);

  std::string name_;
  Listener listener_;
  PoEntry entry_;
  std::string domain_;
  std::string* open_ = nullptr;  // which the next string continues
  bool has_id_ = false;
  bool broken_ = false;
  Index bytes_ = 0;
};

// In quotes, with escapes.
std::string as_po_string(std::string_view text);

// The charset that the start of a file declares, if any.
std::string declared_in_po(std::string_view bytes);

}  // namespace lesto::formats
