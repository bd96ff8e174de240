#include "nn/parameters.h"

namespace lesto::nn {

Slot Parameters::add(const std::vector<std::string>& names, Index rows, Index cols, Role role) {
  constexpr Index kAlignment = 16;  // a cache line of f32
  const Index count = std::ssize(names);
  const bool is_matrix = role == Role::matrix || role == Role::embedding;
  const Slot slot{extent_, is_matrix ? rows * count : rows, is_matrix ? cols : cols * count,
                  slots_++};
  for (Index i = 0; i < count; ++i) {
    table_.push_back({names[i], role, {extent_ + i * rows * cols, rows, cols, slot.number}});
  }
  if (is_matrix) matrices_.push_back(slot);
  extent_ += round_up(count * rows * cols, kAlignment);
  if (trains(role)) {
    if (trainable_extent_ != slot.offset) fail("{} trains, so it must come earlier", names[0]);
    trainable_extent_ = extent_;
  }
  return slot;
}

Index Parameters::trainable_count() const {
  Index count = 0;
  for (const Parameter& parameter : table_) {
    if (trains(parameter.role)) count += parameter.slot.rows * parameter.slot.cols;
  }
  return count;
}

void Parameters::allocate(ops::Backend& backend) {
  weights_ = backend.zeros(1, extent_, backend.wide_type());
}

void Parameters::freeze(ops::Backend& backend, DType narrow) {
  packed_.assign(slots_, {});
  packed_room_ = std::make_unique<Arena>(backend.make_arena());
  for (const Slot& slot : matrices_) {
    const ops::Operand b = factor(slot);
    const View room = packed_room_->take(1, backend.packed_bytes(b, narrow), DType::u8);
    backend.run(ops::Pack{b, narrow, room});
    packed_[slot.number] = room;
  }
}

ops::Operand Parameters::factor(const Slot& slot) const {
  return {(*this)[slot], true, packed_.empty() ? ConstView() : packed_[slot.number]};
}

}  // namespace lesto::nn
