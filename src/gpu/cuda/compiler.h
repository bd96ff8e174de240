#pragma once

#include "gpu/cuda/api.h"

namespace lesto::gpu::cuda {

// NVRTC. It needs no GPU.
class Compiler {
 public:
  // For a driver of that major version of CUDA.
  explicit Compiler(int major) : api_{toolkit_library("nvrtc", major)} {}

  // Machine code for an architecture such as 90.
  std::string compile(const std::string& source, int architecture) const;

 private:
  CompilerApi api_;
};

}  // namespace lesto::gpu::cuda
