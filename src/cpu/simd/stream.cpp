// The Tandem stream of core/tandem.h, with one chunk in each lane.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/stream.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "cpu/simd/random.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

using tandem::kChunksPerGroup;
using tandem::kRowsPerGroup;
using tandem::kRowWords;

constexpr Index kSlabChunks = StreamKernels::kSlabGroups * kChunksPerGroup;
constexpr Index kBlocks = kLanes / 4;  // of 128 bits, in a vector
constexpr Index kLine = 64;

// Which chunk each lane has, so that a transpose within blocks leaves them in the stream's order.
constexpr auto kLaneChunks = [] {
  std::array<std::uint32_t, kLanes> chunks{};
  for (Index lane = 0; lane < kLanes; ++lane) chunks[lane] = lane % 4 * kBlocks + lane / 4;
  return chunks;
}();

struct Quad {
  Words w0, w1, w2, w3;
};

template <int kBits>
HWY_INLINE Words rotate_left(Words x) {
  return hn::RotateRight<32 - kBits>(x);
}

// The halves of the 64-bit products a b.
HWY_INLINE void multiply_wide(Words a, Words b, Words& high, Words& low) {
  const hn::ScalableTag<std::uint64_t> wide;
  const auto odd_lanes = [&](Words x) LESTO_INLINE {
    return BitCast(kU32, hn::ShiftRight<32>(BitCast(wide, x)));
  };
  const auto even = MulEven(a, b);
  const auto odd = MulEven(odd_lanes(a), odd_lanes(b));
  high = OddEven(BitCast(kU32, odd), odd_lanes(BitCast(kU32, even)));
  low = OddEven(BitCast(kU32, hn::ShiftLeft<32>(odd)), BitCast(kU32, even));
}

class Chunks {
 public:
  // Chunks `number` onwards; `number` is a multiple of the lanes.
  HWY_INLINE Chunks(const tandem::Key& key, Index number)
      : o_{LoadU(kU32, kLaneChunks.data()) + Set(kU32, tandem::low(number)),
           Set(kU32, tandem::high(number)), Set(kU32, tandem::kStreamDomain),
           Set(kU32, tandem::kStreamExtra)},
        h_{Set(kU32, key.words[0]), Set(kU32, key.words[1]), Set(kU32, key.words[2]),
           Set(kU32, key.words[3])} {}

  // Seeding is one of these for each round constant.
  HWY_INLINE void seed(std::uint32_t constant) {
    Quad visible = next();
    visible.w0 = Xor(visible.w0, Set(kU32, constant));
    o_ = h_;
    h_ = visible;
  }

  HWY_INLINE Quad next() {
    Words a_high, a_low, b_high, b_low;
    multiply_wide(o_.w0, Or(h_.w0, Set(kU32, 1)), a_high, a_low);
    multiply_wide(o_.w2, Or(h_.w1, Set(kU32, 1)), b_high, b_low);
    const Words t = Xor(h_.w0, rotate_left<7>(h_.w1));
    o_ = {Xor(o_.w1, Xor(b_high, b_low)), Xor(rotate_left<16>(b_low), h_.w2),
          Xor(o_.w3, Xor(a_high, a_low)), Xor(rotate_left<16>(a_low), h_.w3)};
    h_ = {Xor(t + Set(kU32, tandem::kWeyl), o_.w0), Xor(h_.w1, rotate_left<13>(h_.w2)),
          Xor(h_.w2, rotate_left<22>(h_.w3)), Xor(h_.w3, rotate_left<3>(t))};
    return o_;
  }

 private:
  Quad o_;  // visible
  Quad h_;  // hidden
};

// The blocks of chunks `chunk` onwards belong in row `step` of their groups. `out` holds the rows
// `wanted`, and others are dropped.
HWY_INLINE void store_blocks(const Quad& q, Index chunk, Index step, Index group_rows, Range wanted,
                             std::uint32_t* out) {
  const Tag<std::uint64_t> wide;
  const auto low01 = BitCast(wide, InterleaveLower(kU32, q.w0, q.w1));
  const auto low23 = BitCast(wide, InterleaveLower(kU32, q.w2, q.w3));
  const auto high01 = BitCast(wide, InterleaveUpper(kU32, q.w0, q.w1));
  const auto high23 = BitCast(wide, InterleaveUpper(kU32, q.w2, q.w3));
  const Vector<std::uint64_t> blocks[]{
      InterleaveLower(wide, low01, low23), InterleaveUpper(wide, low01, low23),
      InterleaveLower(wide, high01, high23), InterleaveUpper(wide, high01, high23)};
  const Index first_row = (chunk >> 3) * group_rows + step - wanted.first;
#pragma GCC unroll 4
  for (Index i = 0; i < 4; ++i) {
    const Index row = first_row + i * kBlocks / kChunksPerGroup * group_rows;
    const Index column = (kLanes < kChunksPerGroup ? chunk & 7 : 0) + i * kBlocks % kChunksPerGroup;
    if (static_cast<std::uint64_t>(row) >= static_cast<std::uint64_t>(wanted.count)) continue;
    StoreU(BitCast(kU32, blocks[i]), kU32, out + row * kRowWords + column * 4);
  }
}

