#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "lesto/error.h"
#include "lesto/matrix.h"

// Matrix products. An element of the result has the same bits whatever the threads, the strides and
// the other rows, columns or matrices. Shapes that do not fit, and a c that shares memory with a or
// b, throw Error before anything is written.
namespace lesto {

struct GemmOptions {
  double alpha = 1;  // if 0, a and b are not read
  double beta = 0;   // if 0, c is not read
  bool transpose_a = false;
  bool transpose_b = false;
  int threads = 0;              // at most; 0 is every core. Small products take fewer.
  std::string device = "auto";  // or "cpu", "opencl[:N]" or "cuda[:N]"
};

// c = alpha a b + beta c
void gemm(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> c,
          const GemmOptions& options = {});
void gemm(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> c,
          const GemmOptions& options = {});

// The same for each matrix of three batches.
void gemm(BatchView<const float> a, BatchView<const float> b, BatchView<float> c,
          const GemmOptions& options = {});
void gemm(BatchView<const double> a, BatchView<const double> b, BatchView<double> c,
          const GemmOptions& options = {});

// c = a b
inline void matmul(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> c) {
  gemm(a, b, c);
}
inline void matmul(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> c) {
  gemm(a, b, c);
}
inline void matmul(BatchView<const float> a, BatchView<const float> b, BatchView<float> c) {
  gemm(a, b, c);
}
inline void matmul(BatchView<const double> a, BatchView<const double> b, BatchView<double> c) {
  gemm(a, b, c);
}

template <class T, std::size_t kRows, std::size_t kCols>
using FixedMatrix = std::array<std::array<T, kCols>, kRows>;

// For a few elements, where a call would cost more than the sums. It is compiled with the caller's
// flags, so its last bits may differ from gemm's.
template <class T, std::size_t kRows, std::size_t kDepth, std::size_t kCols>
constexpr FixedMatrix<T, kRows, kCols> matmul(const FixedMatrix<T, kRows, kDepth>& a,
                                              const FixedMatrix<T, kDepth, kCols>& b) {
  FixedMatrix<T, kRows, kCols> c{};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kRows; ++i) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kDepth; ++k) {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kCols; ++j) {
        c[i][j] = k == 0 ? a[i][k] * b[k][j] : c[i][j] + a[i][k] * b[k][j];
      }
    }
  }
  return c;
}

}  // namespace lesto
