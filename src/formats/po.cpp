#include "formats/po.h"

#include <charconv>

#include "formats/readers.h"
#include "io/lines.h"
#include "text/unicode.h"

namespace lesto::formats {
namespace {

constexpr std::string_view kEscaped = "\n\t\r\a\b\f\v\\\"";
constexpr std::string_view kEscapes = "ntrabfv\\\"";  // after a backslash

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
      const std::size_t named = kEscapes.find(quoted[i]);
      if (named != std::string_view::npos || quoted[i] == '\'' || quoted[i] == '?') {
        out += named != std::string_view::npos ? kEscaped[named] : quoted[i];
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

std::string_view keyword_of(std::string_view line) {
  return line.substr(0, line.find_first_of(" \t\""));
}

constexpr std::string_view kNotSyntax = "not gettext's syntax";

}  // namespace

std::string as_po_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const std::size_t named = kEscaped.find(c);
    if (named != std::string_view::npos) {
      result += {'\\', kEscapes[named]};
    } else {
      result += c >= 0 && c < ' ' ? fmt::format("\\{:03o}", int{c}) : std::string(1, c);
    }
  }
  return result + '"';
}

void PoParser::add_line(std::string_view line, Index number) {
  line = text::trim(line);
  if (line.empty()) return;
  const std::string_view keyword = keyword_of(line);
  const bool starts_entry =
      line.starts_with('#') || keyword == "msgctxt" || keyword == "msgid" || keyword == "domain";
  if (starts_entry && (!entry_.translations.empty() || (has_id_ && !line.starts_with('#'))))
    finish();
  if (line.starts_with('#')) return add_comment(line, number);

  if (keyword == "domain") {
    open_ = &domain_;
  } else if (keyword == "msgctxt" || keyword == "msgid") {
    if (entry_.flags_before == 0) entry_.flags_before = number;
    entry_.line = number;
    has_id_ |= keyword == "msgid";
    open_ = keyword == "msgid" ? &entry_.id : &entry_.context.emplace();
  } else if (keyword == "msgid_plural" && has_id_ && entry_.translations.empty()) {
    open_ = &entry_.plural_id.emplace();
  } else if (has_id_ && (keyword == "msgstr" ||
                         keyword == fmt::format("msgstr[{}]", entry_.translations.size()))) {
    open_ = &entry_.translations.emplace_back();
    entry_.translation_lines.push_back({number, 1});
    entry_.numbered = keyword != "msgstr";
  } else if (!keyword.empty()) {
    open_ = nullptr;
  }
  bytes_ += std::ssize(line) + 32;
  if (bytes_ > io::LineReader::kLongestLine) {
    fail("{}, line {}: an entry is longer than {} MiB", name_, number,
         io::LineReader::kLongestLine >> 20);
  }
  // A stray line after a finished entry does not spoil it.
  if (open_ == nullptr && !keyword.starts_with("msg"))
    return listener_.flaw(kNotSyntax, number, line);
  if (open_ != nullptr && append_strings(text::trim(line.substr(keyword.size())), *open_)) {
    if (!entry_.translation_lines.empty())
      entry_.translation_lines.back().count = number + 1 - entry_.translation_lines.back().first;
  } else if (!std::exchange(broken_, true)) {
    listener_.flaw(kNotSyntax, number, line);
  }
}

void PoParser::finish() {
  const auto sound = [](const std::string& s) {
    return text::to_utf8(text::to_code_points(s)) == s;
  };
  if (has_id_ && !broken_) {
    if (sound(entry_.id) && sound(entry_.plural_id.value_or("")) &&
        std::ranges::all_of(entry_.translations, sound)) {
      listener_.entry(entry_);
    } else {
      listener_.flaw("has escaped bytes that are not UTF-8", entry_.line, entry_.id);
    }
  }
  if (entry_.context && !has_id_ && !broken_)
    listener_.flaw(kNotSyntax, entry_.line, *entry_.context);
  entry_ = {};
  domain_.clear();
  open_ = nullptr;
  has_id_ = broken_ = false;
  bytes_ = 0;
}

void PoParser::add_comment(std::string_view line, Index number) {
  constexpr std::size_t kLongestFlags = 4096;
  if (line.starts_with("#,")) {
    entry_.fuzzy |= line.find("fuzzy") != std::string_view::npos;
    if (entry_.flags.size() < kLongestFlags) entry_.flags += line.substr(1);
    entry_.flags_line = number;
  }
  if (line.starts_with("#|") && entry_.flags_before == 0) entry_.flags_before = number;
  if (!line.starts_with("#~") || has_id_ || keyword_of(text::trim(line.substr(2))) != "msgid")
    return;
  listener_.obsolete(number, line);
  entry_ = {};  // the flags were this entry's
}

std::string declared_in_po(std::string_view bytes) {
  // The header is the first entry, and its strings may be wrapped anywhere.
  std::string start(bytes.substr(0, 1 << 20));
  std::erase(start, '\r');
  start.erase(0, start.starts_with("msgid") ? 0 : start.find("\nmsgid"));
  return declared_charset(
      text::replace_all(start.substr(0, start.find("\nmsgid", 1)), "\"\n\"", ""));
}

std::string read_po(io::Stream stream, Reading& reading) {
  const io::Encoding encoding{reading.encoding, declared_in_po(stream.peek(1 << 20))};
  io::LineReader lines(std::move(stream), encoding);
  Catalogue catalogue(reading);
  PoParser parser(
      lines.name(),
      {.entry = [&](const PoEntry& entry) { catalogue.add(entry); },
       .flaw = [&](auto cause, Index line, auto example) { reading.skip(cause, line, example); },
       .obsolete = [&](Index line, auto example) { reading.skip("obsolete", line, example); }});
  while (const auto line = lines.next()) parser.add_line(*line, lines.lines());
  parser.finish();
  return "PO";
}

}  // namespace lesto::formats
