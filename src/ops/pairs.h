#pragma once

#include "lesto/kernel_matrix.h"

// What a product or a kernel matrix makes of two rows, on any back end.
namespace lesto::ops {

// What is summed over k, of an element x of one row and an element y of the other.
struct Term {
  enum class Kind : std::uint8_t {
    product,   // x y
    squared,   // (x - y)^2
    absolute,  // |x - y|
    chi2,      // (x - y)^2 / (x + y), and 0 for two zeros
    power,     // |x - y|^p. Such sums overflow, so the CPU keeps the logarithm of the p-th root.
  };

  Kind kind = Kind::product;
  double p = 0;
};

// What turns a pair's sum into a kernel's value.
struct KernelFunction {
  KernelOptions options;  // with its gamma
  Term term;
  bool rooted = false;  // sums of squares come as their roots
};

}  // namespace lesto::ops
