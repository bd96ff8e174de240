#pragma once

#include <nanobind/nanobind.h>

#include "core/interruption.h"
#include "core/stopwatch.h"

// The extension takes arguments that the Python half has already put in order.
namespace lesto::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_matmul(nb::module_& module);
void bind_random(nb::module_& module);
void bind_translation(nb::module_& module);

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