HWY_INLINE void send(Outgoing& outgoing, Index most_lines) {
  const Index lines = std::min(most_lines, outgoing.lines);
  const auto* from = reinterpret_cast<const std::uint32_t*>(outgoing.from);
  auto* to = reinterpret_cast<std::uint32_t*>(outgoing.to);
  for (Index i = 0; i < lines * kLine / 4; i += kLanes) Stream(LoadU(kU32, from + i), kU32, to + i);
  outgoing = {outgoing.from + lines * kLine, outgoing.to + lines * kLine, outgoing.lines - lines};
}

void fill_rows(const tandem::Key& key, Index chunk_length, Range rows, std::uint32_t* out,
               Outgoing outgoing) {
  // A step waits for the one before; with registers for two sets of chunks, they fill the gaps.
  constexpr bool kTwoSets = kTileVectors == 4;
  constexpr Index kTogether = kTwoSets ? 2 * kLanes : kLanes;
  const Index first = rows.first / chunk_length * kChunksPerGroup / kTogether * kTogether;
  const Index end = rows.count == 0 ? 0 : ceil_div(rows.end(), chunk_length) * kChunksPerGroup;
  const Index all_steps =
      ceil_div(end - first, kTogether) * (chunk_length + std::ssize(tandem::kRoundConstants));
  const Index lines_a_step = ceil_div(outgoing.lines, std::max<Index>(all_steps, 1));
  for (Index chunk = first; chunk < end; chunk += kTogether) {
    Chunks a(key, chunk);
    Chunks b(key, chunk + kLanes);
    for (const std::uint32_t constant : tandem::kRoundConstants) {
      a.seed(constant);
      if (kTwoSets) b.seed(constant);
      send(outgoing, lines_a_step);
    }
    const Index steps = std::min(chunk_length, rows.end() - chunk / kChunksPerGroup * chunk_length);
    for (Index step = 0; step < steps; ++step) {
      store_blocks(a.next(), chunk, step, chunk_length, rows, out);
      if (kTwoSets) store_blocks(b.next(), chunk + kLanes, step, chunk_length, rows, out);
      send(outgoing, lines_a_step);
    }
  }
  send(outgoing, outgoing.lines);
}

// Comparing bit planes from the lowest up takes one AND or OR a plane, and the result is the mask.
void fill_mask(const tandem::Key& key, Index slab, std::uint16_t keep, std::uint32_t* out) {
  constexpr Index kPlanes = 16;
  constexpr Index kRows = kRowsPerGroup / kPlanes;
  for (Index chunk = 0; chunk < kSlabChunks; chunk += kLanes) {
    Chunks chunks(key, slab * kSlabChunks + chunk);
    for (const std::uint32_t constant : tandem::kRoundConstants) chunks.seed(constant);
    for (Index row = 0; row < kRows; ++row) {
      Quad below{Zero(kU32), Zero(kU32), Zero(kU32), Zero(kU32)};
      for (Index plane = 0; plane < kPlanes; ++plane) {
        const auto fold = [&](Words so_far, Words bits) LESTO_INLINE {
          return ((keep >> plane) & 1) != 0 ? Or(so_far, bits) : And(so_far, bits);
        };
        const Quad bits = chunks.next();
        below = {fold(below.w0, bits.w0), fold(below.w1, bits.w1), fold(below.w2, bits.w2),
                 fold(below.w3, bits.w3)};
      }
      store_blocks(below, chunk, row, kRows, {0, StreamKernels::kSlabGroups * kRows}, out);
    }
  }
}

constexpr StreamKernels kTable{fill_rows, fill_mask, hwy::FlushStream};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
StreamKernels stream_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
