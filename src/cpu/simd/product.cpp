// The micro-kernel of the matrix product: a tile of c that stays in registers along k.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

template <bool kPairs>
HWY_INLINE Floats multiply_add(Floats a, Floats b, Floats sum) {
#if LESTO_NATIVE_BF16
  if constexpr (kPairs) {
    __m512 result = sum.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(result) : "v"(a.raw), "v"(b.raw));
    return {result};
  }
#endif
  return MulAdd(a, b, sum);
}

HWY_INLINE Floats broadcast_word(const std::byte* from) {
  float word = 0;
  std::memcpy(&word, from, sizeof word);
  return Set(kF32, word);
}

struct Tile {
  const std::byte* a;
  Index a_stride;  // in bytes
  const float* b;
  Index b_stride;
  float* c;
  Index c_stride;
  Index steps;
  bool add;
};

template <bool kPairs, int kRows, int kVectors>
HWY_NOINLINE void multiply_tile(const Tile& tile) {
  const auto [a, a_stride, b, b_stride, c, c_stride, steps, add] = tile;
  Floats sums[kRows][kVectors];
#pragma GCC unroll 24
  for (int n = 0; n < kRows * kVectors; ++n) sums[n / kVectors][n % kVectors] = Zero(kF32);

  for (Index step = 0; step < steps; ++step) {
    Floats row[kVectors];
#pragma GCC unroll 4
    for (int j = 0; j < kVectors; ++j) row[j] = Load(kF32, b + step * b_stride + j * kLanes);
#pragma GCC unroll 6
    for (int i = 0; i < kRows; ++i) {
      const Floats factor = broadcast_word(a + i * a_stride + step * 4);
#pragma GCC unroll 4
      for (int j = 0; j < kVectors; ++j) {
        sums[i][j] = multiply_add<kPairs>(factor, row[j], sums[i][j]);
      }
    }
  }

#pragma GCC unroll 24
  for (int n = 0; n < kRows * kVectors; ++n) {
    float* to = c + n / kVectors * c_stride + n % kVectors * kLanes;
    const Floats sum = sums[n / kVectors][n % kVectors];
    StoreU(add ? LoadU(kF32, to) + sum : sum, kF32, to);
  }
}

// Edge tiles are the same code with fewer rows or vectors.
template <bool kPairs, int... kShape>
constexpr auto tile_table(std::integer_sequence<int, kShape...> /*shapes*/) {
  return std::array{
      &multiply_tile<kPairs, kShape / kTileVectors + 1, kShape % kTileVectors + 1>...};
}

constexpr std::make_integer_sequence<int, kTileRows * kTileVectors> kShapes;
constexpr std::array kTiles{tile_table<false>(kShapes), tile_table<LESTO_NATIVE_BF16>(kShapes)};

// Rows `first`, `first + every` and so on.
HWY_INLINE void prefetch(const ConstView& view, Index first, Index every) {
  constexpr Index kLine = 64;
  const Index bytes = view.cols * size_of(view.type);
  for (Index row = first; row < view.rows; row += every) {
    const std::byte* start = at<std::byte>(view, row);
    for (Index offset = 0; offset < bytes; offset += kLine)
      __builtin_prefetch(start + offset, 0, 2);
  }
}

void multiply(const Product& product) {
  const auto& [a, b, steps, c, add, pairs, upcoming] = product;
  Tile tile{
      .a_stride = a.stride * size_of(a.type), .c_stride = c.stride, .steps = steps, .add = add};
  const Index panels = ceil_div(c.cols, kPanelCols);
  for (Index row = 0; row < c.rows; row += kTileRows) {
    const Index rows = std::min<Index>(kTileRows, c.rows - row);
    tile.a = at<std::byte>(a, row);
    for (Index col = 0; col < c.cols; col += kPanelCols) {
      const Index vectors = ceil_div(std::min(kPanelCols, c.cols - col), kLanes);
      for (const ConstView& view : upcoming) prefetch(view, col / kPanelCols, panels);
      tile.b = b.words + col * b.steps;
      tile.b_stride = std::min(kPanelCols, round_up(b.cols - col, kLanes));
      tile.c = at<float>(c, row, col);
      kTiles[pairs ? 1 : 0][(rows - 1) * kTileVectors + vectors - 1](tile);
    }
  }
}

template <bool kPairs>
double spin_chains(Index rounds) {
  constexpr int kChains = kTileRows * kTileVectors;
  const volatile float opaque = 0x1p-10F;
  const Floats factor = splat(opaque);
  Floats sums[kChains];
#pragma GCC unroll 24
  for (Floats& sum : sums) sum = splat(opaque);
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (Floats& sum : sums) sum = multiply_add<kPairs>(factor, factor, sum);
  }
  Floats total = Zero(kF32);
#pragma GCC unroll 24
  for (const Floats& sum : sums) total = total + sum;
  [[maybe_unused]] const volatile float used = sum_of(total);
  return static_cast<double>(rounds) * kChains * kLanes * (kPairs ? 2 : 1);
}

double spin(bool pairs, Index rounds) {
  return pairs ? spin_chains<LESTO_NATIVE_BF16>(rounds) : spin_chains<false>(rounds);
}

constexpr ProductKernels kTable{kLanes, kTileRows, kPanelCols, LESTO_NATIVE_BF16, multiply, spin};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
ProductKernels product_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
