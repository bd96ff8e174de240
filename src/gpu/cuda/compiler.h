#pragma once

#include "gpu/cuda/api.h"

namespace lesto::gpu::cuda {

// NVRTC. It needs no GPU.
class Compiler {
 public:
  // The newest that a driver of CUDA `major` runs, and that knows an architecture such as 90.
  Compiler(int major, int architecture);

  const std::string& version() const { return version_; }
  // Into machine code.
  std::string compile(const std::string& source) const;

 private:
  CompilerApi api_;
  int architecture_;
  std::string version_;
};

}  // namespace lesto::gpu::cuda
