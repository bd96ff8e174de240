#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/input.h"

namespace lesto::io {

// Reads lines of text as UTF-8. The file's encoding is that of its byte order mark, else
// `encoding`, else UTF-8; nothing is guessed. A line ends at LF, less one CR before it. A lone CR
// ends lines only in a file that has no LF.
class LineReader {
 public:
  static constexpr Index kLongestLine = Index{16} << 20;  // in bytes

  explicit LineReader(const std::filesystem::path& path, std::string encoding = {});
  ~LineReader();
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  // Nothing at the end of the file.
  std::optional<std::string> next();
  // Whether next() would return without waiting for a person or another program.
  bool ready();

 private:
  class Decoder;

  bool find_line_end();
  void refill();
  [[noreturn]] void refuse(std::string_view why) const;

  Input input_;
  std::string encoding_;
  std::unique_ptr<Decoder> decoder_;
  std::string bytes_;         // read but not decoded, until there are enough to show a mark
  std::string text_;          // decoded
  std::size_t start_ = 0;     // of the next line
  std::size_t searched_ = 0;  // it does not end before here
  char line_end_ = '\n';
  Index lines_ = 0;
  bool ended_ = false;
};

std::vector<std::string> read_lines(const std::filesystem::path& path,
                                    const std::string& encoding = {});

}  // namespace lesto::io
