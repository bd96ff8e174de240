#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <random>

namespace lesto::test {

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path); }
  ~TemporaryFolder() { std::filesystem::remove_all(path); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("lesto-{}", std::random_device()());
};

}  // namespace lesto::test
