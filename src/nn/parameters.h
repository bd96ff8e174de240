#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ops/backend.h"

namespace lesto::nn {

enum class Role : std::uint8_t { matrix, embedding, bias, gain, positions, output_bias };

constexpr bool trains(Role role) { return role < Role::positions; }

// Where a matrix lies in any flat buffer that is laid out like the weights.
struct Slot {
  Index offset = 0;
  Index rows = 0;
  Index cols = 0;
  Index number = 0;

  template <class B>
  BasicView<B> in(const BasicView<B>& flat) const {
    return flat.col_range(offset, rows * cols).reshaped(rows, cols);
  }
};

// A tensor under its Hugging Face name. A slot may hold several, one after another.
struct Parameter {
  std::string name;
  Role role;
  Slot slot;
};

// The weights as one flat buffer, and the table of what lies where. Those that train come first.
class Parameters {
 public:
  // One slot for [rows, cols] tensors that are used as one: stacked, or joined if each is a row.
  Slot add(const std::vector<std::string>& names, Index rows, Index cols, Role role);

  const std::vector<Parameter>& table() const { return table_; }
  Index trainable_count() const;
  // The length of the flat buffer's leading part that trains, alignment gaps included.
  Index trainable_extent() const { return trainable_extent_; }

  // Makes room for the weights, all zero. Nothing may be added afterwards.
  void allocate(ops::Backend& backend);
  // Packs the matrices for products with `narrow` activations. They must not change afterwards.
  void freeze(ops::Backend& backend, DType narrow);

  View flat() const { return weights_.view; }
  View operator[](const Slot& slot) const { return slot.in(flat()); }
  // The transpose of an [out, in] matrix, as a right-hand factor; packed if frozen.
  ops::Operand factor(const Slot& slot) const;

 private:
  std::vector<Parameter> table_;
  std::vector<Slot> matrices_;
  Index slots_ = 0;
  Index extent_ = 0;
  Index trainable_extent_ = 0;
  ops::Tensor weights_;
  std::unique_ptr<Arena> packed_room_;
  std::vector<ConstView> packed_;  // by slot number
};

}  // namespace lesto::nn
