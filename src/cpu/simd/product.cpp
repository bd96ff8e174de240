// The tiles of the matrix product, in every shape.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

// The word that serves for pairs where the target has none, so that its tiles are not made twice.
constexpr Word kPair = LESTO_NATIVE_BF16 ? Word::bf16_pair : Word::f32;

template <Word kWord>
using Sum = std::conditional_t<kWord == Word::f64, double, float>;

template <Word kWord>
struct MultiplyAdd {
  template <class V>
  static HWY_INLINE V add(V a, V b, V sum) {
#if LESTO_NATIVE_BF16
    if constexpr (kWord == Word::bf16_pair) {
      __m512 result = sum.raw;
      asm("vdpbf16ps %2, %1, %0" : "+v"(result) : "v"(a.raw), "v"(b.raw));
      return {result};
    }
#endif
    return MulAdd(a, b, sum);
  }
};

// Edge tiles are the same code with fewer rows or vectors.
template <Word kWord, int... kShape>
constexpr auto tile_table(std::integer_sequence<int, kShape...> /*shapes*/) {
  return std::array{&multiply_tile<MultiplyAdd<kWord>, kShape / kTileVectors + 1,
                                   kShape % kTileVectors + 1, Sum<kWord>>...};
}

template <Word kWord>
constexpr auto kTiles =
    tile_table<kWord>(std::make_integer_sequence<int, kTileRows * kTileVectors>());

template <Word kWord>
void multiply_tiles(const Product& product) {
  for_tiles<Sum<kWord>>(
      product, [](const auto& tile, Index rows, Index vectors, Upcoming& upcoming) LESTO_INLINE {
        kTiles<kWord>[(rows - 1) * kTileVectors + vectors - 1](tile, upcoming);
      });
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
    for (Floats& sum : sums) sum = MultiplyAdd<kWord>::add(factor, factor, sum);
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
