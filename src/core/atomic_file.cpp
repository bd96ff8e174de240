#include "core/atomic_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/fail.h"

namespace lesto {
namespace {

[[noreturn]] void cannot_write(const std::filesystem::path& path, int error) {
  fail("cannot write {}: {}", path.string(), std::strerror(error));
}

}  // namespace

AtomicFile::AtomicFile(const std::filesystem::path& path) : path_(path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const bool exists = fs::exists(path, error);
  if (path == "/dev/stdout" || (exists && !fs::is_regular_file(path, error))) {
    // To open standard output again would be to lose its position.
    device_.reset(path == "/dev/stdout" ? ::fdopen(::dup(STDOUT_FILENO), "w")
                                        : std::fopen(path.c_str(), "we"));
    if (!device_) cannot_write(path, errno);
    return;
  }
  path_ = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) cannot_write(path, error.value());
  if (::access(path_.parent_path().c_str(), W_OK) != 0 ||
      (exists && ::access(path_.c_str(), W_OK) != 0))
    cannot_write(path, errno);
}

void AtomicFile::append(std::string_view bytes) {
  if (device_) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), device_.get()) < bytes.size() ||
        std::fflush(device_.get()) != 0)
      cannot_write(path_, errno);
    return;
  }
  if (!staging_) staging_.emplace(path_.parent_path());
  staging_->append(path_.filename().string(), bytes);
}

void AtomicFile::commit() {
  append("");
  if (!staging_) return;
  std::error_code absent;
  const auto old = std::filesystem::status(path_, absent);
  if (!absent)
    std::filesystem::permissions(staging_->path() / path_.filename(), old.permissions(), absent);
  staging_->commit_files(path_.filename().string());
}

}  // namespace lesto
