#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ops/backend.h"

namespace lesto {

enum class Precision : std::uint8_t { automatic, f32, bf16 };

inline constexpr std::array<std::string_view, 3> kPrecisionNames{"auto", "f32", "bf16"};

Precision precision_named(std::string_view name);

struct DeviceOptions {
  std::string device = "auto";
  int threads = 0;  // 0 is every core that the process may use
  Precision precision = Precision::automatic;
};

// A back end, and the type in which activations are kept and multiplied on it.
struct Device {
  std::unique_ptr<ops::Backend> backend;
  DType narrow = DType::f32;
};

Device open_device(const DeviceOptions& options);

}  // namespace lesto
