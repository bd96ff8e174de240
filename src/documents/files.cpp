#include "documents/files.h"

#include "core/atomic_file.h"
#include "documents/fillers.h"
#include "formats/po.h"
#include "io/input.h"
#include "io/xml.h"
#include "text/characters.h"
#include "text/unicode.h"

namespace lesto::documents {
namespace {

namespace fs = std::filesystem;

constexpr Index kLargestDocument = Index{256} << 20;  // in bytes

struct Format {
  void (*fill)(Document&);
  // The encoding that a file's first bytes declare, and the edit that makes that UTF-8.
  std::string (*declared)(std::string_view) = [](std::string_view) { return std::string(); };
  void (*declare_utf8)(Document&) = [](Document&) {};
  bool has_controls = false;
};

std::optional<Format> format_of(const fs::path& path) {
  const std::string extension = text::to_lower(path.extension().string());
  if (extension == ".po" || extension == ".pot")
    return Format{fill_po, formats::declared_in_po, declare_utf8_in_po};
  if (extension == ".xlf" || extension.ends_with("xliff"))  // as .sdlxliff does
    return Format{fill_xliff, io::declared_in_xml, declare_utf8_in_xml, true};
  return extension == ".srt" ? std::optional(Format{fill_srt}) : std::nullopt;
}

// Whether it has a structure that Lesto does not keep.
bool has_other_format(const fs::path& path) {
  fs::path name = text::to_lower(path.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  const std::array endings{".vtt",  ".ass",  ".ssa", ".tmx",        ".ts",      ".resx",
                           ".json", ".yaml", ".yml", ".properties", ".strings", ".xml"};
  return format_of(name) || std::ranges::count(endings, name.extension().string()) > 0;
}

class BytesSource final : public io::Source {
 public:
  explicit BytesSource(std::string_view bytes) : rest_(bytes) {}

  Index read_some(std::span<char> into) override {
    const std::size_t count = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(count);
    return static_cast<Index>(count);
  }

 private:
  std::string_view rest_;
};

// A document keeps its encoding, unless that cannot hold the translation or give back its bytes.
FileReport fill_in(const fs::path& input, const Format& format, const Job& job,
                   AtomicFile& output) {
  const std::string bytes = io::read_file(input, kLargestDocument);
  const std::string declared = format.declared(bytes.substr(0, 1 << 20));
  io::Stream stream(input.string(), std::make_unique<BytesSource>(bytes));
  if (stream.peek(1); stream.gzipped()) fail("{} is gzipped; unpack it first", input.string());
  io::TextReader reader(std::move(stream), {job.encoding, declared, format.has_controls});
  std::string text;
  while (reader.append_to(text)) {
  }
  Document document(input.string(), std::move(text), job);
  format.fill(document);
  if (document.report().translated == 0) {
    output.append(bytes);
    return document.report();
  }

  const std::string encoding = reader.encoding().name();
  const std::string_view mark = std::string_view(bytes).substr(0, reader.mark());
  const bool faithful = io::encode(document.text(), encoding) == bytes.substr(mark.size());
  document.apply_edits();
  // A template's charset has just been set.
  const bool redeclared =
      declared.empty() && mark.empty() && !format.declared(document.text()).empty();
  const auto same = faithful && !redeclared ? io::encode(document.text(), encoding) : std::nullopt;
  if (same) {
    output.append(mark);
  } else if (!redeclared) {
    document.warn(0, fmt::format("{} cannot hold the translation, so it is now UTF-8", encoding));
    format.declare_utf8(document);
    document.apply_edits();
  }
  output.append(same ? *same : document.text());
  return document.report();
}

// Enough lines to batch well, but never a wait for more once there is one to answer.
std::vector<std::string> next_window(io::LineReader& reader, bool raw) {
  std::vector<std::string> lines;
  for (std::size_t bytes = 0; bytes < kWindowBytes && (lines.empty() || reader.ready());) {
    std::optional<std::string> line = reader.next();
    if (!line) break;
    bytes += line->size() + sizeof(std::string);
    lines.push_back(raw ? std::move(*line) : text::on_one_line(*line));
  }
  return lines;
}

}  // namespace

bool is_document(const fs::path& path) { return format_of(path).has_value(); }

FileReport translate_lines(io::LineReader& reader, const Job& job,
                           const std::function<void(const Window&)>& take) {
  FileReport report;
  if (has_other_format(reader.name())) {
    ++report.warnings;
    job.warn(
        fmt::format("{} is translated as lines of text, which may spoil its format; only PO, XLIFF "
                    "and SRT, unpacked, are filled in",
                    reader.name()));
  }
  while (true) {
    const Window window = job.translator.translate(next_window(reader, job.options.raw),
                                                   job.options, report.translated + 1);
    for (const auto& ranked : window) {
      ++report.translated;
      for (const std::string& doubt : ranked.front().doubts) {
        ++report.warnings;
        job.warn(fmt::format("line {}: {}", report.translated, doubt));
      }
    }
    take(window);
    if (window.empty()) return report;
  }
}

FileReport translate_file(const fs::path& input, const fs::path& output, const Job& job) {
  const std::optional<Format> format = format_of(input);
  std::error_code absent;
  if (format && job.options.raw)
    fail("raw is for lines of text, and {} is a document", input.string());
  if (!format && fs::equivalent(input, output, absent))
    fail("the output is the input, which would be lost; give another file");
  AtomicFile file(output);
  const auto write_lines = [&] {
    io::LineReader reader(input, job.encoding);
    return translate_lines(reader, job, [&](const Window& window) {
      std::string text;
      for (const auto& ranked : window) text += ranked.front().text + '\n';
      file.append(text);
    });
  };
  const FileReport report = format ? fill_in(input, *format, job, file) : write_lines();
  file.commit();
  return report;
}

}  // namespace lesto::documents
