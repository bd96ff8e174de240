// The Tandem stream of core/tandem.h, with one chunk in each lane.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/random.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

using tandem::kChunksPerGroup;
using tandem::kRowsPerGroup;
using tandem::kRowWords;

constexpr Index kSlabChunks = RandomKernels::kSlabGroups * kChunksPerGroup;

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
      : o_{Iota(kU32, 0) + Set(kU32, tandem::low(number)), Set(kU32, tandem::high(number)),
           Set(kU32, tandem::kStreamDomain), Set(kU32, tandem::kStreamExtra)},
        h_{Set(kU32, key.words[0]), Set(kU32, key.words[1]), Set(kU32, key.words[2]),
           Set(kU32, key.words[3])} {
    for (const std::uint32_t constant : tandem::kRoundConstants) {
      Quad visible = next();
      visible.w0 = Xor(visible.w0, Set(kU32, constant));
      o_ = h_;
      h_ = visible;
    }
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

// Puts the blocks of the slab's chunks from `chunk` on into row `row` of groups that have `rows`.
HWY_INLINE void store_blocks(const Quad& blocks, Index chunk, Index row, Index rows,
                             std::uint32_t* slab) {
  constexpr Index kTogether = std::min<Index>(kLanes, kChunksPerGroup);
  std::array<std::uint32_t, 4 * kLanes> words;
  StoreInterleaved4(blocks.w0, blocks.w1, blocks.w2, blocks.w3, kU32, words.data());
  for (Index lane = 0; lane < kLanes; lane += kTogether) {
    const Index group = (chunk + lane) / kChunksPerGroup;
    std::copy_n(&words[4 * lane], 4 * kTogether,
                slab + (group * rows + row) * kRowWords + chunk % kChunksPerGroup * 4);
  }
}

void fill_words(const tandem::Key& key, Index slab, std::uint32_t* out) {
  for (Index chunk = 0; chunk < kSlabChunks; chunk += kLanes) {
    Chunks chunks(key, slab * kSlabChunks + chunk);
    for (Index row = 0; row < kRowsPerGroup; ++row) {
      store_blocks(chunks.next(), chunk, row, kRowsPerGroup, out);
    }
  }
}

// Comparing bit planes from the lowest up takes one AND or OR a plane, and the result is the mask.
void fill_mask(const tandem::Key& key, Index slab, std::uint16_t keep, std::uint32_t* out) {
  constexpr Index kPlanes = 16;
  for (Index chunk = 0; chunk < kSlabChunks; chunk += kLanes) {
    Chunks chunks(key, slab * kSlabChunks + chunk);
    for (Index row = 0; row < kRowsPerGroup / kPlanes; ++row) {
      Quad below{Zero(kU32), Zero(kU32), Zero(kU32), Zero(kU32)};
      for (Index plane = 0; plane < kPlanes; ++plane) {
        const auto fold = [&](Words so_far, Words bits) LESTO_INLINE {
          return ((keep >> plane) & 1) != 0 ? Or(so_far, bits) : And(so_far, bits);
        };
        const Quad bits = chunks.next();
        below = {fold(below.w0, bits.w0), fold(below.w1, bits.w1), fold(below.w2, bits.w2),
                 fold(below.w3, bits.w3)};
      }
      store_blocks(below, chunk, row, kRowsPerGroup / kPlanes, out);
    }
  }
}

constexpr RandomKernels kTable{fill_words, fill_mask};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
RandomKernels random_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
