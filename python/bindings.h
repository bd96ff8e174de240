#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "core/interruption.h"
#include "core/stopwatch.h"
#include "lesto/matrix.h"

// The extension takes arguments that the Python half has already put in order.
namespace lesto::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_matmul(nb::module_& module);
void bind_kernel_matrix(nb::module_& module);
void bind_histogram(nb::module_& module);
void bind_random(nb::module_& module);
void bind_translation(nb::module_& module);

template <class T>
using Matrix = nb::ndarray<T, nb::ndim<2>, nb::device::cpu>;

template <class T>
MatrixView<T> view_of(const Matrix<T>& x) {
  return {x.data(), x.shape_ptr()[0], x.shape_ptr()[1], x.stride(0), x.stride(1)};
}

// Runs Python's signal handlers, and throws what they raise.
inline void check_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// Lets other Python threads run meanwhile. Ten times a second, `check` may end the work.
template <class Work, class Check = void (*)()>
auto without_gil(const Work& work, const Check& check = check_signals) {
  Stopwatch since_check;
  const Interruption interruption([&] {
    if (since_check.seconds() < 0.1) return;
    since_check.lap();
    check();
  });
  const nb::gil_scoped_release release;
  return work();
}

}  // namespace lesto::python
