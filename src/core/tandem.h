#pragma once

#include <array>
#include <bit>
#include <cstdint>

// Tandem8x32 with K = 32, a random-access generator by Jessica Cox (github.com/tandem-rng/spec).
// This is the scalar form, for keys and short draws; back ends have their own wide fills.
namespace lesto::tandem {

using Words = std::array<std::uint32_t, 4>;

// The stream is a run of groups. A group is 32 rows; a row is one step of eight chunks side by
// side.
inline constexpr int kChunksPerGroup = 8;
inline constexpr int kRowsPerGroup = 32;
inline constexpr int kRowWords = 4 * kChunksPerGroup;
inline constexpr int kGroupWords = kRowsPerGroup * kRowWords;

inline constexpr std::uint32_t kWeyl = 0x9e3779b9;
inline constexpr std::uint32_t kStreamDomain = 0x9e3779b9;
inline constexpr std::uint32_t kStreamExtra = 0x94d049bb;
inline constexpr std::array<std::uint32_t, 8> kRoundConstants{
    0xd17cc1b7, 0xa7220a94, 0xfe13abe8, 0xfa9a6ee0, 0xedb14acc, 0x9e21c820, 0xff28b1d5, 0xef5de2b0};

constexpr std::uint32_t low(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
constexpr std::uint32_t high(std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32); }

struct State {
  Words visible;
  Words hidden;
};

constexpr State step(const State& state) {
  const auto& [o, h] = state;
  const std::uint64_t a = std::uint64_t{o[0]} * (h[0] | 1);
  const std::uint64_t b = std::uint64_t{o[2]} * (h[1] | 1);
  const std::uint32_t first = o[1] ^ high(b) ^ low(b);
  const std::uint32_t t = h[0] ^ std::rotl(h[1], 7);
  return {
      {first, std::rotl(low(b), 16) ^ h[2], o[3] ^ high(a) ^ low(a), std::rotl(low(a), 16) ^ h[3]},
      {(t + kWeyl) ^ first, h[1] ^ std::rotl(h[2], 13), h[2] ^ std::rotl(h[3], 22),
       h[3] ^ std::rotl(t, 3)}};
}

constexpr State mix(const Words& key, std::uint64_t counter, std::uint32_t domain,
                    std::uint32_t extra = 0) {
  State state{{low(counter), high(counter), domain, extra}, key};
  for (const std::uint32_t constant : kRoundConstants) {
    state = step(state);
    state.visible[0] ^= constant;
    state = {state.hidden, state.visible};
  }
  return state;
}

// Names a stream. Children are independent of their parent and of each other.
struct Key {
  Words words{};

  static constexpr Key from_seed(std::uint64_t seed) {
    return {mix({low(seed), high(seed), 0, 0}, 0, 0xa54ff53a).visible};
  }
  constexpr Key purpose(std::uint64_t use) const { return {mix(words, use, 0xcd9e8d57).visible}; }
  constexpr Key split(std::uint64_t i) const {
    const State state = mix(words, i / 2, 0xbb67ae85);
    return {i % 2 == 0 ? state.visible : state.hidden};
  }
};

// Reads a stream from its start, a word at a time.
class Stream {
 public:
  explicit Stream(const Key& key) : key_(key) {}

  std::uint32_t next() {
    const std::uint64_t word = position_++;
    State& chunk = chunks_[word / 4 % kChunksPerGroup];
    if (word % 4 == 0) {
      if (word % kGroupWords < kRowWords) {
        const std::uint64_t number = word / kGroupWords * kChunksPerGroup + word % kRowWords / 4;
        chunk = mix(key_.words, number, kStreamDomain, kStreamExtra);
      }
      chunk = step(chunk);
    }
    return chunk.visible[word % 4];
  }

  // Uniform in [0, bound) for bound > 0, by Lemire's method.
  std::uint32_t below(std::uint32_t bound) {
    for (const std::uint32_t biased = -bound % bound;;) {
      const std::uint64_t product = std::uint64_t{next()} * bound;
      if (low(product) >= biased) return high(product);
    }
  }

 private:
  Key key_;
  std::uint64_t position_ = 0;
  std::array<State, kChunksPerGroup> chunks_{};
};

}  // namespace lesto::tandem
