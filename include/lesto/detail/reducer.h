#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "lesto/matrix.h"

// What the templates of histogram.h hand to the library. None of it is promised to stay.
namespace lesto::detail {

// Every `step` bytes from `data` on.
struct Column {
  const std::byte* data = nullptr;
  std::int64_t step = 0;

  Column from(std::int64_t i) const { return {data + i * step, step}; }

  template <class T>
  T get(std::int64_t i) const {
    T value;
    std::memcpy(&value, data + i * step, sizeof value);
    return value;
  }
};

// How freely a bin's values may be combined: one after another, in groups, or anyhow.
enum class Order : std::uint8_t { serial, kept, any };

// An operator, with its values and bins. The library arranges the work in slots, each a row of
// `width` accumulators that stands for one bin.
struct Reducer {
  // Of `values` and of `bins`, in bytes.
  MatrixView<const std::byte> values;
  MatrixView<std::byte> bins;
  std::int64_t value_bytes = 0;
  std::int64_t slot_bytes = 0;
  Order order = Order::kept;

  virtual ~Reducer() = default;

  virtual void clear(std::byte* slots, std::int64_t count) const = 0;
  // Row i of `rows` goes into the slot whose u32 number is numbers[i], in order.
  virtual void fold(std::byte* slots, Column numbers, Column rows, std::int64_t count) const = 0;
  // Slot i of `later`, which are `spacing` slots apart, goes into slot i.
  virtual void merge(std::byte* slots, const std::byte* later, std::int64_t spacing,
                     std::int64_t count) const = 0;
  virtual void load(std::byte* slots, std::int64_t first_bin, std::int64_t count) const = 0;
  virtual void store(const std::byte* slots, std::int64_t first_bin, std::int64_t count) const = 0;
};

template <class T>
auto bytes_of(const MatrixView<T>& x) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  constexpr std::int64_t kSize = sizeof(T);
  return MatrixView<Byte>{reinterpret_cast<Byte*>(x.data), x.rows, x.cols, x.row_stride * kSize,
                          x.col_stride * kSize};
}

template <class T, class Accumulator, class Operator>
class ReducerOf final : public Reducer {
 public:
  ReducerOf(MatrixView<const T> in, MatrixView<T> out, Accumulator identity, Operator op,
            Order freedom)
      : out_(out), width_(out.cols), identity_(identity), op_(op) {
    values = bytes_of(in);
    bins = bytes_of(out);
    value_bytes = sizeof(T);
    slot_bytes = width_ * static_cast<std::int64_t>(sizeof(Accumulator));
    order = freedom;
  }

  void clear(std::byte* slots, std::int64_t count) const override {
    std::fill_n(typed(slots), count * width_, identity_);
  }

  void fold(std::byte* slots, Column numbers, Column rows, std::int64_t count) const override {
    const auto fold_numbers = [&](const Column to, const Column from) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < count; ++i) {
        Accumulator& slot = typed(slots)[to.get<std::uint32_t>(i)];
        slot = op_(slot, static_cast<Accumulator>(from.get<T>(i)));
      }
    };
    // The usual steps, as constants, halve the loop's bookkeeping.
    constexpr std::int64_t kSize = sizeof(T);
    const bool usual = numbers.step == 4 && rows.step == kSize;
    if (width_ == 1 && usual) return fold_numbers({numbers.data, 4}, {rows.data, kSize});
    if (width_ == 1) return fold_numbers(numbers, rows);
    const std::int64_t step = values.col_stride / static_cast<std::int64_t>(sizeof(T));
    for (std::int64_t i = 0; i < count; ++i) {
      combine(typed(slots) + numbers.get<std::uint32_t>(i) * width_,
              reinterpret_cast<const T*>(rows.data + i * rows.step), step, width_);
    }
  }

  void merge(std::byte* slots, const std::byte* later, std::int64_t spacing,
             std::int64_t count) const override {
    if (width_ == 1) return combine(typed(slots), typed(later), spacing, count);
    for (std::int64_t i = 0; i < count; ++i) {
      combine(typed(slots) + i * width_, typed(later) + i * spacing * width_, 1, width_);
    }
  }

  void load(std::byte* slots, std::int64_t first_bin, std::int64_t count) const override {
    each(typed(slots), first_bin, count,
         [](Accumulator& slot, const T& bin) { slot = static_cast<Accumulator>(bin); });
  }

  void store(const std::byte* slots, std::int64_t first_bin, std::int64_t count) const override {
    each(typed(slots), first_bin, count,
         [](const Accumulator& slot, T& bin) { bin = static_cast<T>(slot); });
  }

 private:
  static Accumulator* typed(std::byte* slots) { return reinterpret_cast<Accumulator*>(slots); }
  static const Accumulator* typed(const std::byte* slots) {
    return reinterpret_cast<const Accumulator*>(slots);
  }

  // Here and below the compiler makes a vectorised copy of the loop for a step of 1.
  template <class From>
  void combine(Accumulator* to, const From* from, std::int64_t step, std::int64_t count) const {
    for (std::int64_t j = 0; j < count; ++j)
      to[j] = op_(to[j], static_cast<Accumulator>(from[j * step]));
  }

  template <class Slot, class Copy>
  void each(Slot* slots, std::int64_t first_bin, std::int64_t count, const Copy& copy) const {
    const bool one_run = width_ == 1;
    const std::int64_t length = one_run ? count : width_;
    const std::int64_t step = one_run ? out_.row_stride : out_.col_stride;
    for (std::int64_t i = 0; i < (one_run ? 1 : count); ++i) {
      T* run = &out_(first_bin + i, 0);
      for (std::int64_t j = 0; j < length; ++j) copy(slots[i * length + j], run[j * step]);
    }
  }

  MatrixView<T> out_;
  std::int64_t width_;
  Accumulator identity_;
  Operator op_;
};

enum class Number : std::uint8_t { i32, u32, i64, u64, f32, f64 };

template <class T>
constexpr Number number_of() {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "Lesto takes 32- and 64-bit numbers");
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Number::f32 : Number::f64;
  if (std::is_signed_v<T>) return sizeof(T) == 4 ? Number::i32 : Number::i64;
  return sizeof(T) == 4 ? Number::u32 : Number::u64;
}

template <class Byte>
struct Numbers {
  template <class T>
  explicit Numbers(const MatrixView<T>& x)
      : bytes(bytes_of(x)), type(number_of<std::remove_const_t<T>>()) {}

  MatrixView<Byte> bytes;
  Number type;
};

// What says where each value goes: an index, or else a number that falls between two edges.
struct Keys {
  Numbers<const std::byte> keys;
  bool has_edges = false;
  const void* edges = nullptr;  // of the keys' type
  std::int64_t edge_count = 0;
};

}  // namespace lesto::detail
