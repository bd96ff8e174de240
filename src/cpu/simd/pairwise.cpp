// From the sums of pairs of rows to a kernel's values, and what is done with a strip of those.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/pairwise.cpp"
#include <hwy/foreach_target.h>

#include <numbers>

#include "cpu/simd/math-inl.h"
#include "cpu/simd/pairwise.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

template <class V>
HWY_INLINE V raise(V base, double degree) {
  if (degree != std::floor(degree) || degree > 0x1p60) {
    const V power = exp_of(like(base, degree) * log_of(Abs(base)));
    return IfThenElse(base >= like(base, 0), power, like(base, NAN));
  }
  V power = like(base, 1);
  for (auto bits = static_cast<std::uint64_t>(degree); bits != 0; bits /= 2, base *= base) {
    if (bits % 2 != 0) power *= base;
  }
  return power;
}

template <class T>
void apply(const KernelFunction& function, const View& sums) {
  using V = Vector<T>;
  const auto each = [&](const auto& value_of) LESTO_INLINE {
    for (Index i = 0; i < sums.rows; ++i) {
      T* row = at<T>(sums, i);
      for (Index j = 0, cols = sums.cols; j < cols; j += kLanesOf<T>)
        store(value_of(load(row + j, Whole())), row + j, Whole());
    }
  };
  // Clamped, so that a huge factor times a sum of 0 is 0.
  const auto constant = [](double x) LESTO_INLINE {
    constexpr double kMost = std::numeric_limits<T>::max();
    return Set(Tag<T>(), static_cast<T>(std::clamp(x, -kMost, kMost)));
  };
  const KernelOptions& options = function.options;
  const V zero = constant(0);
  const V one = constant(1);
  const V gamma = constant(*options.gamma);
  const V coef0 = constant(options.coef0);
  const V per_theta = constant(1 / options.theta);
  const bool rooted = function.rooted;
  const auto root = [&](V sum) LESTO_INLINE { return rooted ? sum : Sqrt(sum); };
  // Past this every Matern kernel is 0, and its polynomial is still finite.
  const auto matern_r = [&](V sum, double factor) LESTO_INLINE {
    return Min(root(sum) * per_theta * constant(factor), constant(1e4));
  };
  const Term::Kind term = function.term.kind;
  const auto norm = [&](V sum) LESTO_INLINE {
    return term == Term::Kind::squared ? root(sum) : term == Term::Kind::power ? exp_of(sum) : sum;
  };
  switch (options.kernel) {
    case Kernel::linear:
      return;
    case Kernel::poly:
      return each([&](V sum)
                      LESTO_INLINE { return raise(MulAdd(gamma, sum, coef0), options.degree); });
    case Kernel::rbf:
    case Kernel::laplacian:
    case Kernel::chi2:
      return each([&](V sum) LESTO_INLINE {
        const V finite = Min(sum, constant(INFINITY));
        return decay(Neg(rooted ? gamma * finite * finite : gamma * finite));
      });
    case Kernel::sigmoid:
      return each([&](V sum) LESTO_INLINE { return tanh_of(MulAdd(gamma, sum, coef0)); });
    case Kernel::cosine:
      return each([&](V sum) LESTO_INLINE { return Min(Max(sum, Neg(one)), one); });
    case Kernel::additive_chi2:
      return each([&](V sum) LESTO_INLINE { return zero - sum; });
    case Kernel::matern12:
      return each([&](V sum) LESTO_INLINE { return decay(Neg(matern_r(sum, 1))); });
    case Kernel::matern32:
      return each([&](V sum) LESTO_INLINE {
        const V r = matern_r(sum, std::numbers::sqrt3);
        return Min((one + r) * decay(Neg(r)), one);
      });
    case Kernel::matern52:
      return each([&](V sum) LESTO_INLINE {
        const V r = matern_r(sum, 2.23606797749979);
        return Min(MulAdd(r, MulAdd(r, constant(1.0 / 3), one), one) * decay(Neg(r)), one);
      });
    case Kernel::cauchy:
      return each([&](V sum) LESTO_INLINE { return one / MulAdd(root(sum), per_theta, one); });
    case Kernel::wave:
      return each([&](V sum) LESTO_INLINE {
        const V r = Min(sum * per_theta, constant(INFINITY));
        return IfThenElse(r == zero, one, sin_of(r) / r);
      });
    case Kernel::power:
      return each([&](V sum) LESTO_INLINE { return zero - norm(sum); });
    case Kernel::log:
      return each([&](V sum) LESTO_INLINE {
        const V value = log1p_of(norm(sum));
        // A norm too large to store still has its logarithm.
        return zero -
               (term == Term::Kind::power ? IfThenElse(sum > constant(50), sum, value) : value);
      });
  }
}

template <class T>
void transpose_block(const MatrixView<T>& from, const MatrixView<T>& to) {
  constexpr Index kSide = kLanesOf<T>;
  const bool contiguous = from.col_stride == 1 && to.col_stride == 1;
  const Index from_stride = from.row_stride;
  const Index to_stride = to.row_stride;
  for (Index i = 0; i < to.rows; i += kSide) {
    for (Index j = 0; j < to.cols; j += kSide) {
      if (contiguous && i + kSide <= to.rows && j + kSide <= to.cols) {
        const T* source = &from(j, i);
        T* target = &to(i, j);
        Vector<T> square[kSide];
#pragma GCC unroll 16
        for (Index n = 0; n < kSide; ++n) square[n] = load(source + n * from_stride, Whole());
        transpose(square);
#pragma GCC unroll 16
        for (Index n = 0; n < kSide; ++n) {
          store(square[n], target + n * to_stride, Whole());
          __builtin_prefetch(target + (n + kSide) * to_stride, 1);
        }
        continue;
      }
      for (Index row = i; row < std::min(i + kSide, to.rows); ++row) {
        for (Index col = j; col < std::min(j + kSide, to.cols); ++col)
          to(row, col) = from(col, row);
      }
    }
  }
}

template <class T>
T dot(const T* x, const T* y, Index count) {
  Vector<T> sum = Zero(Tag<T>());
  for_vectors<T>(count, [&](Index i, auto lanes) LESTO_INLINE {
    sum = MulAdd(load(x + i, lanes), load(y + i, lanes), sum);
  });
  return GetLane(SumOfLanes(Tag<T>(), sum));
}

template <class T>
Index first_below(const T* x, Index count, T limit) {
  Index i = 0;
  while (i + kLanesOf<T> <= count &&
         AllFalse(Tag<T>(), load(x + i, Whole()) < Set(Tag<T>(), limit)))
    i += kLanesOf<T>;
  while (i < count && !(x[i] < limit)) ++i;
  return i;
}

template <class T>
constexpr PairwiseKernels<T> kTable{apply<T>, transpose_block<T>, dot<T>, first_below<T>};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
template <class T>
PairwiseKernels<T> pairwise_kernels(Isa isa) {
  return LESTO_FOR_ISA(isa, kTable<T>);
}
template PairwiseKernels<float> pairwise_kernels(Isa isa);
template PairwiseKernels<double> pairwise_kernels(Isa isa);
}  // namespace lesto::cpu
#endif
