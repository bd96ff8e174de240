// Random fills. Any slab of a stream can be made on its own, so tasks need no order.
#include <array>
#include <cstring>

#include "cpu/loops.h"
#include "cpu/memory.h"

namespace lesto::cpu {
namespace {

// Calls fill(slab, items) for each slab that `count` items reach into.
template <class Fill>
void for_each_slab(Context& context, Index count, Index per_slab, const Fill& fill) {
  constexpr Index kTaskSlabs = 32;
  context.parallel_ranges(ceil_div(count, per_slab), kTaskSlabs, [&](Range slabs) {
    for (Index slab = slabs.first; slab < slabs.end(); ++slab) {
      fill(slab, Range{slab * per_slab, std::min(per_slab, count - slab * per_slab)});
    }
  });
}

}  // namespace

void run(Context& context, const ops::UniformFill& op) {
  const auto low = static_cast<float>(op.low);
  const auto span = static_cast<float>(op.high - op.low);
  for_each_slab(context, op.out.size(), RandomKernels::kSlabWords, [&](Index slab, Range items) {
    std::array<std::uint32_t, RandomKernels::kSlabWords> words;
    context.kernels.random.words(op.key, slab, words.data());
    float* out = at<float>(op.out) + items.first;
    for (Index i = 0; i < items.count; ++i) {
      out[i] = low + span * (static_cast<float>(words[i] >> 8) * 0x1p-24F);
    }
  });
}

void run(Context& context, const ops::MaskFill& op) {
  using Slab = std::array<std::uint32_t, RandomKernels::kSlabMaskWords>;
  for_each_slab(context, op.out.size(), sizeof(Slab), [&](Index slab, Range bytes) {
    Slab words;
    context.kernels.random.mask(op.key, slab, op.keep, words.data());
    std::memcpy(at<std::byte>(op.out) + bytes.first, words.data(), bytes.count);
  });
}

}  // namespace lesto::cpu
