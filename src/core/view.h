#pragma once

#include <concepts>
#include <cstddef>

#include "core/dtype.h"

namespace lesto {

// A block of device memory. Only the back end that made it knows how to reach its bytes.
class Buffer {
 public:
  explicit Buffer(Index bytes) : bytes_(bytes) {}
  virtual ~Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  Index bytes() const { return bytes_; }

 private:
  Index bytes_;
};

// A row-major matrix inside a buffer. It owns nothing. A view without a buffer means "absent".
template <class B>
struct BasicView {
  B* buffer = nullptr;
  Index offset = 0;  // in bytes
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;  // in elements
  DType type = DType::f32;

  explicit operator bool() const { return buffer != nullptr; }

  operator BasicView<const Buffer>() const requires std::same_as<B, Buffer> {
    return {buffer, offset, rows, cols, stride, type};
  }

  Index size() const { return rows * cols; }
  bool contiguous() const { return stride == cols || rows <= 1; }

  BasicView block(Index row, Index col, Index row_count, Index col_count) const {
    if (row < 0 || col < 0 || row_count < 0 || col_count < 0 || row + row_count > rows ||
        col + col_count > cols) {
      fail("a [{}, {}] block at ({}, {}) does not fit in a [{}, {}] view", row_count, col_count,
           row, col, rows, cols);
    }
    const Index start = offset + (row * stride + col) * size_of(type);
    return {buffer, start, row_count, col_count, stride, type};
  }
  BasicView row_range(Index first, Index count) const { return block(first, 0, count, cols); }
  BasicView col_range(Index first, Index count) const { return block(0, first, rows, count); }

  BasicView reshaped(Index new_rows, Index new_cols) const {
    if (!contiguous() || checked_product(new_rows, new_cols) != size()) {
      fail("a [{}, {}] view of stride {} cannot become [{}, {}]", rows, cols, stride, new_rows,
           new_cols);
    }
    return {buffer, offset, new_rows, new_cols, new_cols, type};
  }
};

using View = BasicView<Buffer>;
using ConstView = BasicView<const Buffer>;

}  // namespace lesto
