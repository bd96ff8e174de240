#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "core/atomic_folder.h"

namespace lesto {

// A user's file, replaced whole or not at all. It keeps its permissions, and a link to it stays a
// link. A pipe or a device, which cannot be replaced, is simply written to.
class AtomicFile {
 public:
  // Throws now if it will not be possible.
  explicit AtomicFile(const std::filesystem::path& path);

  void append(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::optional<AtomicFolder> staging_;  // from the first bytes on, so that Ctrl-C leaves nothing
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> device_{nullptr, std::fclose};
};

}  // namespace lesto
