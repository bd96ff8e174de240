#include "lesto/matmul.h"

#include "cpu/strided.h"
#include "kernels/footprint.h"
#include "kernels/host.h"

namespace lesto {
namespace {

template <class T>
void check_view(std::string_view name, const BatchView<T>& x) {
  const auto& [data, rows, cols, row_stride, col_stride] = x.first;
  if (x.count < 0 || rows < 0 || cols < 0) {
    fail("matmul: expected sizes of 0 or more, got {} as {} of [{}, {}]", name, x.count, rows,
         cols);
  }
  if (checked_product(x.count, checked_product(rows, cols)) > 0 && data == nullptr) {
    fail("matmul: expected the elements of {} [{}, {}], got a null pointer", name, rows, cols);
  }
}

template <class T>
void check(const BatchView<const T>& a, const BatchView<const T>& b, const BatchView<T>& c) {
  check_view("a", a);
  check_view("b", b);
  check_view("the output", c);
  if (a.first.cols != b.first.rows) {
    fail("matmul: a is [{}, {}], so expected b to have {} rows, got [{}, {}]", a.first.rows,
         a.first.cols, a.first.cols, b.first.rows, b.first.cols);
  }
  if (c.first.rows != a.first.rows || c.first.cols != b.first.cols) {
    fail("matmul: expected an output of [{}, {}], got [{}, {}]", a.first.rows, b.first.cols,
         c.first.rows, c.first.cols);
  }
  if (a.count != c.count || b.count != c.count) {
    fail("matmul: expected batches of one length, got {}, {} and {}", a.count, b.count, c.count);
  }
  const kernels::Footprint output(c);
  if (!output.is_nested()) {
    fail(
        "matmul: expected an output whose elements lie apart, got [{}, {}, {}] with strides [{}, "
        "{}, {}]",
        c.count, c.first.rows, c.first.cols, c.stride, c.first.row_stride, c.first.col_stride);
  }
  for (const auto* input : {&a, &b}) {
    if (!output.overlaps(kernels::Footprint(*input))) continue;
    fail("matmul: expected an output apart from the inputs, got one that overlaps {}",
         input == &a ? "a" : "b");
  }
}

template <class T>
void multiply(BatchView<const T> a, BatchView<const T> b, BatchView<T> c,
              const GemmOptions& options) {
  if (options.transpose_a) a.first = a.first.transposed();
  if (options.transpose_b) b.first = b.first.transposed();
  check(a, b, c);
  cpu::multiply<T>(kernels::host_context(options.threads),
                   {a, b, c, static_cast<T>(options.alpha), static_cast<T>(options.beta)});
}

}  // namespace

void gemm(MatrixView<const float> a, MatrixView<const float> b, MatrixView<float> c,
          const GemmOptions& options) {
  multiply<float>({1, a, 0}, {1, b, 0}, {1, c, 0}, options);
}

void gemm(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> c,
          const GemmOptions& options) {
  multiply<double>({1, a, 0}, {1, b, 0}, {1, c, 0}, options);
}

void gemm(BatchView<const float> a, BatchView<const float> b, BatchView<float> c,
          const GemmOptions& options) {
  multiply(a, b, c, options);
}

void gemm(BatchView<const double> a, BatchView<const double> b, BatchView<double> c,
          const GemmOptions& options) {
  multiply(a, b, c, options);
}

}  // namespace lesto
