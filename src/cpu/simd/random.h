#pragma once

#include "cpu/isa.h"
#include "ops/random.h"

// The inner loops of random fills.
namespace lesto::cpu {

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

StreamKernels stream_kernels(Isa isa);
DrawKernels draw_kernels(Isa isa);

}  // namespace lesto::cpu
