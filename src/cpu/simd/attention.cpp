// Attention's softmax, forward and backward, and attention for one new token.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/attention.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/model.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE float dot(const T* a, const T* b, Index count) {
  Floats sum = Zero(kF32);
  for_vectors(count, [&](Index i, auto lanes) LESTO_INLINE {
    sum = MulAdd(load(a + i, lanes), load(b + i, lanes), sum);
  });
  return sum_of(sum);
}

// Zeros the whole vectors from `seen` up to `keys`.
template <class T>
HWY_INLINE void clear_unseen(T* row, Index seen, Index keys) {
  for (Index j = round_up(seen, kLanes); j < keys; j += kLanes) store(Zero(kF32), row + j, Whole());
}

template <class T>
void softmax_rows(const ops::Attention& op, const SoftmaxBlock& block) {
  const float scale = score_scale(op.q.cols / op.heads);
  for (Index i = 0; i < block.scores.rows; ++i) {
    const Index query = block.first_query + i;
    const Index seen = block.first_seen + (op.causal ? i : 0);
    float* scores = at<float>(block.scores, i);
    T* weights = at<T>(block.weights, i);
    const Dropout dropout(op.mask, query * op.heads + block.head);

    const float largest = max_of(scores, seen);
    const float sum = exponentiate(scores, seen, scale, largest, scores);
    *at<float>(op.log_sums, query, block.head) = scale * largest + std::log(sum);
    const Floats share = splat(1 / sum);
    for_vectors(seen, [&](Index j, auto lanes) LESTO_INLINE {
      store(dropout(load(scores + j, lanes) * share, j), weights + j, Whole());
    });
    clear_unseen(weights, seen, block.scores.cols);
  }
}

// With p the softmax:  d_scores = scale p (dropout(d_weights) - out . d_out)
template <class T>
void softmax_backward_rows(const ops::AttentionBackward& backward, const SoftmaxBlock& block) {
  const ops::Attention& op = backward.forward;
  const Index head_width = op.q.cols / op.heads;
  const Index col = block.head * head_width;
  const Floats scale = splat(score_scale(head_width));
  for (Index i = 0; i < block.scores.rows; ++i) {
    const Index query = block.first_query + i;
    const Index seen = block.first_seen + (op.causal ? i : 0);
    const float* scores = at<float>(block.scores, i);
    const float* d_weights = at<float>(block.d_weights, i);
    T* weights = at<T>(block.weights, i);
    T* d_scores = at<T>(block.d_scores, i);
    const Dropout dropout(op.mask, query * op.heads + block.head);

    const Floats log_sum = splat(*at<float>(op.log_sums, query, block.head));
    const Floats expected =
        splat(dot<T>(at<T>(op.out, query, col), at<T>(backward.d_out, query, col), head_width));
    for_vectors(seen, [&](Index j, auto lanes) LESTO_INLINE {
      const Floats p = first(exp(MulSub(load(scores + j, lanes), scale, log_sum)), lanes);
      const Floats d_p = dropout(load(d_weights + j, lanes), j);
      store(dropout(p, j), weights + j, Whole());
      store(scale * p * (d_p - expected), d_scores + j, Whole());
    });
    clear_unseen(weights, seen, block.scores.cols);
    clear_unseen(d_scores, seen, block.scores.cols);
  }
}

template <class T>
void decode_row(const ops::DecodeAttention& op, Index row, View scores) {
  const Index head_width = op.q.cols / op.heads;
  const std::int32_t* range = at<std::int32_t>(op.ranges, row);
  const Index keys = range[1] - range[0];
  const auto slot = [&](Index j) -> Index {
    return op.slots ? *at<std::int32_t>(op.slots, range[0] + j) : range[0] + j;
  };

  // The rows lie scattered, and the weights have pushed them out of the cache since the last step.
  const auto fetch = [&](const ConstView& from, Index j) {
    const T* start = at<T>(from, slot(std::min(j, keys - 1)));
    for (Index i = 0; i < from.cols; i += 64 / sizeof(T)) __builtin_prefetch(start + i);
  };
  const T* q = at<T>(op.q, row);
  for (Index j = 0; j < keys; ++j) {
    const T* k = at<T>(op.k, slot(j));
    fetch(op.k, j + 2);
    fetch(op.v, j);
    for (Index head = 0; head < op.heads; ++head) {
      *at<float>(scores, head, j) = dot(q + head * head_width, k + head * head_width, head_width);
    }
  }
  for (Index head = 0; head < op.heads; ++head) {
    float* weights = at<float>(scores, head);
    const Floats share = splat(
        1 / exponentiate(weights, keys, score_scale(head_width), max_of(weights, keys), weights));
    const T* v = at<T>(op.v, 0, head * head_width);
    T* out = at<T>(op.out, row, head * head_width);
    for_vectors(head_width, [&](Index i, auto lanes) LESTO_INLINE {
      Floats sum = Zero(kF32);
      for (Index j = 0; j < keys; ++j) {
        sum = MulAdd(splat(weights[j]), load(v + slot(j) * op.v.stride + i, lanes), sum);
      }
      store(sum * share, out + i, lanes);
    });
  }
}

void softmax(const ops::Attention& op, const SoftmaxBlock& block) {
  with_type(op.q.type, [&]<class T>(T) { softmax_rows<T>(op, block); });
}

void softmax_backward(const ops::AttentionBackward& op, const SoftmaxBlock& block) {
  with_type(op.d_out.type, [&]<class T>(T) { softmax_backward_rows<T>(op, block); });
}

void decode(const ops::DecodeAttention& op, Index row, View scores) {
  with_type(op.q.type, [&]<class T>(T) { decode_row<T>(op, row, scores); });
}

constexpr AttentionKernels kTable{softmax, softmax_backward, decode};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
AttentionKernels attention_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
