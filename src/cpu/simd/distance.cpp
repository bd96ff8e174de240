// The product's tiles with other terms. They take real differences: expanding the square would lose
// every digit of two close rows far from the origin.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/distance.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/math-inl.h"
#include "cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

struct Squared {
  template <class V>
  static HWY_INLINE V add(V x, V y, V sum) {
    const V difference = y - x;
    return MulAdd(difference, difference, sum);
  }
};

struct Absolute {
  template <class V>
  static HWY_INLINE V add(V x, V y, V sum) {
    return sum + Abs(y - x);
  }
};

struct Chi2 {
  template <class V>
  static HWY_INLINE V add(V x, V y, V sum) {
    const V least = like(x, std::numeric_limits<hn::TFromV<V>>::denorm_min());
    return MulAdd(y - x, (y - x) / Max(x + y, least), sum);
  }
};

// The logarithm of a p-norm. Terms are taken relative to the largest, so none overflows; the
// addend, which is the logarithm for the blocks before, is one more of them.
template <int kVectors, class T>
HWY_NOINLINE void power_tile(const Tile<T>& tile, double p) {
  using V = Vector<T>;
  const Tag<T> tag;
  const V zero = Zero(tag);
  const V power = like(zero, std::clamp(p, 1e-30, 1e30));
  const auto difference = [&](Index step, int j) LESTO_INLINE {
    const V y = load(tile.b + step * tile.b_stride + j * kLanesOf<T>, Whole());
    return Abs(y - broadcast_word<T>(tile.a + step * sizeof(T)));
  };
  V largest[kVectors];
  V sums[kVectors];
  const auto term = [&](V logarithm, int j) LESTO_INLINE {
    return hn::Exp(tag, power * Min(logarithm - largest[j], zero));
  };
  for (int j = 0; j < kVectors; ++j) {
    V most = zero;
    for (Index step = 0; step < tile.steps; ++step) most = Max(most, difference(step, j));
    const V before = tile.addend != nullptr ? load(tile.addend + j * kLanesOf<T>, Whole())
                                            : like(zero, -kInfinity);
    largest[j] = Max(log_of(most), before);
    sums[j] = term(before, j);
  }
  for (Index step = 0; step < tile.steps; ++step) {
#pragma GCC unroll 4
    for (int j = 0; j < kVectors; ++j) {
      const V d = difference(step, j);
      sums[j] += IfThenElseZero(d > zero, term(hn::Log(tag, d), j));
    }
  }
  for (int j = 0; j < kVectors; ++j) {
    const V logarithm = largest[j] + hn::Log(tag, sums[j]) / power;
    store(IfThenElse(IsInf(largest[j]), largest[j], logarithm), tile.c + j * kLanesOf<T>, Whole());
  }
}

template <int kValue>
using Constant = std::integral_constant<int, kValue>;

// Calls run(tile, rows, vectors, upcoming) with the last two as constants. A tile at an edge goes a
// row or a vector at a time, which spares compiling every shape.
template <class T, int kMostRows, class Run>
HWY_INLINE void for_few_shapes(const Product& product, const Run& run) {
  for_tiles<T>(product, [&](const Tile<T>& tile, Index rows, Index vectors,
                            Upcoming& upcoming) LESTO_INLINE {
    const auto across = [&](Index i, auto height) LESTO_INLINE {
      for (Index j = 0; j < vectors; j += vectors == kTileVectors ? kTileVectors : 1) {
        Tile<T> part = tile;
        part.a += i * tile.a_stride;
        part.b += j * kLanesOf<T>;
        part.c += i * tile.c_stride + j * kLanesOf<T>;
        if (tile.addend != nullptr) part.addend += i * tile.addend_stride + j * kLanesOf<T>;
        vectors == kTileVectors ? run(part, height, Constant<kTileVectors>(), upcoming)
                                : run(part, height, Constant<1>(), upcoming);
      }
    };
    if (rows == kMostRows) return across(0, Constant<kMostRows>());
    for (Index i = 0; i < rows; ++i) across(i, Constant<1>());
  });
}

template <class T, class Step, int kMostRows>
void sum_terms(const Product& product) {
  for_few_shapes<T, kMostRows>(
      product, [](const Tile<T>& tile, auto rows, auto vectors, Upcoming& upcoming)
                   LESTO_INLINE { multiply_tile<Step, rows(), vectors()>(tile, upcoming); });
}

template <class T>
void multiply_as(const Product& product) {
  if (product.term.kind == Term::Kind::squared) return sum_terms<T, Squared, kTileRows>(product);
  if (product.term.kind == Term::Kind::absolute) return sum_terms<T, Absolute, kTileRows>(product);
  // These two spend so long on a term that a taller tile would gain nothing.
  if (product.term.kind == Term::Kind::chi2) return sum_terms<T, Chi2, 1>(product);
  for_few_shapes<T, 1>(product, [&](const Tile<T>& tile, auto, auto vectors, Upcoming&)
                                    LESTO_INLINE { power_tile<vectors()>(tile, product.term.p); });
}

void multiply(const Product& product) {
  product.word == Word::f64 ? multiply_as<double>(product) : multiply_as<float>(product);
}

constexpr DistanceKernels kTable{multiply};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
DistanceKernels distance_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
