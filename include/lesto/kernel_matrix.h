#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "lesto/error.h"
#include "lesto/matrix.h"

// Functions of every pair of a row of x and a row of y. Results have the same bits on any threads.
// Shapes that do not fit, values that are not finite and an output that overlaps an input throw
// Error before anything is written.
namespace lesto {

// Lp is the p-norm of the rows' difference, and r is L2 / theta.
enum class Kernel : std::uint8_t {
  linear,         // x.y
  poly,           // (gamma x.y + coef0)^degree
  rbf,            // exp(-gamma L2^2)
  laplacian,      // exp(-gamma L1)
  sigmoid,        // tanh(gamma x.y + coef0)
  cosine,         // x.y / (|x| |y|), and 0 for a row of zeros
  chi2,           // exp(gamma additive_chi2)
  additive_chi2,  // -sum (x - y)^2 / (x + y), for values of 0 or more
  matern12,       // exp(-r)
  matern32,       // (1 + sqrt(3) r) exp(-sqrt(3) r)
  matern52,       // (1 + sqrt(5) r + 5 r^2 / 3) exp(-sqrt(5) r)
  cauchy,         // 1 / (1 + r)
  wave,           // sin(L1 / theta) / (L1 / theta), and 1 for equal rows
  power,          // -Lbeta
  log,            // -ln(1 + Lbeta)
};

struct KernelOptions {
  Kernel kernel = Kernel::rbf;
  std::optional<double> gamma{};  // 1 / columns, but 1 for chi2
  double degree = 3;
  double coef0 = 1;
  double theta = 1;
  double beta = 2;              // above 0; it may be infinite
  int threads = 0;              // at most; 0 is every core
  std::string device = "auto";  // or "cpu", "opencl[:N]" or "cuda[:N]"
};

// The gamma that scikit-learn's SVC calls "scale", for training rows x.
double gamma_scale(MatrixView<const float> x);
double gamma_scale(MatrixView<const double> x);

// out(i, j) = k(x_i, y_j). If y is the same view as x, one triangle is computed and mirrored.
void kernel_matrix(MatrixView<const float> x, MatrixView<const float> y, MatrixView<float> out,
                   const KernelOptions& options = {});
void kernel_matrix(MatrixView<const double> x, MatrixView<const double> y, MatrixView<double> out,
                   const KernelOptions& options = {});

// out = K(x, y) v, for v of [y.rows, any]. K is never stored.
void kernel_matvec(MatrixView<const float> x, MatrixView<const float> y, MatrixView<const float> v,
                   MatrixView<float> out, const KernelOptions& options = {});
void kernel_matvec(MatrixView<const double> x, MatrixView<const double> y,
                   MatrixView<const double> v, MatrixView<double> out,
                   const KernelOptions& options = {});

enum class Metric : std::uint8_t { euclidean, manhattan, cosine };

struct NearestOptions {
  Metric metric = Metric::euclidean;
  int threads = 0;
  std::string device = "auto";
};

// For each row of x the k nearest rows of y, nearest first, where both outputs are [x.rows, k]. Of
// equally near rows the lower index comes first.
void nearest(MatrixView<const float> x, MatrixView<const float> y, MatrixView<float> distances,
             MatrixView<std::int64_t> indices, const NearestOptions& options = {});
void nearest(MatrixView<const double> x, MatrixView<const double> y, MatrixView<double> distances,
             MatrixView<std::int64_t> indices, const NearestOptions& options = {});

struct OwnKernelOptions {
  bool symmetric = true;  // k(a, b) = k(b, a), so that K(x, x) needs one triangle
  int threads = 0;
};

namespace detail {

// Fills `out` [1, y.rows] for one row of x. The rows of y are contiguous.
template <class T>
using KernelRow =
    std::function<void(std::span<const T> x, MatrixView<const T> y, MatrixView<T> out)>;

template <class T>
void kernel_matrix(MatrixView<const T> x, MatrixView<const T> y, MatrixView<T> out,
                   const KernelRow<T>& row, const OwnKernelOptions& options);

}  // namespace detail

// out(i, j) = kernel(x_i, y_j) for your own function of two std::span<const T>, which is called
// from several threads at once. T is float or double. Here the values need not be finite.
template <class T, std::regular_invocable<std::span<const T>, std::span<const T>> Function>
void kernel_matrix(std::type_identity_t<MatrixView<const T>> x,
                   std::type_identity_t<MatrixView<const T>> y, MatrixView<T> out,
                   const Function& kernel, const OwnKernelOptions& options = {}) {
  const auto row = [&](std::span<const T> a, MatrixView<const T> others, MatrixView<T> values) {
    for (std::int64_t j = 0; j < others.rows; ++j) {
      values(0, j) =
          static_cast<T>(kernel(a, std::span(others.data + j * others.row_stride, a.size())));
    }
  };
  detail::kernel_matrix<T>(x, y, out, row, options);
}

}  // namespace lesto
