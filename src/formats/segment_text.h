#pragma once

#include <string>

#include "formats/reading.h"
#include "io/xml.h"

namespace lesto::formats {

// Gathers the text of a TMX or XLIFF segment. Formatting codes, and any text of their own within
// them, are no part of it, though a memory's has marks in their places.
class SegmentText {
 public:
  explicit SegmentText(Reading& reading) : reading_(reading) {}

  bool active() const { return depth_ > 0; }
  const std::string& text() const { return text_; }
  // Names what the marks stand for, in order.
  const std::string& codes() const { return codes_; }

  // At the element that holds the segment, and then for everything inside it.
  void open(const io::XmlElement& element);
  // Whether that was the end of the segment.
  bool close();
  void add(std::string_view piece);

 private:
  void mark(const io::XmlElement& element);

  Reading& reading_;
  std::string text_;
  std::string codes_;
  std::vector<bool> marks_end_;  // of each open element, if a memory
  std::string code_;             // how the open one starts
  Index line_ = 0;
  int depth_ = 0;
  int code_depth_ = 0;  // of the outermost code that is open
  bool after_code_ = false;
};

// What TMX and XLIFF readers share.
class UnitReader : public io::XmlHandler {
 public:
  explicit UnitReader(Reading& reading) : reading_(reading), segment_(reading) {}

  void text(std::string_view piece) final { segment_.add(piece); }
  void unknown_entity(std::string_view name) final {
    if (segment_.active()) unknown_entity_ = name;
  }

 protected:
  // Hands on a pair, unless part of its text is unknown, or its marks would mislead.
  void emit(std::string source, std::string target, bool same_codes, Index line);

  Reading& reading_;
  SegmentText segment_;
  std::string unknown_entity_;
};

std::unique_ptr<UnitReader> tmx_reader(Reading& reading);
std::unique_ptr<UnitReader> xliff_reader(Reading& reading);

}  // namespace lesto::formats
