// A PO entry is comments, then keywords that each have one or more strings with C's escapes.
#include <charconv>

#include "formats/catalogue.h"
#include "formats/readers.h"
#include "io/lines.h"
#include "text/unicode.h"

namespace lesto::formats {
namespace {

// False if `quoted` is not one or more strings.
bool append_strings(std::string_view quoted, std::string& out) {
  while (quoted.starts_with('"')) {
    std::size_t i = 1;
    while (i < quoted.size() && quoted[i] != '"') {
      const char c = quoted[i++];
      if (c != '\\' || i == quoted.size()) {
        out += c;
        continue;
      }
      const std::size_t named = std::string_view("ntrabfv\\\"'?").find(quoted[i]);
      if (named != std::string_view::npos) {
        out += "\n\t\r\a\b\f\v\\\"'?"[named];
        ++i;
        continue;
      }
      const bool hex = quoted[i] == 'x';
      const std::string_view digits = quoted.substr(i + (hex ? 1 : 0), hex ? 2 : 3);
      std::uint8_t byte = 0;
      const auto [end, error] =
          std::from_chars(digits.data(), digits.data() + digits.size(), byte, hex ? 16 : 8);
      if (error != std::errc()) return false;
      out += static_cast<char>(byte);
      i = end - quoted.data();
    }
    if (i == quoted.size()) return false;
    quoted = text::trim(quoted.substr(i + 1));
    if (quoted.empty()) return true;
  }
  return false;
}

class PoParser {
 public:
  explicit PoParser(Reading& reading) : reading_(reading), catalogue_(reading) {}

  void add_line(std::string_view line, Index number) {
    if (line.empty()) return;
    const std::string_view keyword = line.substr(0, line.find_first_of(" \t\""));
    const bool starts_entry = line.starts_with('#') || keyword == "msgctxt" || keyword == "msgid";
    if (starts_entry && (!message_.translations.empty() || (has_id_ && !line.starts_with('#'))))
      finish();
    if (line.starts_with('#')) return add_comment(line, number);

    if (keyword == "msgctxt") {
      message_.has_context = true;
      open_ = &context_;
    } else if (keyword == "msgid") {
      has_id_ = true;
      message_.line = number;
      open_ = &message_.id;
    } else if (keyword == "msgid_plural") {
      open_ = &message_.plural_id.emplace();
    } else if (keyword == "msgstr" ||
               keyword == fmt::format("msgstr[{}]", message_.translations.size())) {
      open_ = &message_.translations.emplace_back();
    } else if (!keyword.empty()) {
      open_ = nullptr;
    }
    bytes_ += std::ssize(line) + 32;
    if (bytes_ > io::LineReader::kLongestLine) {
      reading_.refuse(number, fmt::format("an entry is longer than {} MiB",
                                          io::LineReader::kLongestLine >> 20));
    }
    // A stray line after a finished entry does not spoil it.
    if (open_ == nullptr && !keyword.starts_with("msg"))
      return reading_.skip("not gettext's syntax", number, line);
    if (open_ != nullptr && append_strings(text::trim(line.substr(keyword.size())), *open_)) return;
    if (!std::exchange(broken_, true)) reading_.skip("not gettext's syntax", number, line);
  }

  void finish() {
    const auto sound = [](const std::string& s) {
      return text::to_utf8(text::to_code_points(s)) == s;
    };
    if (has_id_ && !broken_) {
      if (sound(message_.id) && std::ranges::all_of(message_.translations, sound)) {
        catalogue_.add(message_);
      } else {
        reading_.skip("has escaped bytes that are not UTF-8", message_.line, message_.id);
      }
    }
    message_ = {};
    context_.clear();
    open_ = nullptr;
    has_id_ = broken_ = false;
    bytes_ = 0;
  }

 private:
  void add_comment(std::string_view line, Index number) {
    if (line.starts_with("#,")) message_.fuzzy |= line.find("fuzzy") != std::string_view::npos;
    if (!line.starts_with("#~ msgid ")) return;
    reading_.skip("obsolete", number, line);
    message_.fuzzy = false;  // the flag was this entry's
  }

  Reading& reading_;
  Catalogue catalogue_;
  Message message_;
  std::string context_;
  std::string* open_ = nullptr;  // which the next string continues
  bool has_id_ = false;
  bool broken_ = false;
  Index bytes_ = 0;
};

}  // namespace

std::string read_po(io::Stream stream, Reading& reading) {
  // The header is the first entry, and its strings may be wrapped anywhere.
  std::string start(stream.peek(1 << 20));
  std::erase(start, '\r');
  start.erase(0, start.starts_with("msgid") ? 0 : start.find("\nmsgid"));
  start = text::replace_all(start.substr(0, start.find("\nmsgid", 1)), "\"\n\"", "");
  io::LineReader lines(std::move(stream), {reading.encoding, declared_charset(start)});
  PoParser parser(reading);
  while (const auto line = lines.next()) parser.add_line(text::trim(*line), lines.lines());
  parser.finish();
  return "PO";
}

}  // namespace lesto::formats
