#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace lesto {

// Saves a folder whole or not at all: files go to a hidden sibling, which commit() syncs and
// renames into place. It never replaces a folder that holds anything.
class AtomicFolder {
 public:
  // Asked before each system call; a result other than 0 stands in for its errno. For tests.
  using Fault = std::function<int()>;

  explicit AtomicFolder(const std::filesystem::path& destination, Fault fault = {});
  ~AtomicFolder();
  AtomicFolder(const AtomicFolder&) = delete;
  AtomicFolder& operator=(const AtomicFolder&) = delete;

  // Throws now what saving to `destination` would throw later, as far as that can be foreseen.
  static void probe(const std::filesystem::path& destination);

  // Adds `bytes` to the end of file `name`.
  void append(std::string_view name, std::string_view bytes);

  void commit();

 private:
  class Descriptor;

  template <class Call>
  auto attempt(const Call& call) const;
  void sync(const std::filesystem::path& path) const;

  std::filesystem::path destination_;
  std::filesystem::path staging_;  // empty once the files are to be kept
  Fault fault_;
};

}  // namespace lesto
