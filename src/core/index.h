#pragma once

#include <cstdint>

#include "core/fail.h"

namespace lesto {

// Every size and offset is signed and 64-bit.
using Index = std::int64_t;

struct Range {
  Index first = 0;
  Index count = 0;

  Index end() const { return first + count; }
};

constexpr Index ceil_div(Index n, Index by) { return (n + by - 1) / by; }
constexpr Index round_up(Index n, Index multiple) { return ceil_div(n, multiple) * multiple; }

inline Index checked_product(Index a, Index b) {
  Index product = 0;
  if (a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product)) {
    fail("{} x {} is not a size that can be stored", a, b);
  }
  return product;
}

}  // namespace lesto
