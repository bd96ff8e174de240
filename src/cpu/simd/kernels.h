#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <tuple>

#include "cpu/isa.h"
#include "lesto/detail/reducer.h"
#include "lesto/kernel_matrix.h"
#include "ops/operations.h"
#include "ops/random.h"

// The inner loops, compiled once for each instruction set. Each runs on one thread.
namespace lesto::cpu {

struct Range {
  Index first = 0;
  Index count = 0;

  Index end() const { return first + count; }
};

// Products run on words, one to a lane; a step is one word further along k. The two values of a
// pair are neighbours along k, and their sums are f32.
enum class Word : std::uint8_t { f32, bf16_pair, f64 };

// The right-hand factor is packed in panels: a tile's columns side by side, step after step. The
// last panel is only as wide as its columns, rounded up to whole vectors and padded with zeros.
struct Panels {
  const std::byte* words = nullptr;
  Index cols = 0;
  Index steps = 0;
  // If set, b is not packed: its rows are so many words apart, and hold whole vectors.
  std::optional<Index> stride;
};

// What a product sums over k, of an element x of a and an element y of b.
struct Term {
  enum class Kind : std::uint8_t {
    product,   // x y
    squared,   // (x - y)^2
    absolute,  // |x - y|
    chi2,      // (x - y)^2 / (x + y), and 0 for two zeros
    power,     // |x - y|^p. Such sums overflow, so each is kept as the logarithm of its p-th root.
  };

  Kind kind = Kind::product;
  double p = 0;
};

// c = a b + addend, over the first c.cols columns and `steps` steps of b. Each element is one
// ascending chain of multiply-adds, wherever it lies.
struct Product {
  ConstView a;  // [c.rows, at least `steps` words]
  Panels b;
  Index steps = 0;
  View c;            // its rows need room for whole vectors
  ConstView addend;  // optional, like c; it may be c, or one row with a stride of 0
  Word word = Word::f32;
  std::span<const ConstView> upcoming;  // fetched into the cache meanwhile
  Term term;
};

struct ProductKernels {
  Index vector_bytes;
  Index tile_rows;
  Index tile_vectors;
  bool has_pairs;
  void (*multiply)(const Product& product);
  // Multiply-adds on registers alone. Returns how many it did.
  double (*spin)(Word word, Index rounds);
};

struct DistanceKernels {
  // For any other term than the product, in f32 or f64.
  void (*multiply)(const Product& product);
};

struct PackKernels {
  // Row-major words; the rows of `out` need room for whole vectors.
  void (*left)(const ops::Operand& a, Word word, View out);
  void (*right)(const ops::Operand& b, Word word, std::byte* panels);
};

// c = alpha a b + beta c for each matrix of three batches in the caller's memory.
template <class T>
struct StridedProduct {
  BatchView<const T> a;
  BatchView<const T> b;
  BatchView<T> c;
  T alpha = 1;
  T beta = 0;
};

// The first two give the bits that a Product would, for sums of one block.
template <class T>
struct StridedKernels {
  static constexpr Index kTinyElements = 64;

  void (*by_element)(const StridedProduct<T>& product, Range matrices);
  // A matrix in each lane, for those of at most kTinyElements.
  void (*across_batch)(const StridedProduct<T>& product, Range matrices);
  // c = alpha sums + beta c
  void (*finish)(const ConstView& sums, const MatrixView<T>& c, T alpha, T beta);
};

// What turns a pair's sum into a kernel's value.
struct KernelFunction {
  KernelOptions options;  // with its gamma
  Term term;
  double unit = 1;  // of the rows, if they were rescaled so that their squares fit
};

template <class T>
struct PairwiseKernels {
  // In place; `sums` has room for whole vectors.
  void (*apply)(const KernelFunction& function, const View& sums);
  void (*transpose)(const MatrixView<T>& from, const MatrixView<T>& to);
  T (*dot)(const T* x, const T* y, Index count);
  // The place of the first element below `limit`, or `count`.
  Index (*first_below)(const T* x, Index count, T limit);
};

// Calls body(T()) with the C++ type of a number.
template <class Body>
auto with_number(detail::Number type, const Body& body) {
  using enum detail::Number;
  if (type == i32) return body(std::int32_t());
  if (type == u32) return body(std::uint32_t());
  if (type == i64) return body(std::int64_t());
  if (type == u64) return body(std::uint64_t());
  return type == f32 ? body(float()) : body(double());
}

// Neighbouring bins that have private slots, `1 << spread` each, in which items take turns.
struct Window {
  Range bins;
  int spread = 0;

