// Random fills. Any part of a stream can be made on its own, so tasks need no order. A task makes
// the bits of a tile in L1, and then the elements from them.
#include <array>
#include <cstring>

#include "cpu/loops.h"
#include "cpu/memory.h"

namespace lesto::cpu {
namespace {

constexpr Index kRowBits = 32 * tandem::kRowWords;
constexpr Index kCacheLine = 64;
// A larger fill would leave the caches anyway, and to bypass them saves reading it first.
constexpr Index kMostCachedBytes = Index{16} << 20;

// Cuts a fill where the stream's slabs meet, so that no chunk is seeded twice.
class Tiles {
 public:
  explicit Tiles(const ops::RandomFill& fill)
      : fill_(fill),
        bits_(StreamKernels::kSlabGroups * kRowBits *
              std::max<Index>(fill.chunk_length, tandem::kRowsPerGroup)),
        skipped_(static_cast<Index>(fill.start % bits_)) {}

  Index count() const { return ceil_div(skipped_ + fill_.count * fill_.draw_bits(), bits_); }
  Index most_elements() const { return std::min(fill_.count, bits_ / fill_.draw_bits()) + 1; }
  Range elements(Index tile) const { return {first(tile), first(tile + 1) - first(tile)}; }

 private:
  Index first(Index tile) const {
    const Index draws = std::max<Index>(0, tile * bits_ - skipped_) / fill_.draw_bits();
    return std::min(fill_.count, round_up(draws, fill_.elements_together()));
  }

  const ops::RandomFill& fill_;
  Index bits_;
  Index skipped_;
};

// Holds elements until they make whole cache lines of their destination.
class Outbox {
 public:
  // `buffer` starts a line, and has room for two more than are appended at once.
  Outbox(std::byte* buffer, std::byte* to) : buffer_(buffer), held_(buffer), to_(to) {}

  // Room for the next bytes. What was outgoing must have been sent.
  std::byte* append(Index bytes) {
    held_ = static_cast<std::byte*>(std::memmove(buffer_ + misalignment(), held_, count_));
    return held_ + std::exchange(count_, count_ + bytes);
  }

  Outgoing outgoing() {
    copy_out(std::min(count_, (kCacheLine - misalignment()) % kCacheLine));
    const Outgoing lines{held_, to_, count_ / kCacheLine};
    advance(lines.lines * kCacheLine);
    return lines;
  }

  void copy_rest() { copy_out(count_); }

 private:
  Index misalignment() const { return reinterpret_cast<std::intptr_t>(to_) & (kCacheLine - 1); }
  void copy_out(Index bytes) {
    std::memcpy(to_, held_, bytes);
    advance(bytes);
  }
  void advance(Index bytes) {
    held_ += bytes;
    to_ += bytes;
    count_ -= bytes;
  }

  std::byte* buffer_;
  std::byte* held_;
  std::byte* to_;
  Index count_ = 0;
};

void fill_tiles(const Kernels& kernels, const ops::RandomFill& fill, Range some, std::byte* out) {
  const Tiles tiles(fill);
  const Index width = fill.draw_bits();
  const Index size = fill.element_bytes;
  const bool bypass = fill.count * size > kMostCachedBytes;
  Scratch scratch;
  // A row's room at each end, and one for the vectors that are read past the last draw.
  const View bits = scratch.take(1, (tiles.most_elements() * width + 3 * kRowBits) / 8, DType::u8);
  const View held = scratch.take(1, tiles.most_elements() * size + 2 * kCacheLine, DType::u8);
  Outbox outbox(at<std::byte>(held), out + tiles.elements(some.first).first * size);
  for (Index tile = some.first; tile < some.end(); ++tile) {
    const Range elements = tiles.elements(tile);
    const std::uint64_t start = fill.start + elements.first * width;
    const auto offset = static_cast<Index>(start % kRowBits);
    const Index length = round_up(elements.count, fill.elements_together()) * width;
    const Range rows{static_cast<Index>(start / kRowBits), ceil_div(offset + length, kRowBits)};
    kernels.stream.rows(fill.key, fill.chunk_length, rows, at<std::uint32_t>(bits),
                        outbox.outgoing());
    std::byte* to = bypass ? outbox.append(elements.count * size) : out + elements.first * size;
    kernels.draws.make(fill, elements, at<std::byte>(bits, 0, offset / 8), to);
  }
  if (!bypass) return;
  kernels.stream.rows(fill.key, fill.chunk_length, {}, nullptr, outbox.outgoing());
  outbox.copy_rest();
  kernels.stream.fence();
}

}  // namespace

void run(const Context& context, const ops::RandomFill& fill, void* out) {
  if (fill.count == 0) return;
  const Index tiles = Tiles(fill).count();
  const Index task_tiles = std::clamp<Index>(tiles / (8 * context.threads), 16, 256);
  context.parallel_ranges(tiles, task_tiles, [&](Range some) {
    fill_tiles(context.kernels, fill, some, static_cast<std::byte*>(out));
  });
}

void run(const Context& context, const ops::UniformFill& op) {
  float* out = at<float>(op.out);
  run(context, {.key = op.key, .count = op.out.size(), .draw = ops::Draw::uniform}, out);
  const auto low = static_cast<float>(op.low);
  const auto span = static_cast<float>(op.high - op.low);
  context.parallel_ranges(op.out.size(), Context::chunk_rows(1), [&](Range some) {
    for (Index i = some.first; i < some.end(); ++i) out[i] = low + span * out[i];
  });
}

void run(const Context& context, const ops::MaskFill& op) {
  using Slab = std::array<std::uint32_t, StreamKernels::kSlabMaskWords>;
  constexpr Index kSlabBytes = sizeof(Slab);
  context.parallel_ranges(op.out.size(), 16 * kSlabBytes, [&](Range bytes) {
    for (Index first = bytes.first; first < bytes.end(); first += kSlabBytes) {
      Slab words;
      context.kernels.stream.mask(op.key, first / kSlabBytes, op.keep, words.data());
      std::memcpy(at<std::byte>(op.out) + first, words.data(),
                  std::min(kSlabBytes, bytes.end() - first));
    }
  });
}

}  // namespace lesto::cpu
