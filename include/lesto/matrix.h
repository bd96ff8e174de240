#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace lesto {

// A matrix in the caller's memory. Strides count elements and may be negative; an input's may be 0.
// It is made as {data, rows, cols, row_stride, col_stride}; without the strides it is row-major.
template <class T>
struct MatrixView {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t row_stride = 0;
  std::int64_t col_stride = 1;

  constexpr MatrixView() = default;
  constexpr MatrixView(T* start, std::integral auto height, std::integral auto width)
      : MatrixView(start, height, width, width) {}
  template <std::integral Step = int>
  constexpr MatrixView(T* start, std::integral auto height, std::integral auto width,
                       std::integral auto down, Step across = 1)
      : data(start),
        rows(static_cast<std::int64_t>(height)),
        cols(static_cast<std::int64_t>(width)),
        row_stride(static_cast<std::int64_t>(down)),
        col_stride(static_cast<std::int64_t>(across)) {}

  constexpr T& operator()(std::int64_t row, std::int64_t col) const {
    return data[row * row_stride + col * col_stride];
  }
  constexpr MatrixView transposed() const { return {data, cols, rows, col_stride, row_stride}; }

  constexpr operator MatrixView<const T>() const requires(!std::is_const_v<T>) {
    return {data, rows, cols, row_stride, col_stride};
  }
};

// `count` matrices of one shape, `stride` elements apart, made as {count, first, stride}. Without
// the stride they lie end to end; a stride of 0 repeats one input.
template <class T>
struct BatchView {
  std::int64_t count = 0;
  MatrixView<T> first;
  std::int64_t stride = 0;

  constexpr BatchView() = default;
  constexpr BatchView(std::integral auto length, MatrixView<T> matrix)
      : BatchView(length, matrix, matrix.rows * matrix.cols) {}
  constexpr BatchView(std::integral auto length, MatrixView<T> matrix, std::integral auto step)
      : count(static_cast<std::int64_t>(length)),
        first(matrix),
        stride(static_cast<std::int64_t>(step)) {}

  constexpr MatrixView<T> operator[](std::int64_t i) const {
    return {first.data + i * stride, first.rows, first.cols, first.row_stride, first.col_stride};
  }

  constexpr operator BatchView<const T>() const requires(!std::is_const_v<T>) {
    return {count, first, stride};
  }
};

}  // namespace lesto
