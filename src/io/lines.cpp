#include "io/lines.h"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>

namespace lesto::io {

// ICU's conversion to UTF-8, a piece at a time, stopping at the first byte that it cannot read.
class LineReader::Decoder {
 public:
  explicit Decoder(const std::string& encoding) : name(encoding) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
    if (U_FAILURE(status) != 0) {
      fail("'{}' is not an encoding; try a name such as windows-1252 or UTF-16LE", encoding);
    }
  }

  bool append(std::string_view bytes, bool last, std::string& text) {
    const char* source = bytes.data();
    std::array<char, 16384> piece;
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      char* target = piece.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, piece.data() + piece.size(),
                     &source, bytes.data() + bytes.size(), pivot_.data(), &pivot_read_,
                     &pivot_written_, pivot_.data() + pivot_.size(), 0, static_cast<UBool>(last),
                     &status);
      text.append(piece.data(), target);
    }
    return U_SUCCESS(status) != 0;
  }

  const std::string name;

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
};

LineReader::LineReader(const std::filesystem::path& path, std::string encoding)
    : input_(path), encoding_(encoding.empty() ? "UTF-8" : std::move(encoding)) {}

LineReader::~LineReader() = default;

// For a fault at the end of text_.
void LineReader::refuse(std::string_view why) const {
  const Index line = lines_ + 1 + std::ranges::count(text_.substr(start_), '\n');
  fail("{}, line {}: {}", input_.name(), line, why);
}

void LineReader::refill() {
  text_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  std::array<char, 65536> chunk;
  const Index count = input_.read_some(chunk);
  bytes_.append(chunk.data(), count);
  ended_ = count == 0;

  if (!decoder_) {
    constexpr std::size_t kLongestMark = 4;
    if (bytes_.size() < kLongestMark && !ended_ && !bytes_.ends_with('\n')) return;
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t mark = 0;
    const char* marked = ucnv_detectUnicodeSignature(
        bytes_.data(), static_cast<std::int32_t>(bytes_.size()), &mark, &status);
    // ICU also knows marks that ordinary text can start with, such as UTF-7's "+/v8".
    if (marked != nullptr && (marked == std::string_view("UTF-7") || marked[0] != 'U')) {
      marked = nullptr;
    }
    decoder_ = std::make_unique<Decoder>(marked != nullptr ? marked : encoding_);
    if (marked != nullptr) bytes_.erase(0, mark);
  }

  const std::size_t old_size = text_.size();
  const bool decoded = decoder_->append(bytes_, ended_, text_);
  bytes_.clear();
  const std::size_t nul = text_.find('\0', old_size);  // as in UTF-16 without its mark
  if (!decoded || nul != std::string::npos) {
    text_.resize(std::min(nul, text_.size()));
    refuse(fmt::format("this is not {} text{}; name its encoding with --encoding", decoder_->name,
                       nul == std::string::npos ? "" : " (it holds a NUL)"));
  }
  if (ended_ && lines_ == 0 && text_.find('\n') == std::string::npos) {
    line_end_ = '\r';
    searched_ = 0;
  }
}

bool LineReader::find_line_end() {
  searched_ = std::min(text_.find(line_end_, searched_), text_.size());
  // Until the first LF, each CR may yet turn out to end a line.
  std::size_t from = start_;
  if (lines_ == 0 && searched_ > kLongestLine) from = text_.rfind('\r', searched_) + 1;
  if (searched_ - std::min(from, searched_) > kLongestLine) {
    text_.resize(searched_);
    refuse(fmt::format("the line is longer than {} MiB", kLongestLine >> 20));
  }
  return searched_ < text_.size() || ended_;
}

bool LineReader::ready() {
  while (!find_line_end()) {
    if (!input_.ready()) return false;
    refill();
  }
  return true;
}

std::optional<std::string> LineReader::next() {
  while (!find_line_end()) refill();
  if (start_ == text_.size()) return std::nullopt;
  std::string line = text_.substr(start_, searched_ - start_);
  if (line.ends_with('\r')) line.pop_back();
  start_ = searched_ = std::min(searched_ + 1, text_.size());
  ++lines_;
  return line;
}

std::vector<std::string> read_lines(const std::filesystem::path& path,
                                    const std::string& encoding) {
  LineReader reader(path, encoding);
  std::vector<std::string> lines;
  while (auto line = reader.next()) lines.push_back(std::move(*line));
  return lines;
}

}  // namespace lesto::io
