#include "lesto/kernel_matrix.h"

#include <nanobind/stl/optional.h>

#include "bindings.h"

namespace lesto::python {
namespace {

// What is absent keeps its default.
KernelOptions kernel_options(const nb::dict& given) {
  KernelOptions options{.kernel = static_cast<Kernel>(nb::cast<int>(given["kernel"]))};
  const auto read = reader_of(given);
  read("gamma", options.gamma);
  read("degree", options.degree);
  read("coef0", options.coef0);
  read("theta", options.theta);
  read("beta", options.beta);
  read("threads", options.threads);
  read("device", options.device);
  return options;
}

// No argument may be converted, or the overload for the other type would take it.
template <class T>
void bind_kernels_of(nb::module_& module) {
  using In = const Matrix<const T>&;
  using Out = const Matrix<T>&;
  const auto exact = nb::arg().noconvert();
  module.def(
      "gamma_scale", [](In x) { return without_gil([&] { return gamma_scale(view_of(x)); }); },
      exact);
  module.def(
      "kernel_matrix",
      [](In x, In y, Out out, const nb::dict& settings) {
        const KernelOptions options = kernel_options(settings);
        without_gil([&] { kernel_matrix(view_of(x), view_of(y), view_of(out), options); });
      },
      exact, exact, exact, exact);
  module.def(
      "kernel_matvec",
      [](In x, In y, In v, Out out, const nb::dict& settings) {
        const KernelOptions options = kernel_options(settings);
        without_gil(
            [&] { kernel_matvec(view_of(x), view_of(y), view_of(v), view_of(out), options); });
      },
      exact, exact, exact, exact, exact);
  module.def(
      "nearest",
      [](In x, In y, Out distances, const Matrix<std::int64_t>& indices, int metric, int threads,
         const std::string& device) {
        without_gil([&] {
          nearest(view_of(x), view_of(y), view_of(distances), view_of(indices),
                  {static_cast<Metric>(metric), threads, device});
        });
      },
      exact, exact, exact, exact, exact, exact, exact);
}

}  // namespace

void bind_kernel_matrix(nb::module_& module) {
  bind_kernels_of<float>(module);
  bind_kernels_of<double>(module);
}

}  // namespace lesto::python
