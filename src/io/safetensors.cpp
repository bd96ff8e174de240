#include "io/safetensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "io/json.h"

namespace lesto::io {
namespace {

static_assert(std::endian::native == std::endian::little);

using Length = std::array<char, 8>;
constexpr Index kLengthBytes = sizeof(Length);
constexpr Index kLongestHeader = 100'000'000;

// Both throw if the JSON is not what they expect.
std::vector<Index> sizes_in(const nlohmann::json& array) {
  if (!array.is_array()) fail("a list of sizes is missing");
  std::vector<Index> sizes;
  for (const nlohmann::json& size : array) {
    if (!size.is_number_unsigned() || size.get<std::uint64_t>() > INT64_MAX / 2) {
      fail("a size is not a count");
    }
    sizes.push_back(size.get<Index>());
  }
  return sizes;
}

SafetensorsReader::Entry entry_in(const nlohmann::json& json, Index data_start) {
  const std::vector<Index> offsets = sizes_in(json.at("data_offsets"));
  if (offsets.size() != 2 || offsets[0] > offsets[1]) fail("its offsets are not a range");
  return {json.at("dtype").get<std::string>(), sizes_in(json.at("shape")), data_start + offsets[0],
          data_start + offsets[1]};
}

Index f32_bytes(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{sizeof(float)}, checked_product);
}

}  // namespace

SafetensorsReader::SafetensorsReader(const std::filesystem::path& path) : input_(path) {
  const Index file_size = input_.size();
  Length length{};
  input_.read_at(0, length);
  const auto header_size = std::bit_cast<Index>(length);
  if (header_size < 0 || header_size > kLongestHeader) {
    fail("{} is not a safetensors file; copy or download it again", name());
  }
  std::string text(std::min(header_size, file_size), '\0');
  input_.read_at(kLengthBytes, text);

  const JsonObject header(name(), text);
  std::vector<std::pair<Index, Index>> ranges;
  for (const auto& [tensor, json] : header.json().items()) {
    if (tensor == "__metadata__") continue;
    try {
      const Entry& entry = tensors_[tensor] = entry_in(json, kLengthBytes + header_size);
      if (entry.type == "F32" && f32_bytes(entry.shape) != entry.end - entry.begin) {
        fail("its bytes do not fit its shape");
      }
      ranges.emplace_back(entry.begin, entry.end);
    } catch (const std::exception& error) {
      fail("{} is damaged at tensor {}: {}", name(), tensor, error.what());
    }
  }
  std::ranges::sort(ranges);
  Index covered = kLengthBytes + header_size;
  for (const auto& [begin, end] : ranges) {
    if (begin != covered) fail("{} is damaged: its tensors overlap or leave a gap", name());
    covered = end;
  }
  if (covered != file_size) {
    fail("{} has {} bytes, but its header describes {}; copy or download it again", name(),
         file_size, covered);
  }
}

std::vector<float> SafetensorsReader::read(const std::string& tensor) const {
  const Entry& entry = tensors_.at(tensor);
  if (entry.type != "F32") {
    fail("{}: {} is stored as {}, and this release reads only F32", name(), tensor, entry.type);
  }
  const auto bytes = static_cast<std::size_t>(entry.end - entry.begin);
  std::vector<float> values(bytes / sizeof(float));
  input_.read_at(entry.begin, {reinterpret_cast<char*>(values.data()), bytes});
  return values;
}

std::string safetensors_header(const std::vector<std::pair<std::string, Shape>>& tensors) {
  nlohmann::json header{{"__metadata__", {{"format", "pt"}}}};
  Index offset = 0;
  for (const auto& [name, shape] : tensors) {
    const Index end = offset + f32_bytes(shape);
    header[name] = {{"dtype", "F32"}, {"shape", shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  // Spaces, so that the data starts on a cache line.
  text.resize(round_up(kLengthBytes + std::ssize(text), 64) - kLengthBytes, ' ');
  const auto length = std::bit_cast<Length>(Index{std::ssize(text)});
  return std::string(length.begin(), length.end()) + text;
}

}  // namespace lesto::io
