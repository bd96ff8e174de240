#include "lesto/matmul.h"

#include <nanobind/ndarray.h>

#include "bindings.h"

namespace lesto::python {
namespace {

template <class T>
using Matrices = nb::ndarray<T, nb::device::cpu>;

// A matrix stands for `count` of itself, as does a batch of one.
template <class T>
BatchView<T> as_batch(const Matrices<T>& x, std::int64_t count) {
  const std::size_t row = x.ndim() - 2;
  const MatrixView<T> first{x.data(), x.shape_ptr()[row], x.shape_ptr()[row + 1], x.stride(row),
                            x.stride(row + 1)};
  if (row == 0 || x.shape(0) == 1) return {count, first, 0};
  return {x.shape_ptr()[0], first, x.stride(0)};
}

template <class T>
void multiply(const Matrices<const T>& a, const Matrices<const T>& b, const Matrices<T>& c,
              double alpha, double beta, int threads, const std::string& device) {
  const std::int64_t count = c.ndim() == 2 ? 1 : c.shape_ptr()[0];
  without_gil([&] {
    gemm(as_batch(a, count), as_batch(b, count), as_batch(c, count),
         {.alpha = alpha, .beta = beta, .threads = threads, .device = device});
  });
}

template <class T>
void bind_gemm(nb::module_& module, const char* name) {
  module.def(name, multiply<T>, "a"_a.noconvert(), "b"_a.noconvert(), "c"_a.noconvert(), "alpha"_a,
             "beta"_a, "threads"_a, "device"_a);
}

}  // namespace

void bind_matmul(nb::module_& module) {
  bind_gemm<float>(module, "gemm_f32");
  bind_gemm<double>(module, "gemm_f64");
}

}  // namespace lesto::python
