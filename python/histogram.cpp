#include "lesto/histogram.h"

#include <nanobind/stl/optional.h>

#include "bindings.h"

namespace lesto::python {
namespace {

using AnyInput = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using AnyOutput = nb::ndarray<nb::ndim<2>, nb::device::cpu>;
using Edges = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T, class Array>
MatrixView<T> view_as(const Array& x) {
  return {static_cast<T*>(x.data()), x.shape_ptr()[0], x.shape_ptr()[1], x.stride(0), x.stride(1)};
}

template <class Byte, class Array>
detail::Numbers<Byte> numbers_of(const Array& x) {
  std::optional<detail::Numbers<Byte>> numbers;
  const auto try_as = [&]<class T>(T) {
    using Element = std::conditional_t<std::is_const_v<Byte>, const T, T>;
    if (x.dtype() == nb::dtype<T>()) numbers.emplace(view_as<Element>(x));
  };
  std::apply([&](auto... number) { (try_as(number), ...); },
             std::tuple<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>());
  return numbers.value();
}

// With edges, the keys are samples of their type. With no values, the bins are int64 counts.
void reduce(const AnyInput& keys, const std::optional<Edges>& edges,
            const std::optional<AnyInput>& values, const AnyOutput& bins, int op, bool skip,
            int threads, const std::string& device) {
  detail::Keys where{numbers_of<const std::byte>(keys)};
  if (edges) where = {where.keys, true, edges->data(), edges->shape_ptr()[0]};
  const ReduceOptions options{static_cast<Reduce>(op), skip, threads, device};
  without_gil([&] {
    if (!values) return detail::count(where, view_as<std::int64_t>(bins), options);
    detail::reduce(where, numbers_of<const std::byte>(*values), numbers_of<std::byte>(bins),
                   options);
  });
}

}  // namespace

void bind_histogram(nb::module_& module) {
  module.def("reduce", reduce, "keys"_a, "edges"_a.none(), "values"_a.none(), "bins"_a.noconvert(),
             "op"_a, "skip"_a, "threads"_a, "device"_a);
}

}  // namespace lesto::python