  // The last few take what falls outside.
  static constexpr Index kSpareSlots = 8;
  Index slots() const { return (bins.count << spread) + kSpareSlots; }
};

// A guess at the bin of x, (x - low) scale, that is sure if further than `margin` from a whole
// number.
struct EvenEdges {
  double low;
  double high;
  double scale;
  double margin;
};

struct BinKernels {
  static constexpr Index kMostItems = 256;  // at a time
  static constexpr std::int64_t kUnsure = -2;

  // Sets bit i of `outside` if item i is not in the window.
  void (*to_slots)(const std::int64_t* bins, Index count, const Window& window,
                   std::uint32_t* slots, std::uint64_t* outside);
  // Of contiguous numbers.
  void (*widen)(const std::byte* indices, detail::Number type, Index count, std::int64_t* bins);
  // Gives -1 outside the edges.
  void (*search)(const std::byte* x, Index count, const detail::Keys& keys, std::int64_t* bins);
  // Gives -1 outside the edges, and returns whether any is kUnsure.
  bool (*guess)(const std::byte* x, detail::Number type, Index count, const EvenEdges& edges,
                std::int64_t* bins);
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

// Whole cache lines on their way to memory, past the caches.
struct Outgoing {
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  Index lines = 0;
};

// A slab is as many groups of a stream as the widest vectors make at once.
struct StreamKernels {
  static constexpr Index kSlabGroups = 4;
  static constexpr Index kSlabMaskWords = kSlabGroups * tandem::kGroupWords / 16;

  // Sends `outgoing` meanwhile, so that memory and arithmetic work at the same time.
  void (*rows)(const tandem::Key& key, Index chunk_length, Range rows, std::uint32_t* out,
               Outgoing outgoing);
  void (*mask)(const tandem::Key& key, Index slab, std::uint16_t keep, std::uint32_t* out);
  // Makes what this thread has sent visible to others.
  void (*fence)();
};

struct DrawKernels {
  // Makes some elements of a fill. Their draws start in the byte at `bits`, and two vectors past
  // their end may be read.
  void (*make)(const ops::RandomFill& fill, Range elements, const std::byte* bits, std::byte* out);
};

ProductKernels product_kernels(Isa isa);
DistanceKernels distance_kernels(Isa isa);
template <class T>
PairwiseKernels<T> pairwise_kernels(Isa isa);
BinKernels bin_kernels(Isa isa);
PackKernels pack_kernels(Isa isa);
template <class T>
StridedKernels<T> strided_kernels(Isa isa);
ElementKernels element_kernels(Isa isa);
NormKernels norm_kernels(Isa isa);
AttentionKernels attention_kernels(Isa isa);
NarrowAttentionKernels narrow_attention_kernels(Isa isa);
VocabularyKernels vocabulary_kernels(Isa isa);
OptimizerKernels optimizer_kernels(Isa isa);
StreamKernels stream_kernels(Isa isa);
DrawKernels draw_kernels(Isa isa);

struct Kernels {
  explicit Kernels(Isa chosen) : isa(chosen) {}

  Isa isa;
  ProductKernels product = product_kernels(isa);
  DistanceKernels distance = distance_kernels(isa);
  std::tuple<PairwiseKernels<float>, PairwiseKernels<double>> pairwise{
      pairwise_kernels<float>(isa), pairwise_kernels<double>(isa)};
  BinKernels bins = bin_kernels(isa);
  PackKernels pack = pack_kernels(isa);
  std::tuple<StridedKernels<float>, StridedKernels<double>> strided{strided_kernels<float>(isa),
                                                                    strided_kernels<double>(isa)};
  ElementKernels element = element_kernels(isa);
  NormKernels norm = norm_kernels(isa);
  AttentionKernels attention = attention_kernels(isa);
  NarrowAttentionKernels narrow_attention = narrow_attention_kernels(isa);
  VocabularyKernels vocabulary = vocabulary_kernels(isa);
  OptimizerKernels optimizer = optimizer_kernels(isa);
  StreamKernels stream = stream_kernels(isa);
  DrawKernels draws = draw_kernels(isa);
};

// A model has no use for denormals, and on Intel processors each costs a hundred cycles.
enum class Denormals : std::uint8_t { kept, flushed };

// While it lives this thread rounds to nearest, whatever mode its owner had set.
class FloatMode {
 public:
  explicit FloatMode(Denormals denormals);
  ~FloatMode();
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  std::uint64_t saved_ = 0;
};

}  // namespace lesto::cpu
