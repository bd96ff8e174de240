#include "ops/backend.h"

#include <algorithm>

namespace lesto::ops {
namespace {

void check_copy(ConstView view, Index count, bool type_fits) {
  if (!view.contiguous() || view.size() != count || !type_fits) {
    fail("cannot copy {} values between the host and a {} [{}, {}] view of stride {}", count,
         name_of(view.type), view.rows, view.cols, view.stride);
  }
}

bool is_float(DType type) {
  return type == DType::f32 || type == DType::bf16 || type == DType::f64;
}

template <class T>
std::vector<T> read_as(Backend& backend, ConstView from) {
  std::vector<T> values(from.size());
  backend.read(from, values.data());
  return values;
}

}  // namespace

Tensor Backend::tensor(Index rows, Index cols, DType type) {
  auto buffer = allocate(checked_product(checked_product(rows, cols), size_of(type)));
  const View view{buffer.get(), 0, rows, cols, cols, type};
  return {std::move(buffer), view};
}

Tensor Backend::zeros(Index rows, Index cols, DType type) {
  Tensor result = tensor(rows, cols, type);
  run(Zero{result.view});
  return result;
}

void Backend::upload(View to, std::span<const std::int32_t> values) {
  check_copy(to, std::ssize(values), to.type == DType::i32);
  write(to, values.data());
}

void Backend::upload(View to, std::span<const float> values) {
  check_copy(to, std::ssize(values), is_float(to.type));
  if (to.type == DType::f32) return write(to, values.data());
  if (to.type == DType::f64) {
    return write(to, std::vector<double>(values.begin(), values.end()).data());
  }
  std::vector<BF16> rounded(values.size());
  std::ranges::transform(values, rounded.begin(), to_bf16);
  write(to, rounded.data());
}

std::vector<std::int32_t> Backend::download_integers(ConstView from) {
  check_copy(from, from.size(), from.type == DType::i32);
  return read_as<std::int32_t>(*this, from);
}

template <class Float>
std::vector<Float> Backend::download(ConstView from) {
  check_copy(from, from.size(), is_float(from.type));
  if (size_of(from.type) == sizeof(Float)) return read_as<Float>(*this, from);
  std::vector<Float> values(from.size());
  if (from.type == DType::bf16) {
    std::ranges::transform(read_as<BF16>(*this, from), values.begin(), to_f32);
  } else if (from.type == DType::f32) {
    std::ranges::copy(read_as<float>(*this, from), values.begin());
  } else {
    std::ranges::copy(read_as<double>(*this, from), values.begin());
  }
  return values;
}

template std::vector<float> Backend::download(ConstView from);
template std::vector<double> Backend::download(ConstView from);

}  // namespace lesto::ops
