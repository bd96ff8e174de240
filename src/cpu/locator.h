#pragma once

#include <optional>

#include "cpu/simd/kernels.h"

namespace lesto::cpu {

// Calls body(T()) with the C++ type of a number.
template <class Body>
auto with_number(detail::Number type, const Body& body) {
  using enum detail::Number;
  if (type == i32) return body(std::int32_t());
  if (type == u32) return body(std::uint32_t());
  if (type == i64) return body(std::int64_t());
  if (type == u64) return body(std::uint64_t());
  return type == f32 ? body(float()) : body(double());
}

// Finds the bins of a histogram's items. One that has none gets a number outside the bins.
class Locator {
 public:
  static constexpr Index kMostItems = 512;  // at a time

  Locator(const Kernels& kernels, const detail::Keys& keys);

  Index count() const { return keys_.keys.bytes.rows; }
  // In `buffer`, or the keys themselves where they already are that.
  const std::int64_t* bins(Range items, std::int64_t* buffer) const;
  std::string describe(Index item) const;

 private:
  template <class T>
  void between_edges(Range items, std::int64_t* bins) const;

  const BinKernels& kernels_;
  detail::Keys keys_;
  detail::Column column_;
  std::optional<EvenEdges> even_;
};

}  // namespace lesto::cpu
