#include "io/zip.h"

#include <zip.h>

namespace lesto::io {

ZipReader::ZipReader(const std::filesystem::path& path)
    : name_(path.string()),
      archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard),
      file_(nullptr, zip_fclose) {
  if (!archive_) fail("its zip directory is missing or broken");
}

std::string ZipReader::first_entry() const {
  const char* entry = zip_get_name(archive_.get(), 0, 0);
  return entry != nullptr ? entry : "";
}

bool ZipReader::has(const std::string& entry) const {
  return zip_name_locate(archive_.get(), entry.c_str(), 0) >= 0;
}

Index ZipReader::size(const std::string& entry) const {
  zip_stat_t status;
  if (zip_stat(archive_.get(), entry.c_str(), 0, &status) != 0) fail("it lacks {}", entry);
  return static_cast<Index>(std::min<zip_uint64_t>(status.size, INT64_MAX));
}

std::string_view ZipReader::read(const std::string& entry, Range range) {
  if (entry == entry_ && range.first == last_.first && range.count == last_.count) return buffer_;
  const auto expect = [&](bool holds) {
    if (holds) return;
    entry_.clear();
    fail("{} is damaged at {} ({}); copy or download it again", name_, entry,
         file_ ? zip_file_strerror(file_.get()) : zip_strerror(archive_.get()));
  };
  if (entry != entry_ || range.first != last_.end()) {
    file_.reset(zip_fopen(archive_.get(), entry.c_str(), 0));
    expect(file_ && (range.first == 0 || zip_fseek(file_.get(), range.first, SEEK_SET) == 0));
  }
  buffer_.resize(range.count);
  expect(zip_fread(file_.get(), buffer_.data(), range.count) == range.count);
  char beyond = 0;  // libzip compares checksums when asked for more than there is
  if (range.end() == size(entry)) expect(zip_fread(file_.get(), &beyond, 1) == 0);
  entry_ = entry;
  last_ = range;
  return buffer_;
}

}  // namespace lesto::io
