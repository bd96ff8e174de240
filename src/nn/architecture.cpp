#include "nn/architecture.h"

#include <string_view>

namespace lesto::nn {
namespace {

void check_range(std::string_view what, Index value, Index least, Index most) {
  if (value < least || value > most) {
    fail("the {} is {}; it must be from {} to {}", what, value, least, most);
  }
}

}  // namespace

void validate(const Architecture& architecture) {
  const Index width = architecture.width;
  check_range("vocabulary size", architecture.vocabulary, 3, 1 << 22);
  check_range("width", width, 2, 1 << 14);
  if (width % 2 != 0) fail("the width is {}; it must be even", width);
  for (const StackShape& stack : {architecture.encoder, architecture.decoder}) {
    check_range("number of layers", stack.layers, 1, 256);
    check_range("number of heads", stack.heads, 1, width);
    check_range("inner width", stack.inner, 1, 1 << 17);
    if (width % stack.heads != 0) {
      fail("the width, {}, must be a multiple of the number of heads, {}", width, stack.heads);
    }
  }
  check_range("number of positions", architecture.max_positions, 2, 1 << 13);
  check_range("end token's id", architecture.end_id, 0, architecture.vocabulary - 1);
  check_range("pad token's id", architecture.pad_id, 0, architecture.vocabulary - 1);
  if (architecture.end_id == architecture.pad_id) fail("the end and pad tokens have the same id");
}

}  // namespace lesto::nn
