#include "nn/pass.h"

#include <algorithm>
#include <cmath>

namespace lesto::nn {

View Pass::upload(Tokens values, Index cols) {
  const View view = scratch(std::ssize(values) / cols, cols, DType::i32);
  backend.upload(view, values);
  return view;
}

std::optional<Arena::Scope> Pass::activations() {
  if (training()) return std::nullopt;
  return std::optional<Arena::Scope>(std::in_place, workspace_.arena);
}

ops::Mask Pass::draw(double probability, Index rows, Index cols) {
  constexpr Index kCertain = 65536;
  const tandem::Key key = training_.key.split(sites_++);
  const Index keep = std::max<Index>(1, std::llround((1 - probability) * kCertain));
  if (keep == kCertain) return {};
  const View bits = scratch(rows, ops::mask_bytes(cols), DType::u8);
  run(ops::MaskFill{key, static_cast<std::uint16_t>(keep), bits});
  lap(Part::dropout);
  return {bits, kCertain / static_cast<double>(keep)};
}

void Pass::lap(Part part, Phase phase) {
  if (training_.profiler == nullptr) return;
  backend.finish();
  training_.profiler->lap(part, phase);
}

}  // namespace lesto::nn
