#include "gpu/cuda/compiler.h"

#include "gpu/driver.h"

namespace lesto::gpu::cuda {

std::string Compiler::compile(const std::string& source, int architecture) const {
  void* program = nullptr;
  if (api_.create(&program, source.c_str(), "lesto.cu", 0, nullptr, nullptr) != 0)
    throw std::bad_alloc();
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  const std::array options{target.c_str(), "--std=c++17", "--fmad=false", "--disable-warnings"};
  const bool built = api_.compile(program, options.size(), options.data()) == 0;
  std::size_t size = 0;
  (built ? api_.binary_size : api_.log_size)(program, &size);
  std::string result(size, '\0');
  (built ? api_.binary : api_.log)(program, result.data());
  api_.destroy(&program);
  if (!built) fail_to_build("NVRTC", result.c_str());
  return result;
}

}  // namespace lesto::gpu::cuda
