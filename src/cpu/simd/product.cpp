// The micro-kernel of the matrix product: a tile of c that stays in registers along k.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

// The word that serves for pairs where the target has none, so that its tiles are not made twice.
constexpr Word kPair = LESTO_NATIVE_BF16 ? Word::bf16_pair : Word::f32;

template <Word kWord>
using Sum = std::conditional_t<kWord == Word::f64, double, float>;

template <Word kWord, class V>
HWY_INLINE V multiply_add(V a, V b, V sum) {
#if LESTO_NATIVE_BF16
  if constexpr (kWord == Word::bf16_pair) {
    __m512 result = sum.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(result) : "v"(a.raw), "v"(b.raw));
    return {result};
  }
#endif
  return MulAdd(a, b, sum);
}

template <class T>
HWY_INLINE Vector<T> broadcast_word(const std::byte* from) {
  T word = 0;
  std::memcpy(&word, from, sizeof word);
  return Set(Tag<T>(), word);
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

// Steps by which b is fetched ahead of its use.
constexpr Index kPanelLead = 8;

template <class T>
struct Tile {
  const std::byte* a;
  Index a_stride;  // in bytes
  const T* b;
  Index b_stride;
  Index b_lead;  // by which b is fetched ahead
  T* c;
  Index c_stride;
  Index steps;
  const T* addend;
  Index addend_stride;
};

template <Word kWord, int kRows, int kVectors, class T = Sum<kWord>>
HWY_NOINLINE void multiply_tile(const Tile<T>& tile, Upcoming& upcoming) {
  constexpr Index kWidth = kLanesOf<T>;
  const auto [a, a_stride, b, b_stride, b_lead, c, c_stride, steps, addend, addend_stride] = tile;
  Vector<T> sums[kRows][kVectors];
#pragma GCC unroll 24
  for (int n = 0; n < kRows * kVectors; ++n) sums[n / kVectors][n % kVectors] = Zero(Tag<T>());

  const auto advance = [&, a = a, a_stride = a_stride, b = b, b_stride = b_stride,
                        b_lead = b_lead](Index step) LESTO_INLINE {
    Vector<T> row[kVectors];
#pragma GCC unroll 4
    for (int j = 0; j < kVectors; ++j) {
      const T* from = b + step * b_stride + j * kWidth;
      row[j] = load(from, Whole());
      if (j * sizeof row[j] % Upcoming::kLine == 0) __builtin_prefetch(from + b_lead);
    }
#pragma GCC unroll 6
    for (int i = 0; i < kRows; ++i) {
      const Vector<T> factor = broadcast_word<T>(a + i * a_stride + step * sizeof(T));
#pragma GCC unroll 4
      for (int j = 0; j < kVectors; ++j) {
        sums[i][j] = multiply_add<kWord>(factor, row[j], sums[i][j]);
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
    if (addend != nullptr) sums[i][j] += load(addend + i * addend_stride + j * kWidth, Whole());
    store(sums[i][j], c + i * c_stride + j * kWidth, Whole());
  }
}

// Edge tiles are the same code with fewer rows or vectors.
template <Word kWord, int... kShape>
constexpr auto tile_table(std::integer_sequence<int, kShape...> /*shapes*/) {
  return std::array{&multiply_tile<kWord, kShape / kTileVectors + 1, kShape % kTileVectors + 1>...};
}

template <Word kWord, class T = Sum<kWord>>
void multiply_tiles(const Product& product) {
  constexpr Index kPanelCols = kTileVectors * kLanesOf<T>;
  static constexpr auto kTiles =
      tile_table<kWord>(std::make_integer_sequence<int, kTileRows * kTileVectors>());
  const auto& [a, b, steps, c, addend, word, ahead] = product;
  Upcoming upcoming(ahead);
  Tile<T> tile{.a_stride = a.stride * size_of(a.type),
               .c_stride = c.stride,
               .steps = steps,
               .addend_stride = addend.stride};
  for (Index row = 0; row < c.rows; row += kTileRows) {
    const Index rows = std::min<Index>(kTileRows, c.rows - row);
    tile.a = at<std::byte>(a, row);
    for (Index col = 0; col < c.cols; col += kPanelCols) {
      const Index vectors = ceil_div(std::min(kPanelCols, c.cols - col), kLanesOf<T>);
      tile.b = reinterpret_cast<const T*>(b.words) + (b.stride ? col : col * b.steps);
      tile.b_stride = b.stride.value_or(std::min(kPanelCols, round_up(b.cols - col, kLanesOf<T>)));
      tile.b_lead = kPanelLead * tile.b_stride;
      tile.c = at<T>(c, row, col);
      tile.addend = at<T>(addend, row, col);
      kTiles[(rows - 1) * kTileVectors + vectors - 1](tile, upcoming);
    }
  }
}

void multiply(const Product& product) {
  static constexpr std::array kByWord{multiply_tiles<Word::f32>, multiply_tiles<kPair>,
                                      multiply_tiles<Word::f64>};
  kByWord[static_cast<int>(product.word)](product);
}

template <Word kWord>
double spin_chains(Index rounds) {
  constexpr int kSums = kTileRows * kTileVectors;
  const volatile float opaque = 0x1p-10F;
  const Floats factor = splat(opaque);
  Floats sums[kSums];
#pragma GCC unroll 24
  for (Floats& sum : sums) sum = splat(opaque);
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (Floats& sum : sums) sum = multiply_add<kWord>(factor, factor, sum);
  }
  Floats total = Zero(kF32);
#pragma GCC unroll 24
  for (const Floats& sum : sums) total = total + sum;
  [[maybe_unused]] const volatile float used = sum_of(total);
  return static_cast<double>(rounds) * kSums * kLanes * (kWord == Word::bf16_pair ? 2 : 1);
}

double spin(Word word, Index rounds) {
  return word == Word::bf16_pair ? spin_chains<kPair>(rounds) : spin_chains<Word::f32>(rounds);
}

constexpr ProductKernels kTable{sizeof(Floats),    kTileRows, kTileVectors,
                                LESTO_NATIVE_BF16, multiply,  spin};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
ProductKernels product_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
