#pragma once

#include "io/tensor_file.h"

namespace lesto::io {

// What torch.save makes of a dict of tensors: a zip archive since PyTorch 1.6, and before that a
// run of pickles. Anything else in it is refused, and nothing is run.
TensorFile open_torch_file(const std::filesystem::path& path);

}  // namespace lesto::io
