#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/stream.h"

struct zip;
struct zip_file;

namespace lesto::io {

// A zip archive. An entry's checksum is checked if it is read in order to its end.
class ZipReader {
 public:
  // `name` is for errors.
  ZipReader(const std::filesystem::path& path, std::string name);

  std::vector<std::string> entries() const;
  bool has(const std::string& entry) const;
  Index size(const std::string& entry) const;

  // It must not outlive the archive.
  Stream open(const std::string& entry);
  // The result lasts until the next call.
  std::string_view read(const std::string& entry, Range range);

 private:
  std::string name_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::unique_ptr<zip_file, int (*)(zip_file*)> file_;
  std::string entry_;  // that is open
  Range last_;         // what the buffer holds of it
  std::string buffer_;
};

}  // namespace lesto::io
