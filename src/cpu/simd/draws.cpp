// From the bits of a Tandem stream to the elements of a fill. The specification fixes every
// rounding, so the order of operations here is not free.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/draws.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/math-inl.h"
#include "cpu/simd/random.h"
#include "ops/ziggurat.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

using std::uint32_t;
using std::uint64_t;

// The part of a fill that one call makes.
struct Piece {
  const ops::RandomFill& fill;
  Index first;
  Index count;
  const std::byte* bits;
  std::byte* out;

  template <class Word>
  const Word* draws() const {
    return reinterpret_cast<const Word*>(bits);
  }
  template <class T>
  T* elements() const {
    return reinterpret_cast<T*>(out);
  }
};

// The top 24 or 53 bits of each draw, as a whole number.
template <class T>
HWY_INLINE Vector<T> top_bits(Vector<Bits<T>> draws) {
  const auto top = hn::ShiftRight<8 * sizeof(T) - std::numeric_limits<T>::digits>(draws);
  return ConvertTo(Tag<T>(), BitCast(Tag<hwy::MakeSigned<T>>(), top));
}

template <class T>
HWY_INLINE Vector<T> uniform(Vector<Bits<T>> draws) {
  return top_bits<T>(draws) * Set(Tag<T>(), std::numeric_limits<T>::epsilon() / 2);
}

// -ln(1 - u)
HWY_INLINE Doubles exponential(Doubles u) { return minus_two_log(like(u, 1) - u) * like(u, 0.5); }

// In f32 the plain form fails statistical tests, so the quotient is carried as y + remainder / d.
HWY_INLINE Floats exponential(Floats u) {
  Floats m, e;
  reduce(splat(1) - u, m, e);
  const Floats numerator = splat(2) - (m + m);
  const Floats d = m + splat(1);
  const Floats d_error = m - (d - splat(1));
  const Floats inverse = splat(1) / d;
  const Floats y = numerator * inverse;
  const Floats remainder = fused(Neg(y), d_error, fused(Neg(y), d, numerator));
  const Floats powers = e * splat(0x1.62e4p-1);
  const Floats head = powers + y;
  const Floats rest =
      fused(remainder, inverse, fused(e, splat(0x1.7f7d1cp-20), y - (head - powers)));
  const Floats square = y * y;
  return head +
         fused(y * square, horner(square, 0x1.55555cp-4, 0x1.997c26p-7, 0x1.2ee78ap-9), rest);
}

// Each element is `function` of its uniform.
template <class T, class Function>
HWY_INLINE void from_uniforms(const Piece& piece, const Function& function) {
  const Bits<T>* draws = piece.draws<Bits<T>>();
  T* out = piece.elements<T>();
  for_vectors<T>(piece.count, [&](Index i, auto lanes) LESTO_INLINE {
    store(function(uniform<T>(LoadU(Tag<Bits<T>>(), draws + i))), out + i, lanes);
  });
}

// Box and Muller: a radius and an angle make two elements.
void normal_f32(const Piece& piece) {
  const auto* draws = piece.draws<uint32_t>();
  auto* out = piece.elements<float>();
  const Index count = piece.count;
  for (Index i = 0; i < count; i += 2 * kLanes) {
    Words first, second;
    LoadInterleaved2(kU32, draws + i, first, second);
    const Floats radius = Sqrt(minus_two_log(splat(1) - uniform<float>(first)));
    const Floats turns = uniform<float>(second);
    const auto nearest_quarter =
        ConvertTo(Tag<std::int32_t>(), MulAdd(turns, splat(4), splat(0.5)));
    const Floats rest = MulAdd(ConvertTo(kF32, nearest_quarter), splat(-0.25), turns);
    const Floats angle = fused(rest, splat(-0x1.777a5cp-23), rest * splat(0x1.921fb6p2));
    const Floats square = angle * angle;
    const Floats sine =
        angle * horner(square, 1, -0x1.555556p-3, 0x1.11110ep-7, -0x1.a013a8p-13, 0x1.6dbdf2p-19);
    const Floats cosine = horner(square, 1, -0.5, 0x1.55554cp-5, -0x1.6c0e08p-10, 0x1.9a6f0ep-16);

    const Words quarter = BitCast(kU32, nearest_quarter);
    const auto odd = RebindMask(kF32, TestBit(quarter, Set(kU32, 1)));
    const auto sign = [](Words q) LESTO_INLINE {
      return BitCast(kF32, hn::ShiftLeft<30>(And(q, Set(kU32, 2))));
    };
    const Floats x = radius * Xor(IfThenElse(odd, sine, cosine), sign(quarter + Set(kU32, 1)));
    const Floats y = radius * Xor(IfThenElse(odd, cosine, sine), sign(quarter));
    float last[2 * kLanes];
    const bool whole = i + 2 * kLanes <= count;
    StoreInterleaved2(x, y, kF32, whole ? out + i : last);
    if (!whole) std::copy_n(last, count - i, out + i);
  }
}

