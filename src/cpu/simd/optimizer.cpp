// The gradient norm and Adam.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/optimizer.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/model.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

double sum_squares(const float* x, Index count) {
  Floats sum = Zero(kF32);
  for_vectors(count, [&](Index i, auto lanes) LESTO_INLINE {
    const Floats value = load(x + i, lanes);
    sum = MulAdd(value, value, sum);
  });
  return sum_of(sum);
}

void adam(const ops::Adam& op, Range range, float gradient_scale) {
  float* weights = at<float>(op.weights, 0, range.first);
  float* gradients = at<float>(op.gradients, 0, range.first);
  float* means = at<float>(op.mean, 0, range.first);
  float* mean_squares = at<float>(op.mean_square, 0, range.first);
  // Both averages start from zero. Their corrections for that are folded into rate and epsilon.
  const auto step = static_cast<double>(op.step);
  const double root = std::sqrt(1 - std::pow(op.beta2, step));
  const Floats rate = splat(op.rate * root / (1 - std::pow(op.beta1, step)));
  const Floats epsilon = splat(op.epsilon * root);
  const Floats fresh1 = splat(1 - op.beta1);
  const Floats fresh2 = splat(1 - op.beta2);
  for_vectors(range.count, [&](Index i, auto lanes) LESTO_INLINE {
    const Floats g = load(gradients + i, lanes) * splat(gradient_scale);
    Floats mean = load(means + i, lanes);
    Floats mean_square = load(mean_squares + i, lanes);
    mean = MulAdd(fresh1, g - mean, mean);
    mean_square = MulAdd(fresh2, MulSub(g, g, mean_square), mean_square);
    const Floats direction = mean / (Sqrt(mean_square) + epsilon);
    store(NegMulAdd(rate, direction, load(weights + i, lanes)), weights + i, lanes);
    store(mean, means + i, lanes);
    store(mean_square, mean_squares + i, lanes);
    store(Zero(kF32), gradients + i, lanes);
  });
}

constexpr OptimizerKernels kTable{sum_squares, adam};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
OptimizerKernels optimizer_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
