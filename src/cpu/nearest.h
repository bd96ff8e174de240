#pragma once

#include "cpu/context.h"

namespace lesto::cpu {

// For checked arguments. T is float or double.
template <class T>
void nearest(const Context& context, MatrixView<const T> x, MatrixView<const T> y,
             MatrixView<T> distances, MatrixView<std::int64_t> indices, Metric metric);

}  // namespace lesto::cpu
