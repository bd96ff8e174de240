// Copies the factors of a product into the words that the micro-kernel reads.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/pack.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/product.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

// A factor seen as lines (rows of a, columns of b) that run along k. Reads past it give zeros.
template <class T, bool kPairs>
struct Factor {
  using Lane = std::conditional_t<std::is_same_v<T, double>, double, float>;
  static constexpr Index kSide = kLanesOf<Lane>;
  static constexpr Index kPerWord = kPairs ? 2 : 1;

  const T* data;
  Index stride;
  Index lines;
  Index depth;

  Index steps() const { return ceil_div(depth, kPerWord); }

  // One step of a vector of lines, from memory that is [k][line]. kInside promises that all is
  // there.
  template <bool kInside>
  HWY_INLINE Vector<Lane> across(Index line, Index step) const {
    const auto values = [&](Index k) LESTO_INLINE {
      if constexpr (kInside) return load(data + k * stride + line, Whole());
      if (k >= depth) return Zero(Tag<Lane>());
      return load(data + k * stride + line, std::min(kSide, lines - line));
    };
    if constexpr (!kPairs) {
      return values(step);
    } else {
      const Words even = hn::ShiftRight<16>(as_bf16(values(2 * step)));
      return BitCast(kF32, Or(even, as_bf16(values(2 * step + 1))));
    }
  }

  // A vector of steps of one line, from memory that is [line][k].
  template <bool kInside>
  HWY_INLINE Vector<Lane> along(Index line, Index step) const {
    if (!kInside && line >= lines) return Zero(Tag<Lane>());
    const auto values = [&](Index k, auto read) LESTO_INLINE {
      if constexpr (kInside) return read(data + line * stride + k, Whole());
      return read(data + line * stride + std::min(k, depth),
                  std::clamp<Index>(depth - k, 0, kSide));
    };
    if constexpr (!kPairs) {
      return values(step, [](const T* from, auto lanes) LESTO_INLINE { return load(from, lanes); });
    } else {
      const auto halves = [](const T* from, auto lanes) LESTO_INLINE {
        if constexpr (std::is_same_v<T, float>) return round_to_bf16(load(from, lanes));
        return load_lanes(kU16, reinterpret_cast<const std::uint16_t*>(from), lanes);
      };
      return BitCast(kF32, Combine(hn::ScalableTag<std::uint16_t>(),
                                   values(2 * step + kLanes, halves), values(2 * step, halves)));
    }
  }

  // Rounded to bf16, in the high half of each word.
  static HWY_INLINE Words as_bf16(Floats x) {
    if constexpr (std::is_same_v<T, BF16>) return BitCast(kU32, x);
    return hn::ShiftLeft<16>(PromoteTo(kU32, round_to_bf16(x)));
  }
};

// Copies the square of words at (line, step), as `count` vectors `stride` apart. kReadAlong and
// kWriteAlong say whether a vector holds steps of one line or one step of many lines.
template <bool kReadAlong, bool kWriteAlong, bool kInside, class F, class Lane>
HWY_INLINE void copy_square(const F& factor, Index line, Index step, Lane* to, Index stride,
                            Index count) {
  Vector<Lane> square[F::kSide];
#pragma GCC unroll 16
  for (Index i = 0; i < F::kSide; ++i) {
    square[i] = kReadAlong ? factor.template along<kInside>(line + i, step)
                           : factor.template across<kInside>(line, step + i);
  }
  if (kReadAlong != kWriteAlong) transpose(square);
#pragma GCC unroll 16
  for (Index i = 0; i < F::kSide; ++i) {
    if (kInside || i < count) store(square[i], to + i * stride, Whole());
  }
}

// Left-hand factors become rows `stride` apart; right-hand ones, panels.
template <bool kReadAlong, bool kLeft, class F>
void copy_factor(const F factor, std::byte* out, Index stride) {
  constexpr Index kSide = F::kSide;
  constexpr Index kPanelCols = kTileVectors * kSide;
  const Index steps = factor.steps();
  const Index outer = kReadAlong ? factor.lines : steps;  // the inner loop follows the source
  const Index inner = kReadAlong ? steps : factor.lines;
  for (Index i = 0; i < outer; i += kSide) {
    for (Index j = 0; j < inner; j += kSide) {
      const Index line = kReadAlong ? i : j;
      const Index step = kReadAlong ? j : i;
      const Index panel = line & -kPanelCols;
      const Index pitch =
          kLeft ? stride : std::min(kPanelCols, round_up(factor.lines - panel, kSide));
      auto* to = reinterpret_cast<typename F::Lane*>(out) +
                 (kLeft ? line * pitch + step : panel * steps + step * pitch + line - panel);
      if (line + kSide <= factor.lines && (step + kSide) * F::kPerWord <= factor.depth) {
        copy_square<kReadAlong, kLeft, true>(factor, line, step, to, pitch, kSide);
      } else {
        const Index count = kLeft ? factor.lines - line : steps - step;
        copy_square<kReadAlong, kLeft, false>(factor, line, step, to, pitch, count);
      }
    }
  }
}

template <bool kLeft, class T, bool kPairs>
void pack_as(const ops::Operand& operand, std::byte* out, Index stride) {
  const Factor<T, kPairs> factor{at<T>(operand.view), operand.view.stride,
                                 kLeft ? operand.rows() : operand.cols(),
                                 kLeft ? operand.cols() : operand.rows()};
  const bool read_along = kLeft != operand.transposed;
  read_along ? copy_factor<true, kLeft>(factor, out, stride)
             : copy_factor<false, kLeft>(factor, out, stride);
}

template <bool kLeft>
void pack(const ops::Operand& operand, Word word, std::byte* out, Index stride) {
  if (word == Word::f64) return pack_as<kLeft, double, false>(operand, out, stride);
  with_type(operand.view.type, [&]<class T>(T) HWY_ATTR {
    word == Word::bf16_pair ? pack_as<kLeft, T, LESTO_NATIVE_BF16>(operand, out, stride)
                            : pack_as<kLeft, T, false>(operand, out, stride);
  });
}

void pack_left(const ops::Operand& a, Word word, View out) {
  pack<true>(a, word, at<std::byte>(out), out.stride);
}

void pack_right(const ops::Operand& b, Word word, std::byte* panels) {
  pack<false>(b, word, panels, 0);
}

constexpr PackKernels kTable{pack_left, pack_right};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
PackKernels pack_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
