#pragma once

#include <cmath>
#include <cstdint>

#include "cpu/isa.h"
#include "ops/operations.h"

// The inner loops, compiled once for each instruction set. Each runs on one thread.
namespace lesto::cpu {

struct Range {
  Index first = 0;
  Index count = 0;

  Index end() const { return first + count; }
};

// Products run on 32-bit words. A word is one f32 or, with `pairs`, two bf16 values that are
// neighbours along k; a step is one word further along k.
//
// The right-hand factor is packed in panels: `panel_cols` columns side by side, step after step.
// The last panel is only as wide as its columns, rounded up to whole vectors and padded with zeros.
struct Panels {
  const float* words = nullptr;
  Index cols = 0;
  Index steps = 0;
};

// c = a b + addend, over the first c.cols columns and `steps` steps of b. Each element is one
// ascending chain of multiply-adds, wherever it lies.
struct Product {
  ConstView a;  // [c.rows, at least `steps` words]
  Panels b;
  Index steps = 0;
  View c;            // f32; its rows need room for whole vectors
  ConstView addend;  // optional, like c; it may be c, or one row with a stride of 0
  bool pairs = false;
  std::span<const ConstView> upcoming;  // fetched into the cache meanwhile
};

struct ProductKernels {
  Index lanes;
  Index tile_rows;
  Index panel_cols;
  bool has_pairs;
  void (*multiply)(const Product& product);
  // Multiply-adds on registers alone. Returns how many it did.
  double (*spin)(bool pairs, Index rounds);
};

struct PackKernels {
  // Row-major words; the rows of `out` need room for whole vectors.
  void (*left)(const ops::Operand& a, bool pairs, View out);
  void (*right)(const ops::Operand& b, bool pairs, float* panels);
};

struct ElementKernels {
  // Puts epilogue(in) at (row, col) of `out`, which the epilogue's own views line up with.
  void (*finish)(const ops::Epilogue& epilogue, const ConstView& in, const View& out, Index row,
                 Index col);
  void (*add_rows)(const ConstView& in, float* sums);
  void (*embed)(const ops::Embed& op, Range rows);
};

struct NormKernels {
  void (*forward)(const ops::AddNorm& op, Range rows);
  // Adds the rows' share of the parameters' gradients to d_gain and d_bias, not to those of `op`.
  void (*backward)(const ops::AddNormBackward& op, Range rows, float* d_gain, float* d_bias);
};

inline float score_scale(Index head_width) { return 1 / std::sqrt(static_cast<float>(head_width)); }

// Where one head of one sentence lies.
struct HeadPlace {
  Index number = 0;
  Index width = 0;
  Range queries;
  Range keys;

  template <class V>
  V part(const V& all, Range rows) const {
    return all.block(rows.first, number * width, rows.count, width);
  }
  template <class V>
  V of_queries(const V& all) const {
    return part(all, queries);
  }
  template <class V>
  V of_keys(const V& all) const {
    return part(all, keys);
  }
  View log_sums(const ops::Attention& op) const {
    return op.log_sums.block(queries.first, number, queries.count, 1);
  }
};

// A block of one head's queries. All but `scores` are filled with zeros up to whole vectors.
struct SoftmaxBlock {
  Index head = 0;
  Index first_query = 0;  // as a row of q
  Index first_seen = 0;   // keys that the first query sees; when causal, each sees one more
  View scores;            // f32 [queries, keys]: q k', overwritten
  View weights;           // narrow: the dropped-out softmax
  ConstView d_weights;    // f32, backward only: d_out v'
  View d_scores;          // narrow, backward only
};

struct AttentionKernels {
  void (*softmax)(const ops::Attention& op, const SoftmaxBlock& block);
  void (*softmax_backward)(const ops::AttentionBackward& op, const SoftmaxBlock& block);
  // `scores` is f32 [heads, at least the row's keys].
  void (*decode)(const ops::DecodeAttention& op, Index row, View scores);
};

struct NarrowAttentionKernels {
  Index widest;
  void (*forward)(const ops::Attention& op, const HeadPlace& head);
  void (*backward)(const ops::AttentionBackward& op, const HeadPlace& head);
};

struct VocabularyKernels {
  // `spare` holds a row of f32.
  void (*cross_entropy)(const ops::CrossEntropy& op, Range rows, float* spare);
  void (*top_k)(const ops::TopK& op, Range rows);
};

struct OptimizerKernels {
  double (*sum_squares)(const float* x, Index count);
  void (*adam)(const ops::Adam& op, Range range, float gradient_scale);
};

// Both work on slab number `slab` of a stream: as many groups as the widest vectors make at once.
struct RandomKernels {
  static constexpr Index kSlabGroups = 2;
  static constexpr Index kSlabWords = kSlabGroups * tandem::kGroupWords;
  static constexpr Index kSlabMaskWords = kSlabWords / 16;

  void (*words)(const tandem::Key& key, Index slab, std::uint32_t* out);
  void (*mask)(const tandem::Key& key, Index slab, std::uint16_t keep, std::uint32_t* out);
};

ProductKernels product_kernels(Isa isa);
PackKernels pack_kernels(Isa isa);
ElementKernels element_kernels(Isa isa);
NormKernels norm_kernels(Isa isa);
AttentionKernels attention_kernels(Isa isa);
NarrowAttentionKernels narrow_attention_kernels(Isa isa);
VocabularyKernels vocabulary_kernels(Isa isa);
OptimizerKernels optimizer_kernels(Isa isa);
RandomKernels random_kernels(Isa isa);

struct Kernels {
  explicit Kernels(Isa chosen) : isa(chosen) {}

  Isa isa;
  ProductKernels product = product_kernels(isa);
  PackKernels pack = pack_kernels(isa);
  ElementKernels element = element_kernels(isa);
  NormKernels norm = norm_kernels(isa);
  AttentionKernels attention = attention_kernels(isa);
  NarrowAttentionKernels narrow_attention = narrow_attention_kernels(isa);
  VocabularyKernels vocabulary = vocabulary_kernels(isa);
  OptimizerKernels optimizer = optimizer_kernels(isa);
  RandomKernels random = random_kernels(isa);
};

// Treats denormals as zero while it lives: on Intel processors each would cost a hundred cycles.
// The caller's own mode comes back afterwards.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  unsigned saved_ = 0;
};

}  // namespace lesto::cpu
