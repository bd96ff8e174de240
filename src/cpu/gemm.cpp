// The matrix product. b is packed whole; a task then takes a block of c through all of k:
//
//   for each block of k                 its part of b stays in L2
//     for each strip of six rows        its part of a stays in L1
//       for each panel of b             a tile of c stays in registers
//       after the last block of k, the epilogue, while the strip is in L1
//
// Only the blocks of k shape the arithmetic, and their size is fixed.
#include <unistd.h>

#include <array>
#include <optional>

#include "core/stopwatch.h"
#include "cpu/loops.h"
#include "cpu/multiplier.h"

namespace lesto::cpu {
namespace {

// Chosen with `bench train` on `small` and `base`, which change by under 3% at half or twice these.
constexpr Index kBlockSteps = 256;
constexpr Index kBlockRows = 192;
// Multiply-adds that repay handing a task to another thread: about five microseconds.
constexpr Index kTaskWork = Index{1} << 18;

ops::Operand block_of(const ops::Operand& x, Range rows, Range cols) {
  if (x.transposed) std::swap(rows, cols);
  return {x.view.block(rows.first, cols.first, rows.count, cols.count), x.transposed};
}

// Cuts [0, size) into `parts` nearly equal ranges that start on multiples of `unit`.
struct Partition {
  Index size;
  Index unit;
  Index parts;

  Index units() const { return ceil_div(size, unit); }
  Range operator[](Index i) const {
    const Index first = units() * i / parts * unit;
    return {first, std::min(size, units() * (i + 1) / parts * unit) - first};
  }
};

// Where the panels of a packed b lie: block of k after block of k, each across all columns.
class PackedLayout {
 public:
  PackedLayout(const Multiplier& multiplier, const ops::Operand& b)
      : depth_(b.rows()),
        block_depth_(kBlockSteps * multiplier.values_per_step()),
        padded_cols_(multiplier.padded(b.cols())),
        multiplier_(multiplier) {}

  Index bytes() const { return checked_product(4 * multiplier_.steps(depth_), padded_cols_); }
  // An empty sum has a block too, so that its epilogue runs.
  Index blocks() const { return std::max<Index>(1, ceil_div(depth_, block_depth_)); }
  Range depth(Index block) const {
    return {block * block_depth_, std::min(block_depth_, depth_ - block * block_depth_)};
  }
  Index steps(Index block) const { return multiplier_.steps(depth(block).count); }
  // `col` starts a panel.
  Index word_offset(Index block, Index col) const {
    return block * kBlockSteps * padded_cols_ + col * steps(block);
  }

 private:
  Index depth_;
  Index block_depth_;
  Index padded_cols_;
  const Multiplier& multiplier_;
};

struct Grid {
  Partition rows;
  Partition cols;

