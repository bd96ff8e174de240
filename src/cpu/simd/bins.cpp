// From indices and samples to bins, and from bins to slots.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/bins.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/bins.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

using detail::Number;
using std::int64_t;

constexpr Tag<int64_t> kI64;
constexpr Index kWide = kLanesOf<int64_t>;

void to_slots(const int64_t* bins, Index count, const Window& window, std::uint32_t* slots,
              std::uint64_t* outside) {
  const Tag<std::uint64_t> wide;
  const hn::Rebind<std::uint32_t, Tag<std::uint64_t>> narrow;
  const auto first_bin = Set(wide, window.bins.first);
  const auto size = Set(wide, window.bins.count);
  const auto turns = Set(wide, (1 << window.spread) - 1);
  const auto spare = Set(wide, window.bins.count << window.spread);
  const int spread = window.spread;
  auto item = Iota(wide, 0);
  for (Index first = 0; first < count; first += 64) {
    const Index some = std::min<Index>(64, count - first);
    std::uint64_t inside_bits = 0;
    for_vectors<int64_t>(some, [&](Index i, auto lanes) LESTO_INLINE {
      const auto offset = BitCast(wide, load_lanes(kI64, bins + first + i, lanes)) - first_bin;
      const auto inside = offset < size;
      const auto slot = IfThenElse(inside, ShiftLeftSame(offset, spread) + And(item, turns),
                                   spare + And(item, Set(wide, Window::kSpareSlots - 1)));
      store_lanes(TruncateTo(narrow, slot), narrow, slots + first + i, lanes);
      std::array<std::uint8_t, 8> bits{};
      StoreMaskBits(wide, inside, bits.data());
      inside_bits |= std::uint64_t{bits[0]} << i;
      item += Set(wide, kWide);
    });
    outside[first / 64] = ~inside_bits & (UINT64_MAX >> (64 - some));
  }
}

template <class I>
void widen_as(const I* indices, Index count, int64_t* bins) {
  for (Index i = 0; i < count; ++i) bins[i] = indices[i];
}

void widen(const std::byte* indices, Number type, Index count, int64_t* bins) {
  type == Number::i32 ? widen_as(reinterpret_cast<const std::int32_t*>(indices), count, bins)
                      : widen_as(reinterpret_cast<const std::uint32_t*>(indices), count, bins);
}

// A binary search, a level at a time for all samples, so that no step waits for the one before.
template <class T>
void search_as(const T* x, Index count, std::span<const T> edges, int64_t* bins) {
  using Place = hwy::MakeSigned<T>;
  const Tag<T> tag;
  const Tag<Place> places;
  alignas(64) std::array<Place, BinKernels::kMostItems> found{};
  for (Index left = std::ssize(edges) - 1; left > 1; left -= left / 2) {
    for_vectors<T>(count, [&](Index i, auto lanes) LESTO_INLINE {
      const auto low = Load(places, &found[i]);
      const auto middle = low + Set(places, static_cast<Place>(left / 2));
      const auto below = load_lanes(tag, x + i, lanes) < GatherIndex(tag, edges.data(), middle);
      Store(IfThenElse(RebindMask(places, below), low, middle), places, &found[i]);
    });
  }
  const T first = edges.front();
  const T last = edges.back();
  for (Index i = 0; i < count; ++i)
    bins[i] = found[i] | ((Place{x[i] >= first} & Place{x[i] <= last}) - 1);
}

void search(const std::byte* x, Index count, const detail::Keys& keys, int64_t* bins) {
  with_number(keys.keys.type, [&]<class T>(T) HWY_ATTR {
    search_as(reinterpret_cast<const T*>(x), count,
              std::span(static_cast<const T*>(keys.edges), keys.edge_count), bins);
  });
}

template <class T>
bool guess_as(const T* samples, Index count, const EvenEdges& edges, int64_t* bins) {
  const Tag<double> wide;
  const auto [low, high, scale, margin] = edges;
  auto any_unsure = FirstN(wide, 0);
  for_vectors<double>(count, [&, low = low, high = high, scale = scale, margin = margin](
                                 Index i, auto lanes) LESTO_INLINE {
    Doubles x;
    if constexpr (std::is_same_v<T, double>) {
      x = load(samples + i, lanes);
    } else {
      x = PromoteTo(wide, load_lanes(hn::Rebind<float, Tag<double>>(), samples + i, lanes));
    }
    const auto inside = And(x >= like(x, low), x <= like(x, high));
    const Doubles place = (x - like(x, low)) * like(x, scale);
    const Doubles bin = Floor(place);
    const auto sure = And(place - bin > like(x, margin), place - bin < like(x, 1 - margin));
    const Doubles answer =
        IfThenElse(inside, IfThenElse(sure, bin, like(x, BinKernels::kUnsure)), like(x, -1));
    store_lanes(ConvertTo(kI64, answer), kI64, bins + i, lanes);
    any_unsure = Or(any_unsure, AndNot(sure, inside));
  });
  return !AllFalse(wide, any_unsure);
}

bool guess(const std::byte* x, Number type, Index count, const EvenEdges& edges, int64_t* bins) {
  return type == Number::f32 ? guess_as(reinterpret_cast<const float*>(x), count, edges, bins)
                             : guess_as(reinterpret_cast<const double*>(x), count, edges, bins);
}

constexpr BinKernels kTable{to_slots, widen, search, guess};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
BinKernels bin_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