// The one element in 230 whose draw is not surely under the curve. A candidate holds its layer in
// bits 0 to 9, its sign in bit 10 and its size in the rest.
HWY_NOINLINE double finish_normal(uint64_t candidate, tandem::Stream side) {
  using namespace ops::ziggurat;
  const auto next_uniform = [&] {
    return static_cast<double>(side.next_as<uint64_t>() >> 11) * 0x1p-53;
  };
  for (;; candidate = side.next_as<uint64_t>()) {
    const uint64_t layer = candidate % 1024;
    const double sign = (candidate & 1024) != 0 ? -1 : 1;
    const auto size = static_cast<std::int64_t>(candidate >> 11);
    const double z = static_cast<double>(size) * kLayers[layer].scale;
    if (size < kLayers[layer].threshold) return sign * z;
    while (layer == 0) {
      const double x = GetLane(exponential(Set(Tag<double>(), next_uniform()))) / kTailStart;
      const double y = GetLane(exponential(Set(Tag<double>(), next_uniform())));
      if (y + y >= x * x) return sign * (kTailStart + x);
    }
    const double height =
        kHeights[layer] + next_uniform() * (kHeights[layer + 1] - kHeights[layer]);
    if (GetLane(minus_two_log(Set(Tag<double>(), height))) > z * z) return sign * z;
  }
}

void normal_f64(const Piece& piece) {
  constexpr Index kBatch = 128;
  constexpr Index kWidth = kLanesOf<double>;
  const Tag<uint64_t> words;
  const Tag<std::int64_t> integers;
  const tandem::Key sides = piece.fill.key.purpose(ops::kNormalSides);
  for (Index first = 0; first < piece.count; first += kBatch) {
    const uint64_t* draws = piece.draws<uint64_t>() + first;
    double* out = piece.elements<double>() + first;
    const Index count = std::min(kBatch, piece.count - first);
    uint64_t layers[2 * kBatch];  // plain copies are quicker than the processor's gathers
#pragma GCC unroll 8
    for (Index i = 0; i < round_up(count, kWidth); ++i) {
      std::memcpy(layers + 2 * i, &ops::ziggurat::kLayers[draws[i] % 1024], 16);
    }
    for_vectors<double>(count, [&](Index i, auto lanes) LESTO_INLINE {
      Vector<uint64_t> scale, threshold;
      LoadInterleaved2(words, layers + 2 * i, scale, threshold);
      const auto draw = LoadU(words, draws + i);
      const Doubles sign =
          And(BitCast(Tag<double>(), hn::ShiftLeft<53>(draw)), SignBit(Tag<double>()));
      store(Or(top_bits<double>(draw) * BitCast(Tag<double>(), scale), sign), out + i, lanes);
      const auto size = BitCast(integers, hn::ShiftRight<11>(draw));
      if (HWY_LIKELY(AllTrue(integers, size < BitCast(integers, threshold)))) return;
      for (Index j = i; j < std::min(i + kWidth, count); ++j) {
        if (draws[j] >> 11 < layers[2 * j + 1]) continue;
        out[j] = finish_normal(draws[j], piece.fill.side_stream(sides, piece.first + first + j));
      }
    });
  }
}

// The loops from here on are plain enough for the compiler to vectorise where that pays.
template <class Word, class T, class Function>
HWY_INLINE void from_draws(const Piece& piece, const Function& function) {
  const Word* HWY_RESTRICT draws = piece.draws<Word>();
  T* HWY_RESTRICT out = piece.elements<T>();
  for (Index i = 0, count = piece.count; i < count; ++i)
    out[i] = static_cast<T>(function(draws[i]));
}

template <class Word, class T>
void bounded_as(const Piece& piece) {
  const tandem::Bounded<Word> range(piece.fill.most);
  const auto low = static_cast<T>(piece.fill.low);
  Word rejections = 0;
  from_draws<Word, T>(piece, [&](Word x) LESTO_INLINE {
    rejections += range.accepts(x) ? 0 : 1;
    return low + range.value(x);
  });
  if (rejections == 0) return;
  const tandem::Key sides =
      piece.fill.key.purpose(sizeof(Word) == 4 ? ops::kBoundedSides : ops::kWideBoundedSides);
  for (Index i = 0; i < piece.count; ++i) {
    if (range.accepts(piece.draws<Word>()[i])) continue;
    tandem::Stream side = piece.fill.side_stream(sides, piece.first + i);
    piece.elements<T>()[i] =
        static_cast<T>(low + range.first([&] { return side.next_as<Word>(); }));
  }
}

