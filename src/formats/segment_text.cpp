#include "formats/segment_text.h"

#include <algorithm>
#include <charconv>

#include "formats/xliff.h"
#include "io/lines.h"
#include "text/characters.h"
#include "text/unicode.h"

namespace lesto::formats {

void SegmentText::open(const io::XmlElement& element) {
  if (depth_++ == 0) {
    text_.clear();
    line_ = element.line;
    return;
  }
  if (code_depth_ > 0) return;
  if (element.name == "cp") {  // XLIFF 2's way to write what XML cannot
    const std::string_view hex = element["hex"];
    std::uint32_t code = 0;
    std::from_chars(hex.data(), hex.data() + hex.size(), code, 16);
    if (code > 0 && code <= 0x10ffff) add(text::to_utf8(std::u32string(1, code)));
  }
  // A line break or a tab between two words must not join them.
  if (is_break(element)) add("\n");
  if (is_code(element)) code_depth_ = depth_;
}

bool SegmentText::close() {
  if (depth_ == code_depth_) {
    code_depth_ = 0;
    const std::string code = text::to_lower(std::exchange(code_, {}));
    for (const char* space : {"<br", "\\tab", "\\line", "\\par", "\\n", "\n"}) {
      if (code.starts_with(space)) add("\n");
    }
    after_code_ = true;
  }
  return --depth_ == 0;
}

void SegmentText::add(std::string_view piece) {
  if (!active()) return;
  if (code_depth_ > 0) {
    code_ += piece.substr(0, 8 - code_.size());
    return;
  }
  if (std::exchange(after_code_, false) && text_.ends_with(' ') && piece.starts_with(' '))
    piece.remove_prefix(1);
  text_ += piece;
  if (std::ssize(text_) > io::LineReader::kLongestLine) {
    reading_.refuse(
        line_, fmt::format("a segment is longer than {} MiB", io::LineReader::kLongestLine >> 20));
  }
}

void UnitReader::emit(std::string source, std::string target, Index line) {
  if (unknown_entity_.empty()) return reading_.pair(std::move(source), std::move(target), line);
  reading_.skip("has an entity that the file does not define", line, unknown_entity_);
}

}  // namespace lesto::formats
