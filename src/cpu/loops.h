#pragma once

#include "cpu/context.h"

// Each operation's loop nest and its partition among threads. These are compiled once; the inner
// loops come from the context's kernels.
namespace lesto::cpu {

// gemm.cpp
Index packed_bytes(const Kernels& kernels, const ops::Operand& b, DType a_type);
double measure_peak(Context& context, DType type);
void run(Context& context, const ops::Pack& op);
void run(Context& context, const ops::Gemm& op);

// attention.cpp
void run(Context& context, const ops::Attention& op);
void run(Context& context, const ops::AttentionBackward& op);
void run(Context& context, const ops::DecodeAttention& op);

// rows.cpp
void check_indices(std::string_view operation, ConstView indices, Index limit);
void run(Context& context, const ops::Convert& op);
void run(Context& context, const ops::Zero& op);
void run(Context& context, const ops::ColumnSums& op);
void run(Context& context, const ops::ReduceByIndex& op);
void run(Context& context, const ops::Embed& op);
void run(Context& context, const ops::AddNorm& op);
void run(Context& context, const ops::AddNormBackward& op);
void run(Context& context, const ops::CrossEntropy& op);
void run(Context& context, const ops::TopK& op);

// random.cpp
void run(Context& context, const ops::UniformFill& op);
void run(Context& context, const ops::MaskFill& op);

// optimizer.cpp
void run(Context& context, const ops::SumSquares& op);
void run(Context& context, const ops::Adam& op);

}  // namespace lesto::cpu
