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

// Goes through the cache lines of some views, a row at a time.
class Upcoming {
 public:
  static constexpr Index kLine = 64;

  explicit Upcoming(std::span<const ConstView> views) : views_(views) {}

  // At most `most` lines from `start` on; none when all have been given.
  HWY_INLINE Index take(Index most, const std::byte*& start) {
    for (; left_ <= 0; ++row_) {
      for (; !views_.empty() && row_ == views_[0].rows; row_ = 0) views_ = views_.subspan(1);
      if (views_.empty()) return 0;
      next_ = at<std::byte>(views_[0], row_);
      left_ = ceil_div(views_[0].cols * size_of(views_[0].type), kLine);
    }
    const Index lines = std::min(most, left_);
    start = std::exchange(next_, next_ + lines * kLine);
    left_ -= lines;
    return lines;
  }

 private:
  std::span<const ConstView> views_;
  Index row_ = 0;
  const std::byte* next_ = nullptr;
  Index left_ = 0;
};

// Words by which a panel is fetched from L2 ahead of its use: eight of the widest steps.
constexpr Index kPanelLead = 512;

struct Tile {
  const std::byte* a;
  Index a_stride;  // in bytes
  const float* b;
  Index b_stride;
  float* c;
  Index c_stride;
  Index steps;
  const float* addend;
  Index addend_stride;
};

template <bool kPairs, int kRows, int kVectors>
HWY_NOINLINE void multiply_tile(const Tile& tile, Upcoming& upcoming) {
  const auto [a, a_stride, b, b_stride, c, c_stride, steps, addend, addend_stride] = tile;
  Floats sums[kRows][kVectors];
#pragma GCC unroll 24
  for (int n = 0; n < kRows * kVectors; ++n) sums[n / kVectors][n % kVectors] = Zero(kF32);

  const auto advance = [&, a = a, a_stride = a_stride, b = b, b_stride = b_stride](Index step)
                           LESTO_INLINE {
                             Floats row[kVectors];
#pragma GCC unroll 4
                             for (int j = 0; j < kVectors; ++j) {
                               row[j] = Load(kF32, b + step * b_stride + j * kLanes);
                               if (j * kLanes % 16 == 0)
                                 __builtin_prefetch(b + step * b_stride + j * kLanes + kPanelLead);
                             }
#pragma GCC unroll 6
                             for (int i = 0; i < kRows; ++i) {
                               const Floats factor = broadcast_word(a + i * a_stride + step * 4);
#pragma GCC unroll 4
                               for (int j = 0; j < kVectors; ++j) {
                                 sums[i][j] = multiply_add<kPairs>(factor, row[j], sums[i][j]);
                               }
                             }
                           };
  // A line a step: fetched in a burst, they would fill the load buffers and stall the sums.
  Index step = 0;
  const std::byte* line = nullptr;
  while (const Index lines = upcoming.take(steps - step, line)) {
    for (const Index end = step + lines; step < end; ++step, line += Upcoming::kLine) {
      __builtin_prefetch(line, 0, 2);
      advance(step);
    }
  }
#pragma GCC unroll 2
  for (; step < steps; ++step) advance(step);

#pragma GCC unroll 24
  for (int n = 0; n < kRows * kVectors; ++n) {
    const int i = n / kVectors;
    const int j = n % kVectors;
    if (addend != nullptr) sums[i][j] += LoadU(kF32, addend + i * addend_stride + j * kLanes);
    StoreU(sums[i][j], kF32, c + i * c_stride + j * kLanes);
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

void multiply(const Product& product) {
  const auto& [a, b, steps, c, addend, pairs, ahead] = product;
  Upcoming upcoming(ahead);
  Tile tile{.a_stride = a.stride * size_of(a.type),
            .c_stride = c.stride,
            .steps = steps,
            .addend_stride = addend.stride};
  for (Index row = 0; row < c.rows; row += kTileRows) {
    const Index rows = std::min<Index>(kTileRows, c.rows - row);
    tile.a = at<std::byte>(a, row);
    for (Index col = 0; col < c.cols; col += kPanelCols) {
      const Index vectors = ceil_div(std::min(kPanelCols, c.cols - col), kLanes);
      tile.b = b.words + col * b.steps;
      tile.b_stride = std::min(kPanelCols, round_up(b.cols - col, kLanes));
      tile.c = at<float>(c, row, col);
      tile.addend = at<float>(addend, row, col);
      kTiles[pairs ? 1 : 0][(rows - 1) * kTileVectors + vectors - 1](tile, upcoming);
    }
  }
}

template <bool kPairs>
double spin_chains(Index rounds) {
  constexpr int kSums = kTileRows * kTileVectors;
  const volatile float opaque = 0x1p-10F;
  const Floats factor = splat(opaque);
  Floats sums[kSums];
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
  return static_cast<double>(rounds) * kSums * kLanes * (kPairs ? 2 : 1);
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