  Index tasks() const { return rows.parts * cols.parts; }
};

// As many as let a block of b fill half of L2, up to 512, where a strip's sums crowd L1.
Index block_cols(const ops::Gemm& op, const Multiplier& multiplier) {
  static const Index cache = std::max<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10);
  const Index steps = std::clamp<Index>(multiplier.steps(op.a.cols()), 1, kBlockSteps);
  return std::min<Index>(512, cache / 2 / (4 * steps));
}

// Blocks that fit the caches, halved along their longer side until each thread has several.
Grid make_grid(const Context& context, const ops::Gemm& op) {
  const ProductKernels& tile = context.kernels.product;
  const Index cols = block_cols(op, Multiplier(context.kernels, op.a.view.type));
  Grid grid{{op.c.rows, tile.tile_rows, ceil_div(op.c.rows, kBlockRows)},
            {op.c.cols, tile.panel_cols, ceil_div(op.c.cols, cols)}};
  if (context.threads() == 1) return grid;
  // Fewer rows than a few tiles take as long as those: the time goes on reading b.
  const Index work = std::max(op.c.rows, 2 * tile.tile_rows) * op.c.cols * op.a.cols();
  const Index wanted = std::min<Index>(work / kTaskWork, Index{2} * context.threads());
  while (grid.tasks() < wanted) {
    const bool wide = op.c.cols / grid.cols.parts > 2 * op.c.rows / grid.rows.parts;
    const bool can_cut_cols = grid.cols.parts < grid.cols.units();
    const bool can_cut_rows = grid.rows.parts < grid.rows.units();
    if (!can_cut_cols && !can_cut_rows) break;
    Partition& side = can_cut_cols && (wide || !can_cut_rows) ? grid.cols : grid.rows;
    side.parts = std::min(side.units(), 2 * side.parts);
  }
  // An odd task at the end would leave all threads but one idle.
  while (grid.tasks() > context.threads() && grid.tasks() < 16 * context.threads() &&
         grid.tasks() % context.threads() != 0 && grid.rows.parts < grid.rows.units()) {
    ++grid.rows.parts;
  }
  return grid;
}

// Where an epilogue is at most one addition, the micro-kernel can finish c itself. This is what it
// then adds, with the shape of c.
std::optional<ConstView> sole_addend(const ops::Gemm& op) {
  const ops::Epilogue& e = op.epilogue;
  if (op.c.type != DType::f32 || e.scale != 1 || e.activation != ops::Activation::none ||
      e.keep_input || e.mask || (e.bias && e.accumulate)) {
    return std::nullopt;
  }
  if (e.bias) return ConstView{e.bias.buffer, e.bias.offset, op.c.rows, op.c.cols, 0};
  return e.accumulate ? op.c : View();
}

// `next_rows` are those that this thread is likely to take next.
void multiply_block(const Kernels& kernels, const ops::Gemm& op, const float* packed, Range rows,
                    Range cols, Range next_rows) {
  const Multiplier multiplier(kernels, op.a.view.type);
  const PackedLayout layout(multiplier, op.b);
  const Index strip_rows = kernels.product.tile_rows;
  const Index strips = ceil_div(rows.count, strip_rows);
  const bool one_block = layout.blocks() == 1;  // then every strip can use the same sums
  const std::optional<ConstView> addend = sole_addend(op);
  const bool direct =
      addend && (one_block || !*addend) && multiplier.padded(cols.count) == cols.count;
  Scratch scratch;
  const View sums = multiplier.take(scratch, one_block ? strip_rows : rows.count, cols.count);
  for (Index block = 0; block < layout.blocks(); ++block) {
    const Range depth = layout.depth(block);
    const bool last = block + 1 == layout.blocks();
    Scratch block_scratch;
    const ConstView a = multiplier.left(block_of(op.a, rows, depth), block_scratch);
    const Panels b{packed + layout.word_offset(block, cols.first), cols.count, layout.steps(block)};
    const ConstView next_a =
        block_of(op.a, last ? next_rows : rows, layout.depth(last ? 0 : block + 1)).view;
    for (Index strip = 0; strip < strips; ++strip) {
      const Index row = strip * strip_rows;
      const Index count = std::min(strip_rows, rows.count - row);
      // Activations outgrow the caches, and rows this short end before the hardware fetches ahead.
      const auto own = [&]<class V>(V whole) {
        return last && whole ? whole.block(rows.first + row, cols.first, count, cols.count) : V();
      };
      const Range share = Partition{next_a.rows, 1, strips}[strip];
      const std::array<ConstView, 3> upcoming{own(op.c), own(op.epilogue.slope_at),
                                              next_a.row_range(share.first, share.count)};
      const View strip_sums = sums.row_range(one_block ? 0 : row, count);
      const bool finishes = last && direct;
      multiplier.multiply(a.row_range(row, count), b, depth.count,
                          finishes ? own(op.c) : strip_sums,
                          block > 0  ? strip_sums
                          : finishes ? own(*addend)
                                     : ConstView(),
                          upcoming);
      if (last && !direct)
        kernels.element.finish(op.epilogue, strip_sums, op.c, rows.first + row, cols.first);
    }
  }
}

}  // namespace

Index packed_bytes(const Kernels& kernels, const ops::Operand& b, DType a_type) {
  const Multiplier multiplier(kernels, a_type);
  return PackedLayout(multiplier, b).bytes();
}

void run(Context& context, const ops::Pack& op) {
  const Multiplier multiplier(context.kernels, op.a_type);
  const PackedLayout layout(multiplier, op.b);
  if (op.out.cols != layout.bytes()) {
    fail("pack: expected room for {} bytes, got {}", layout.bytes(), op.out.cols);
  }
  const Index panel_cols = context.kernels.product.panel_cols;
  const Index task_cols = round_up(Context::chunk_rows(layout.steps(0)), panel_cols);
  const Partition cols{op.b.cols(), panel_cols, ceil_div(op.b.cols(), task_cols)};
  context.parallel(layout.blocks() * cols.parts, [&](Index task) {
    const Index block = task / cols.parts;
    const Range own = cols[task % cols.parts];
    context.kernels.pack.right(block_of(op.b, layout.depth(block), own), multiplier.pairs(),
                               at<float>(op.out) + layout.word_offset(block, own.first));
  });
}

void run(Context& context, const ops::Gemm& op) {
  if (op.c.size() == 0) return;
  const Index bytes = packed_bytes(context.kernels, op.b, op.a.view.type);
  Scratch scratch;
  ConstView packed = op.b.packed;
  if (!packed) {
    const View room = scratch.take(1, bytes, DType::u8);
    run(context, ops::Pack{op.b, op.a.view.type, room});
    packed = room;
  } else if (packed.cols != bytes) {
    fail("gemm: b was packed for another shape or type");
  }
  const Grid grid = make_grid(context, op);
  // Neighbouring tasks share their columns, so a thread's next block of b is the one that it has.
  context.parallel(grid.tasks(), [&](Index task) {
    multiply_block(context.kernels, op, at<float>(packed), grid.rows[task % grid.rows.parts],
                   grid.cols[task / grid.rows.parts],
                   grid.rows[(task + context.threads()) % grid.rows.parts]);
  });
}

// The best of several bursts on all threads at once.
double measure_peak(Context& context, DType type) {
  constexpr int kBursts = 10;
  constexpr Index kRounds = 4'000'000;
  const bool pairs = Multiplier(context.kernels, type).pairs();
  double best = 0;
  for (int burst = 0; burst < kBursts; ++burst) {
    std::atomic<double> multiply_adds = 0;
    const Stopwatch watch;
    context.parallel(context.threads(),
                     [&](Index) { multiply_adds += context.kernels.product.spin(pairs, kRounds); });
    best = std::max(best, 2 * multiply_adds / watch.seconds());
  }
  return best;
}

}  // namespace lesto::cpu
