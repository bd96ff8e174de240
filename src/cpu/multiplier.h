#pragma once

#include "cpu/memory.h"
#include "cpu/simd/kernels.h"

namespace lesto::cpu {

// Packs and multiplies blocks on one thread, in the words that suit left-hand factors of one type.
// The matrix product and attention are both loops round it.
class Multiplier {
 public:
  Multiplier(const Kernels& kernels, DType a_type)
      : kernels_(kernels), pairs_(a_type == DType::bf16 && kernels.product.has_pairs) {}

  bool pairs() const { return pairs_; }
  Index values_per_step() const { return pairs_ ? 2 : 1; }
  Index steps(Index depth) const { return ceil_div(depth, values_per_step()); }
  Index padded(Index cols) const { return round_up(cols, kernels_.product.lanes); }

  // A matrix whose rows have room for whole vectors.
  View take(Scratch& scratch, Index rows, Index cols, DType type = DType::f32) const {
    return scratch.take(rows, padded(cols), type).col_range(0, cols);
  }

  // The rows of `a` as words: `a` itself where it already is that, otherwise a copy.
  ConstView left(const ops::Operand& a, Scratch& scratch) const {
    const DType type = pairs_ ? DType::bf16 : DType::f32;
    if (!a.transposed && a.view.type == type && a.cols() % values_per_step() == 0) return a.view;
    const View words = take(scratch, a.rows(), steps(a.cols()));
    kernels_.pack.left(a, pairs_, words);
    return words;
  }

  Panels right(const ops::Operand& b, Scratch& scratch) const {
    float* words = at<float>(scratch.take(steps(b.rows()), padded(b.cols())));
    kernels_.pack.right(b, pairs_, words);
    return {words, b.cols(), steps(b.rows())};
  }

  // c = a b + addend, over the first `depth` rows and c.cols columns of b.
  void multiply(ConstView a, const Panels& b, Index depth, View c, ConstView addend = {},
                std::span<const ConstView> upcoming = {}) const {
    kernels_.product.multiply({a, b, steps(depth), c, addend, pairs_, upcoming});
  }

 private:
  const Kernels& kernels_;
  bool pairs_;
};

}  // namespace lesto::cpu