void bounded(const Piece& piece) {
  if (piece.fill.draw_bits() == 64) return bounded_as<uint64_t, uint64_t>(piece);
  static constexpr std::array kBySize{
      bounded_as<uint32_t, std::uint8_t>, bounded_as<uint32_t, std::uint16_t>,
      bounded_as<uint32_t, uint32_t>, bounded_as<uint32_t, uint64_t>};
  kBySize[std::countr_zero<uint64_t>(piece.fill.element_bytes)](piece);
}

void choice(const Piece& piece) {
  const ops::AliasTable::Column* columns = piece.fill.table->columns.data();
  const uint64_t count = piece.fill.table->columns.size();
  const tandem::Bounded<uint64_t> across(count - 1);
  const tandem::Bounded<uint64_t> within(piece.fill.table->capacity - 1);
  from_draws<uint64_t, uint64_t>(piece, [&](uint64_t x) LESTO_INLINE {
    const uint64_t j = across.value(x);
    const uint64_t own = within.value(x * count) < columns[j].cut ? UINT64_MAX : 0;
    return (j & own) |
           (columns[j].alias & ~own);  // a branch would be guessed wrongly half the time
  });
}

void character(const Piece& piece) {
  constexpr uint64_t kSurrogates = 0x800;
  constexpr tandem::Bounded<uint64_t> kValues(0x10ffff - kSurrogates);
  from_draws<uint64_t, uint32_t>(piece, [&](uint64_t x) LESTO_INLINE {
    return kValues.value(x) + (kValues.value(x) >= 0xd800 ? kSurrogates : 0);
  });
}

// Eleven bits; all but 0 are normal numbers in f16, so only the exponent's bias differs from f32.
void uniform_f16(const Piece& piece) {
  from_draws<std::uint16_t, std::uint16_t>(piece, [](std::uint16_t x) LESTO_INLINE {
    const auto bits = std::bit_cast<std::int32_t>(static_cast<float>(x >> 5) * 0x1p-11F);
    return std::max((bits >> 13) - ((127 - 15) << 10), 0);
  });
}

void boolean(const Piece& piece) {
  const Tag<std::uint8_t> bytes;
  const auto* bits = piece.draws<std::uint8_t>();
  auto* out = piece.elements<std::uint8_t>();
  const Index skipped = (piece.fill.start + piece.first) % 8;
  for (Index i = 0; i < piece.count;) {
    const Index bit = skipped + i;
    if (bit % 8 == 0 && i + kLanesOf<std::uint8_t> <= piece.count) {
      StoreU(IfThenElseZero(LoadMaskBits(bytes, bits + bit / 8), Set(bytes, 1)), bytes, out + i);
      i += kLanesOf<std::uint8_t>;
    } else {
      out[i++] = (bits[bit / 8] >> (bit % 8)) & 1;
    }
  }
}

void make(const ops::RandomFill& fill, Range elements, const std::byte* bits, std::byte* out) {
  const Piece piece{fill, elements.first, elements.count, bits, out};
  const bool wide = fill.element_bytes == 8;
  const auto as_is = [](auto u) LESTO_INLINE { return u; };
  const auto as_exponential = [](auto u) LESTO_INLINE { return exponential(u); };
  switch (fill.draw) {
    case ops::Draw::boolean:
      return boolean(piece);
    case ops::Draw::bits:
      return static_cast<void>(std::memcpy(out, bits, elements.count * fill.element_bytes));
    case ops::Draw::uniform:
      if (fill.element_bytes == 2) return uniform_f16(piece);
      return wide ? from_uniforms<double>(piece, as_is) : from_uniforms<float>(piece, as_is);
    case ops::Draw::character:
      return character(piece);
    case ops::Draw::normal:
      return wide ? normal_f64(piece) : normal_f32(piece);
    case ops::Draw::exponential:
      return wide ? from_uniforms<double>(piece, as_exponential)
                  : from_uniforms<float>(piece, as_exponential);
    case ops::Draw::bounded:
      return bounded(piece);
    case ops::Draw::choice:
      return choice(piece);
  }
}

constexpr DrawKernels kTable{make};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
DrawKernels draw_kernels(Isa isa) { return LESTO_FOR_ISA(isa, kTable); }
}  // namespace lesto::cpu
#endif
