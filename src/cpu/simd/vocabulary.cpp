// Softmax over the vocabulary: the loss with its gradient, and the best next tokens.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/vocabulary.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/model.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void cross_entropy_rows(const ops::CrossEntropy& op, Range rows, float* powers) {
  const Index classes = op.logits.cols;
  const auto on_target = static_cast<float>(1 - op.smoothing);
  const auto on_each = static_cast<float>(op.smoothing / static_cast<double>(classes));
  for (Index i = rows.first; i < rows.end(); ++i) {
    T* logits = at<T>(op.logits, i);
    const Index target = *at<std::int32_t>(op.targets, i);

    Floats largest_lanes = splat(-kInfinity);
    Floats total = Zero(kF32);
    for_vectors(classes, [&](Index j, auto lanes) LESTO_INLINE {
      const Floats x = load(logits + j, lanes);
      largest_lanes = Max(largest_lanes, first(x, lanes, -kInfinity));
      total = total + x;
    });
    const float largest = max_of(largest_lanes);
    const float sum = exponentiate(logits, classes, 1, largest, powers);
    const float spread = on_each > 0 ? on_each * sum_of(total) : 0;  // a logit may be -inf
    *at<float>(op.losses, i) =
        largest - on_target * value_of(logits[target]) - spread + std::log(sum);
    if (!op.gradient) continue;

    powers[target] -= on_target * sum;
    const Floats share = splat(1 / sum);
    for_vectors(classes, [&](Index j, auto lanes) LESTO_INLINE {
      store(MulSub(load(powers + j, lanes), share, splat(on_each)), logits + j, lanes);
    });
  }
}

void cross_entropy(const ops::CrossEntropy& op, Range rows, float* spare) {
  with_type(op.logits.type, [&]<class T>(T) { cross_entropy_rows<T>(op, rows, spare); });
}

void top_k(const ops::TopK& op, Range rows) {
  const Index classes = op.logits.cols;
  const Index k = op.indices.cols;
  for (Index i = rows.first; i < rows.end(); ++i) {
    const float* logits = at<float>(op.logits, i);
    float* best = at<float>(op.log_probabilities, i);
    std::int32_t* indices = at<std::int32_t>(op.indices, i);
    // Insertion sort of logit j into the best, from position `place` upwards.
    const auto insert = [&](Index j, Index place) {
      for (; place > 0 && logits[j] > best[place - 1]; --place) {
        best[place] = best[place - 1];
        indices[place] = indices[place - 1];
      }
      best[place] = logits[j];
      indices[place] = static_cast<std::int32_t>(j);
    };

    // Soon few vectors hold anything better than the worst of the best.
    for (Index j = 0; j < k; ++j) insert(j, j);
    for_vectors(classes - k, [&](Index j, auto lanes) LESTO_INLINE {
      if (AllFalse(kF32, load(logits + k + j, lanes) > splat(best[k - 1]))) return;
      for (Index n = k + j; n < k + j + lanes; ++n) {
        if (logits[n] > best[k - 1]) insert(n, k - 1);
      }
    });

    const float largest = best[0];
    Floats sum = Zero(kF32);
    for_vectors(classes, [&](Index j, auto lanes) LESTO_INLINE {
      sum = sum + first(exp(load(logits + j, lanes) - splat(largest)), lanes);
    });
    const float log_sum = std::log(sum_of(sum));
    for (Index j = 0; j < k; ++j) best[j] = best[j] - largest - log_sum;
  }
}

constexpr VocabularyKernels kTable{cross_entropy, top_k};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
VocabularyKernels vocabulary_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
