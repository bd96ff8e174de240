#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/input.h"

// The safetensors format: a little-endian u64 length, that much JSON, then the tensors' bytes.
namespace lesto::io {

using Shape = std::vector<Index>;

class SafetensorsReader {
 public:
  struct Entry {
    std::string type;
    Shape shape;
    Index begin = 0;  // in the file
    Index end = 0;
  };

  // Checks that the header is sound and that its tensors cover the data exactly.
  explicit SafetensorsReader(const std::filesystem::path& path);

  const std::string& name() const { return input_.name(); }
  const std::map<std::string, Entry>& tensors() const { return tensors_; }

  std::vector<float> read(const std::string& tensor) const;

 private:
  Input input_;
  std::map<std::string, Entry> tensors_;
};

// All that comes before the data of f32 tensors stored in this order.
std::string safetensors_header(const std::vector<std::pair<std::string, Shape>>& tensors);

}  // namespace lesto::io
