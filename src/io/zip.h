#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/index.h"

struct zip;
struct zip_file;

namespace lesto::io {

// A zip archive. An entry's checksum is checked if it is read in order to its end.
class ZipReader {
 public:
  explicit ZipReader(const std::filesystem::path& path);

  std::string first_entry() const;
  bool has(const std::string& entry) const;
  Index size(const std::string& entry) const;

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
