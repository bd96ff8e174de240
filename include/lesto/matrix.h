#pragma once

#include <cstdint>
#include <type_traits>

namespace lesto {

// A matrix in the caller's memory. Strides count elements and may be negative; an input's may be 0.
// {data, rows, cols} is row-major.
template <class T>
struct MatrixView {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t row_stride = cols;
  std::int64_t col_stride = 1;

  constexpr T& operator()(std::int64_t row, std::int64_t col) const {
    return data[row * row_stride + col * col_stride];
  }
  constexpr MatrixView transposed() const { return {data, cols, rows, col_stride, row_stride}; }

  constexpr operator MatrixView<const T>() const requires(!std::is_const_v<T>) {
    return {data, rows, cols, row_stride, col_stride};
  }
};

// `count` matrices of one shape, `stride` elements apart. A stride of 0 repeats one input.
template <class T>
struct BatchView {
  std::int64_t count = 0;
  MatrixView<T> first;
  std::int64_t stride = first.rows * first.cols;

  constexpr MatrixView<T> operator[](std::int64_t i) const {
    return {first.data + i * stride, first.rows, first.cols, first.row_stride, first.col_stride};
  }

  constexpr operator BatchView<const T>() const requires(!std::is_const_v<T>) {
    return {count, first, stride};
  }
};

}  // namespace lesto
