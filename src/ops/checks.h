#pragma once

#include "ops/operations.h"

// Each throws an Error that names the operand, what was expected and what came.
namespace lesto::ops {

void check(const Gemm& op, DType wide);
void check(const Pack& op, DType wide);
void check(const Convert& op, DType wide);
void check(const Zero& op, DType wide);
void check(const ColumnSums& op, DType wide);
void check(const ReduceByIndex& op, DType wide);
void check(const UniformFill& op, DType wide);
void check(const MaskFill& op, DType wide);
void check(const Embed& op, DType wide);
void check(const AddNorm& op, DType wide);
void check(const AddNormBackward& op, DType wide);
void check(const Attention& op, DType wide);
void check(const AttentionBackward& op, DType wide);
void check(const DecodeAttention& op, DType wide);
void check(const CrossEntropy& op, DType wide);
void check(const Predict& op, DType wide);
void check(const SumSquares& op, DType wide);
void check(const Adam& op, DType wide);

}  // namespace lesto::ops
