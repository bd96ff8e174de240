#pragma once

#include <array>

#include "nn/stack.h"

namespace lesto::nn {

// The one table that turns tokens into vectors on both sides, and vectors into logits.
class Embedding {
 public:
  using Saved = ops::Embed;

  // Adds the last parameters that train, and then those that do not.
  Embedding(Parameters& parameters, const Architecture& architecture);

  // out = dropout(scale table[ids] + position[positions])
  Saved forward(Pass& pass, Side side, Tokens ids, Tokens positions) const;
  // Uses up d_out.
  void backward(Pass& pass, const Saved& saved, View d_out) const;

  // The loss of each row of x against its target, wide [rows, 1]. When training it goes backward
  // too, while the logits are at hand, and leaves the gradient of x in d_x.
  View losses(Pass& pass, ConstView x, Tokens targets, double smoothing, View d_x) const;

  // The best next tokens after each row of x.
  void predict(Pass& pass, ConstView x, View log_probabilities, View ids) const;

 private:
  Index block_rows(DType logits) const;
  View logits_room(Pass& pass, Index rows, DType type) const;

  double scale_;
  std::int32_t pad_id_;
  Slot table_;
  Slot output_bias_;
  std::array<Slot, 2> positions_;  // by side
};

}  // namespace lesto::nn
