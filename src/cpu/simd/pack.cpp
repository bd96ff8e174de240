// Copies the factors of a product into the words that the micro-kernel reads.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/pack.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

// A factor seen as lines (rows of a, columns of b) that run along k. Reads past it give zeros.
template <class T, bool kPairs>
struct Factor {
  static constexpr Index kPerWord = kPairs ? 2 : 1;

  const T* data;
  Index stride;
  Index lines;
  Index depth;

  Index steps() const { return ceil_div(depth, kPerWord); }

  // One step of a vector of lines, from memory that is [k][line]. kInside promises that all is
  // there.
  template <bool kInside>
  HWY_INLINE Floats across(Index line, Index step) const {
    const auto values = [&](Index k) LESTO_INLINE {
      if constexpr (kInside) return load(data + k * stride + line, Whole());
      if (k >= depth) return Zero(kF32);
      return load(data + k * stride + line, std::min(kLanes, lines - line));
    };
    if constexpr (!kPairs) return values(step);
    const Words even = hn::ShiftRight<16>(as_bf16(values(2 * step)));
    return BitCast(kF32, Or(even, as_bf16(values(2 * step + 1))));
  }

  // A vector of steps of one line, from memory that is [line][k].
  template <bool kInside>
  HWY_INLINE Floats along(Index line, Index step) const {
    if (!kInside && line >= lines) return Zero(kF32);
    const auto values = [&](Index k, auto read) LESTO_INLINE {
      if constexpr (kInside) return read(data + line * stride + k, Whole());
      return read(data + line * stride + std::min(k, depth),
                  std::clamp<Index>(depth - k, 0, kLanes));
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

using Square = Floats[kLanes];

// Each round moves the lowest bit of the lane number to the top of the vector number, and back.
HWY_INLINE void transpose(Square& square) {
#pragma GCC unroll 4
  for (Index round = 1; round < kLanes; round *= 2) {
    Square next;
#pragma GCC unroll 8
    for (Index i = 0; i < kLanes / 2; ++i) {
      next[i] = ConcatEven(kF32, square[2 * i + 1], square[2 * i]);
      next[i + kLanes / 2] = ConcatOdd(kF32, square[2 * i + 1], square[2 * i]);
    }
#pragma GCC unroll 16
    for (Index i = 0; i < kLanes; ++i) square[i] = next[i];
  }
}

// Copies the kLanes x kLanes words at (line, step), as `count` vectors `stride` apart. kReadAlong
// and kWriteAlong say whether a vector holds steps of one line or one step of many lines.
template <bool kReadAlong, bool kWriteAlong, bool kInside, class F>
HWY_INLINE void copy_square(const F& factor, Index line, Index step, float* to, Index stride,
                            Index count) {
  Square square;
#pragma GCC unroll 16
  for (Index i = 0; i < kLanes; ++i) {
    square[i] = kReadAlong ? factor.template along<kInside>(line + i, step)
                           : factor.template across<kInside>(line, step + i);
  }
  if (kReadAlong != kWriteAlong) transpose(square);
#pragma GCC unroll 16
  for (Index i = 0; i < kLanes; ++i) {
    if (kInside || i < count) StoreU(square[i], kF32, to + i * stride);
  }
}

// Left-hand factors become rows `stride` apart; right-hand ones, panels `stride` wide.
template <bool kReadAlong, bool kLeft, class F>
void copy_factor(const F factor, float* out, Index stride) {
  const Index steps = factor.steps();
  const Index outer = kReadAlong ? factor.lines : steps;  // the inner loop follows the source
  const Index inner = kReadAlong ? steps : factor.lines;
  for (Index i = 0; i < outer; i += kLanes) {
    for (Index j = 0; j < inner; j += kLanes) {
      const Index line = kReadAlong ? i : j;
      const Index step = kReadAlong ? j : i;
      const Index panel = line & -stride;
      const Index pitch = kLeft ? stride : std::min(stride, round_up(factor.lines - panel, kLanes));
      float* to = out + (kLeft ? line * pitch + step : panel * steps + step * pitch + line - panel);
      if (line + kLanes <= factor.lines && (step + kLanes) * F::kPerWord <= factor.depth) {
        copy_square<kReadAlong, kLeft, true>(factor, line, step, to, pitch, kLanes);
      } else {
        const Index count = kLeft ? factor.lines - line : steps - step;
        copy_square<kReadAlong, kLeft, false>(factor, line, step, to, pitch, count);
      }
    }
  }
}

template <bool kLeft, bool kPairs>
void pack(const ops::Operand& operand, float* out, Index stride) {
  with_type(operand.view.type, [&]<class T>(T) HWY_ATTR {
    const Factor<T, kPairs> factor{at<T>(operand.view), operand.view.stride,
                                   kLeft ? operand.rows() : operand.cols(),
                                   kLeft ? operand.cols() : operand.rows()};
    const bool read_along = kLeft != operand.transposed;
    read_along ? copy_factor<true, kLeft>(factor, out, stride)
               : copy_factor<false, kLeft>(factor, out, stride);
  });
}

void pack_left(const ops::Operand& a, bool pairs, View out) {
  (pairs ? pack<true, LESTO_NATIVE_BF16> : pack<true, false>)(a, at<float>(out), out.stride);
}

void pack_right(const ops::Operand& b, bool pairs, float* panels) {
  (pairs ? pack<false, LESTO_NATIVE_BF16> : pack<false, false>)(b, panels, kPanelCols);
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
