#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/index.h"

namespace lesto::io {

// A file, pipe or terminal, read once from start to end. "-" is standard input.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const std::string& name() const { return name_; }

  // Reads what has arrived, waiting for at least one byte. Zero means the end.
  Index read_some(std::span<char> into);
  // Whether read_some would return without waiting.
  bool ready() const;

  // For regular files.
  Index size() const;
  void read_at(Index offset, std::span<char> into) const;
  int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string name_;
  int descriptor_;
};

// Refuses a file of more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, Index limit);

}  // namespace lesto::io
