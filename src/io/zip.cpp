#include "io/zip.h"

#include <zip.h>

namespace lesto::io {

namespace {

[[noreturn]] void fail_in_zip(std::string_view archive, std::string_view entry, const char* why) {
  fail("{} is damaged at {} ({}); copy or download it again", archive, entry, why);
}

class ZipEntry final : public Source {
 public:
  ZipEntry(zip* archive, const std::string& name, const std::string& entry)
      : name_(name), entry_(entry), file_(zip_fopen(archive, entry.c_str(), 0), zip_fclose) {
    if (!file_) fail("cannot read {} in {}: {}", entry, name, zip_strerror(archive));
  }

  Index read_some(std::span<char> into) override {
    const Index count = zip_fread(file_.get(), into.data(), into.size());
    if (count < 0) fail_in_zip(name_, entry_, zip_file_strerror(file_.get()));
    return count;
  }

 private:
  std::string name_;
  std::string entry_;
  std::unique_ptr<zip_file, int (*)(zip_file*)> file_;
};

}  // namespace

ZipReader::ZipReader(const std::filesystem::path& path, std::string name)
    : name_(std::move(name)),
      archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard),
      file_(nullptr, zip_fclose) {
  if (!archive_)
    fail("{} is damaged: its zip directory is missing or broken; copy or download it again", name_);
}

std::vector<std::string> ZipReader::entries() const {
  std::vector<std::string> names;
  while (const char* entry = zip_get_name(archive_.get(), names.size(), 0))
    names.emplace_back(entry);
  return names;
}

Stream ZipReader::open(const std::string& entry) {
  return {fmt::format("{} in {}", entry, name_),
          std::make_unique<ZipEntry>(archive_.get(), name_, entry)};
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
    fail_in_zip(name_, entry,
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
