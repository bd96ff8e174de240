#pragma once

#include <span>
#include <vector>

#include "core/index.h"
#include "core/tandem.h"

namespace lesto::ops {

// Walker's alias table, in exact integers: column j gives j if a draw below `capacity` is below its
// cut, and otherwise its alias.
struct AliasTable {
  struct Column {
    std::uint64_t cut;
    std::uint32_t alias;
  };

  // The weights are finite, none is negative and one is positive.
  explicit AliasTable(std::span<const double> weights);

  std::uint64_t capacity = 0;
  std::vector<Column> columns;
};

// The purposes of the keys whose children are the side streams.
inline constexpr std::uint64_t kNormalSides = 0x4e524d3634;
inline constexpr std::uint64_t kBoundedSides = 0x424c573332;
inline constexpr std::uint64_t kWideBoundedSides = 0x424c573634;

// What an element is made of its draw.
enum class Draw : std::uint8_t {
  boolean,
  bits,
  uniform,
  character,
  normal,
  exponential,
  bounded,
  choice
};

// Element i is made of the `draw_bits()` bits of the stream that follow those of element i - 1.
struct RandomFill {
  tandem::Key key;
  std::uint32_t chunk_length = tandem::kRowsPerGroup;
  std::uint64_t start = 0;  // in bits, a multiple of draw_bits()
  Index count = 0;
  Draw draw = Draw::bits;
  Index element_bytes = 4;
  std::uint64_t low = 0;  // bounded elements are from low to low + most
  std::uint64_t most = 0;
  const AliasTable* table = nullptr;  // for a choice

  Index draw_bits() const {
    if (draw == Draw::bounded) return most <= UINT32_MAX ? 32 : 64;
    return draw == Draw::boolean ? 1 : draw == Draw::character ? 64 : 8 * element_bytes;
  }
  // Normals of f32 are made two at a time, of two draws.
  Index elements_together() const { return draw == Draw::normal && element_bytes == 4 ? 2 : 1; }

  // Where an element whose own draw will not serve takes more.
  tandem::Stream side_stream(const tandem::Key& purpose, Index element) const {
    return tandem::Stream(purpose.split(start / draw_bits() + element), chunk_length);
  }
};

}  // namespace lesto::ops
