#include "nn/embedding.h"

#include <algorithm>
#include <cmath>

namespace lesto::nn {
namespace {

Slot add_positions(Parameters& parameters, const Architecture& architecture,
                   std::string_view side) {
  return parameters.add({fmt::format("model.{}.embed_positions.weight", side)},
                        architecture.max_positions, architecture.width, Role::positions);
}

}  // namespace

Embedding::Embedding(Parameters& parameters, const Architecture& architecture)
    : scale_(architecture.scale_embedding ? std::sqrt(static_cast<double>(architecture.width)) : 1),
      pad_id_(architecture.pad_id),
      table_(parameters.add({"model.shared.weight"}, architecture.vocabulary, architecture.width,
                            Role::embedding)),
      output_bias_(
          parameters.add({"final_logits_bias"}, 1, architecture.vocabulary, Role::output_bias)),
      positions_{add_positions(parameters, architecture, "encoder"),
                 add_positions(parameters, architecture, "decoder")} {}

Embedding::Saved Embedding::forward(Pass& pass, Side side, Tokens ids, Tokens positions) const {
  const ops::Embed op{.ids = pass.upload(ids),
                      .positions = pass.upload(positions),
                      .table = pass.parameters[table_],
                      .position_table = pass.parameters[positions_[static_cast<int>(side)]],
                      .scale = scale_,
                      .mask = pass.dropout(std::ssize(ids), table_.cols),
                      .out = pass.wide_scratch(std::ssize(ids), table_.cols)};
  pass.run(op);
  pass.lap(Part::embedding);
  return op;
}

void Embedding::backward(Pass& pass, const Saved& saved, View d_out) const {
  const View d_table = pass.gradient(table_);
  pass.run(ops::Convert{d_out, d_out, {.scale = scale_, .mask = saved.mask}});
  pass.run(ops::ReduceByIndex{saved.ids, d_out, d_table});
  // CTranslate2's converter drops the pad row and takes it to be zero, so it must stay so.
  pass.run(ops::Zero{d_table.row_range(pad_id_, 1)});
  pass.lap(Part::embedding, Phase::backward);
}

// A block of logits should fit the last cache. But each block reads the whole table and adds to its
// whole gradient, so it has at least as many rows as the table is wide.
Index Embedding::block_rows(DType logits) const {
  constexpr Index kBlockBytes = Index{8} << 20;
  return round_up(std::max(table_.cols, kBlockBytes / (table_.rows * size_of(logits))), 16);
}

// Each row starts on a cache line, whatever the vocabulary's size.
View Embedding::logits_room(Pass& pass, Index rows, DType type) const {
  return pass.scratch(rows, round_up(table_.rows, 32), type).col_range(0, table_.rows);
}

View Embedding::losses(Pass& pass, ConstView x, Tokens targets, double smoothing, View d_x) const {
  const View losses = pass.wide_scratch(x.rows, 1);
  const auto scope = pass.temporaries();
  const View target_ids = pass.upload(targets);
  const auto packed = [&](ops::Operand b) {
    if (b.packed) return b;
    const View room = pass.scratch(1, pass.backend.packed_bytes(b, x.type), DType::u8);
    pass.run(ops::Pack{b, x.type, room});
    b.packed = room;
    return b;
  };
  const ops::Operand table_t = packed(pass.parameters.factor(table_));
  const ops::Operand table = pass.training() ? packed({pass.parameters[table_]}) : ops::Operand();
  // Narrow logits will do for a gradient, but a score deserves all its digits.
  const DType type = pass.training() ? x.type : losses.type;
  const Index block = std::min(x.rows, block_rows(type));
  const View room = logits_room(pass, block, type);

  for (Index first = 0; first < x.rows; first += block) {
    const Index count = std::min(block, x.rows - first);
    const ConstView rows = x.row_range(first, count);
    const View logits = room.row_range(0, count);
    pass.run(ops::Gemm{{rows}, table_t, logits, {.bias = pass.parameters[output_bias_]}});
    pass.lap(Part::output);
    pass.run(ops::CrossEntropy{logits, target_ids.row_range(first, count), smoothing,
                               losses.row_range(first, count), pass.training()});
    pass.lap(Part::loss);
    if (!pass.training()) continue;
    const ConstView d_logits = logits;
    pass.run(ops::Gemm{{d_logits}, table, d_x.row_range(first, count)});
    pass.run(
        ops::Gemm{ops::transposed(d_logits), {rows}, pass.gradient(table_), {.accumulate = true}});
    pass.lap(Part::output, Phase::backward);
  }
  return losses;
}

void Embedding::predict(Pass& pass, ConstView x, View log_probabilities, View ids) const {
  const Index block = block_rows(log_probabilities.type);
  for (Index first = 0; first < x.rows; first += block) {
    const auto scope = pass.temporaries();
    const Index count = std::min(block, x.rows - first);
    const View logits = logits_room(pass, count, log_probabilities.type);
    pass.run(ops::Gemm{{x.row_range(first, count)},
                       pass.parameters.factor(table_),
                       logits,
                       {.bias = pass.parameters[output_bias_]}});
    pass.run(
        ops::TopK{logits, log_probabilities.row_range(first, count), ids.row_range(first, count)});
  }
}

}  // namespace lesto::nn
