#pragma once

#include "core/index.h"
#include "cpu/isa.h"
#include "lesto/detail/reducer.h"

// The inner loops of histograms.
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

// Neighbouring bins that have private slots, `1 << spread` each, in which items take turns.
struct Window {
  Range bins;
  int spread = 0;

  // The last few take what falls outside.
  static constexpr Index kSpareSlots = 8;
  Index slots() const { return (bins.count << spread) + kSpareSlots; }
};

// A guess at the bin of x, (x - low) scale, that is sure if further than `margin` from a whole
// number.
struct EvenEdges {
  double low;
  double high;
  double scale;
  double margin;
};

struct BinKernels {
  static constexpr Index kMostItems = 256;  // at a time
  static constexpr std::int64_t kUnsure = -2;

  // Sets bit i of `outside` if item i is not in the window.
  void (*to_slots)(const std::int64_t* bins, Index count, const Window& window,
                   std::uint32_t* slots, std::uint64_t* outside);
  // Of contiguous numbers.
  void (*widen)(const std::byte* indices, detail::Number type, Index count, std::int64_t* bins);
  // Gives -1 outside the edges.
  void (*search)(const std::byte* x, Index count, const detail::Keys& keys, std::int64_t* bins);
  // Gives -1 outside the edges, and returns whether any is kUnsure.
  bool (*guess)(const std::byte* x, detail::Number type, Index count, const EvenEdges& edges,
                std::int64_t* bins);
};

BinKernels bin_kernels(Isa isa);

}  // namespace lesto::cpu
