#include "formats/segment_text.h"

#include <algorithm>
#include <charconv>

#include "formats/xliff.h"
#include "io/lines.h"
#include "text/characters.h"
#include "text/inline_codes.h"

namespace lesto::formats {

void SegmentText::open(const io::XmlElement& element) {
  if (depth_++ == 0) {
    text_.clear();
    codes_.clear();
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
  if (reading_.is_memory()) {
    mark(element);
  } else if (is_break(element)) {
    add("\n");  // a line break or a tab between two words must not join them
  }
  if (is_code(element)) code_depth_ = depth_;
}

void SegmentText::mark(const io::XmlElement& element) {
  const std::string_view name = element.name;
  const bool is_text = name == "cp" || element["mtype"] == "seg";
  marks_end_.push_back(!is_text && !is_code(element) && name != "sm" && name != "em");
  if (is_text) return;
  add(name == "x" || name == "ph" || name == "ut" ? text::kPlaceholderCode : text::kFormattingCode);
  codes_ += fmt::format("<{:.8} {:.32} {:.32}>", name, element["id"], element["x"]);
}

bool SegmentText::close() {
  if (reading_.is_memory() && depth_ > 1 && (code_depth_ == 0 || code_depth_ == depth_)) {
    code_depth_ = 0;
    codes_ += std::exchange(code_, {}) + (marks_end_.back() ? "/" : "");
    if (marks_end_.back()) add(text::kFormattingCode);
    marks_end_.pop_back();
  } else if (depth_ == code_depth_) {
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
    code_ += piece.substr(0, 64 - code_.size());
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

void UnitReader::emit(std::string source, std::string target, bool same_codes, Index line) {
  if (!unknown_entity_.empty())
    return reading_.skip("has an entity that the file does not define", line, unknown_entity_);
  if (same_codes) return reading_.pair(std::move(source), std::move(target), line);
  if (text::has_placeholder_code(source + target))
    return reading_.skip(
        "has other inline codes than its source, or another order", line,
        text::replace_all(text::without_formatting(source), text::kPlaceholderCode, ""));
  reading_.pair(text::without_formatting(source), text::without_formatting(target), line);
}

}  // namespace lesto::formats
