#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <iosfwd>
#include <limits>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lesto/error.h"

namespace lesto {

using Bits128 = std::array<std::uint64_t, 2>;  // least significant first

// An IEEE 754 half-precision number.
struct Float16 {
  std::uint16_t bits;
};

// A std::vector, std::array or std::span whose elements can be written.
template <class R>
concept Fillable = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
    std::ranges::output_range<R, std::ranges::range_value_t<R>>;

struct FillOptions {
  int threads = 0;              // at most; 0 is every core. Small fills take fewer.
  std::string device = "auto";  // or "cpu", "opencl[:N]" or "cuda[:N]"
};

struct IntegerOptions {
  bool endpoint = false;  // whether `high` may be drawn
  int threads = 0;
  std::string device = "auto";
};

// Tandem8x32, a random-access generator by Jessica Cox (github.com/tandem-rng/spec). It is not for
// secrets. A value depends only on the key and its position, so a fill cut into pieces, or run on
// any threads, equals the whole fill. It is a standard uniform random bit generator too.
class Generator {
 public:
  using Key = std::array<std::uint32_t, 4>;
  using result_type = std::uint64_t;

  explicit Generator(std::uint64_t seed, std::uint64_t seed_high = 0);
  // The chunk length is a power of two up to 65536; each gives another stream.
  explicit Generator(const Key& key, std::uint64_t position = 0, std::uint32_t chunk_length = 32);

  const Key& key() const { return key_; }
  std::uint32_t chunk_length() const { return chunk_length_; }
  // In bits. A draw of w bits starts at the next multiple of w.
  std::uint64_t position() const { return position_; }
  // To any position below 2^63, at once.
  void seek(std::uint64_t position);

  // Independent generators. The first two depend on the key alone; `fork` depends on the position
  // too, and moves it on.
  Generator split(std::uint64_t index) const;
  Generator purpose(std::uint64_t use) const;
  std::vector<Generator> fork(std::uint64_t count);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return next<result_type>(); }

  // The stream itself, as bool, any integer type or Bits128.
  template <Fillable R, class T = std::ranges::range_value_t<R>>
  requires std::integral<T> || std::same_as<T, Bits128>
  void bits(R&& out, const FillOptions& options = {}) {
    fill({std::same_as<T, bool> ? Kind::boolean : Kind::bits, options.threads, options.device},
         out);
  }

  // Uniform in [0, 1), as Float16, float or double, or in each part of a std::complex. As char32_t,
  // uniform among the Unicode scalar values.
  template <Fillable R, class T = std::ranges::range_value_t<R>>
  void random(R&& out, const FillOptions& options = {}) {
    if constexpr (std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>) {
      auto* parts = reinterpret_cast<typename T::value_type*>(std::ranges::data(out));
      random(std::span(parts, 2 * std::ranges::size(out)), options);
    } else {
      static_assert(kIsReal<T> || std::same_as<T, Float16> || std::same_as<T, char32_t>);
      fill({std::same_as<T, char32_t> ? Kind::character : Kind::uniform, options.threads,
            options.device},
           out);
    }
  }

  // As float or double. Floats come in pairs, so cut a fill of them at even elements only.
  template <Fillable R>
  void standard_normal(R&& out, const FillOptions& options = {}) {
    static_assert(kIsReal<std::ranges::range_value_t<R>>);
    fill({Kind::normal, options.threads, options.device}, out);
  }

  template <Fillable R>
  void standard_exponential(R&& out, const FillOptions& options = {}) {
    static_assert(kIsReal<std::ranges::range_value_t<R>>);
    fill({Kind::exponential, options.threads, options.device}, out);
  }

  // Uniform in [low, high), without bias. The elements' type must hold every such value.
  template <Fillable R, std::integral T = std::ranges::range_value_t<R>>
  void integers(std::integral auto low, std::integral auto high, R&& out,
                const IntegerOptions& options = {}) {
    fill({Kind::bounded, options.threads, options.device, static_cast<std::uint64_t>(low),
          largest_offset<T>(low, high, options)},
         out);
  }

  // One of them. It draws again where a fill would turn to a side stream, so the two may part ways.
  template <std::integral T>
  T integers(std::integral auto low, T high, const IntegerOptions& options = {}) {
    return static_cast<T>(static_cast<std::uint64_t>(low) +
                          up_to(largest_offset<T>(low, high, options)));
  }

  // Indices into `weights`, each as likely as its weight, which need not sum to 1.
  void choice(std::span<const double> weights, std::span<std::int64_t> out,
              const FillOptions& options = {});

  friend bool operator==(const Generator& a, const Generator& b) {
    return a.key_ == b.key_ && a.position_ == b.position_ && a.chunk_length_ == b.chunk_length_;
  }
  // As six decimal numbers: the key, the position and the chunk length.
  friend std::ostream& operator<<(std::ostream& stream, const Generator& generator);
  friend std::istream& operator>>(std::istream& stream, Generator& generator);

 private:
  enum class Kind : std::uint8_t {
    boolean,
    bits,
    uniform,
    character,
    normal,
    exponential,
    bounded
  };

  struct Request {
    Kind kind;
    int threads;
    const std::string& device;
    std::uint64_t low = 0;
    std::uint64_t most = 0;  // above `low`
  };

  template <class T>
  static constexpr bool kIsReal = std::same_as<T, float> || std::same_as<T, double>;

  template <class T>
  static std::uint64_t largest_offset(auto low, auto high, const IntegerOptions& options) {
    const auto refuse = [&](const std::string& expected) {
      throw Error("integers: expected " + expected + ", got " + std::to_string(low) + " and " +
                  std::to_string(high));
    };
    if (options.endpoint ? std::cmp_greater(+low, +high) : std::cmp_greater_equal(+low, +high))
      refuse("low below high");
    const auto last = high - (options.endpoint ? 0 : 1);
    if (std::cmp_less(+low, +std::numeric_limits<T>::min()) ||
        std::cmp_greater(last, +std::numeric_limits<T>::max())) {
      refuse("bounds that the result's type holds");
    }
    return static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(low);
  }

  template <class R>
  void fill(const Request& request, R& out) {
    fill(request, std::ranges::data(out), std::ranges::size(out), sizeof(*std::ranges::data(out)));
  }
  void fill(const Request& request, void* out, std::size_t count, std::size_t element_bytes);

  template <class Word>
  Word next() {
    constexpr std::uint64_t kBits = 8 * sizeof(Word);
    constexpr std::uint64_t kRowBits = 8 * sizeof visible_;
    const std::uint64_t start = (position_ + kBits - 1) / kBits * kBits;
    if (start / kRowBits != row_) load_row(start / kRowBits);
    position_ = start + kBits;
    Word word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(&visible_) + start % kRowBits / 8,
                sizeof word);
    return word;
  }
  void load_row(std::uint64_t row);
  std::uint64_t up_to(std::uint64_t most);

  Key key_;
  std::uint64_t position_ = 0;
  std::uint32_t chunk_length_ = 32;
  // A cache for single draws: the eight chunks as they stand at one row of the stream.
  std::uint64_t row_ = UINT64_MAX;
  std::array<Key, 8> visible_{};
  std::array<Key, 8> hidden_{};
};

}  // namespace lesto
