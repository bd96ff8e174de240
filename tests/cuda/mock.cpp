// Stands in for NVIDIA's driver and cuBLASLt, under their own declarations, where there is no GPU.
// Its memory is the host's, its products are as the manual defines them, and its kernels do
// nothing. It refuses what a real driver would: a call with no context, or an address outside an
// allocation.
#pragma GCC visibility push(default)
#include <cublasLt.h>
#include <cuda.h>
#pragma GCC visibility pop

#include <cstdlib>
#include <cstring>
#include <map>

#include "core/dtype.h"

namespace {

constexpr std::size_t kMemory = 256 << 20;
thread_local int contexts = 0;
std::map<CUdeviceptr, std::size_t> allocations;

CUresult in_context() { return contexts > 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT; }

template <class T, class Value>
CUresult give(T* place, Value value) {
  *place = static_cast<T>(value);
  return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, CUdeviceptr device, std::size_t bytes) {
  auto owner = allocations.upper_bound(device);
  if (owner == allocations.begin() || device + bytes > (--owner)->first + owner->second)
    return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(to, from, bytes);
  return in_context();
}

// Column-major.
struct Layout {
  cudaDataType type;
  std::int64_t rows, cols, leading;

  float at(const void* data, std::int64_t i, std::int64_t j) const {
    return type == CUDA_R_32F
               ? static_cast<const float*>(data)[i + j * leading]
               : lesto::to_f32(static_cast<const lesto::BF16*>(data)[i + j * leading]);
  }
};

const Layout& layout_of(cublasLtMatrixLayout_t handle) {
  return *reinterpret_cast<const Layout*>(handle);
}

template <class Handle>
cublasStatus_t make(Handle* handle) {
  *handle = static_cast<Handle>(std::calloc(1, 256));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(void* handle) {
  std::free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuGetErrorName(CUresult /*error*/, const char** name) {
  return give(name, "CUDA_ERROR_MOCK");
}
// NVRTC asks for this as soon as it finds a driver.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) {
  return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int number) { return give(device, number); }
CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  return std::strncpy(name, "Mock", size), CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) { return give(bytes, kMemory); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  return give(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 9);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  return give(context, nullptr);
}
CUresult cuCtxPushCurrent(CUcontext /*context*/) { return give(&contexts, contexts + 1); }
CUresult cuCtxPopCurrent(CUcontext* /*context*/) { return give(&contexts, contexts - 1); }
CUresult cuStreamCreate(CUstream* /*stream*/, unsigned /*flags*/) { return in_context(); }
CUresult cuStreamSynchronize(CUstream /*stream*/) { return in_context(); }
CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return *free = *total = kMemory, in_context();
}
CUresult cuMemAllocHost(void** place, std::size_t bytes) {
  return *place = std::malloc(bytes), in_context();
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  if (bytes == 0 || bytes > kMemory)
    return bytes == 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_OUT_OF_MEMORY;
  allocations[*address = std::bit_cast<CUdeviceptr>(std::calloc(1, bytes))] = bytes;
  return in_context();
}
CUresult cuMemFree(CUdeviceptr address) {
  if (allocations.erase(address) == 0 || contexts == 0) std::abort();
  std::free(std::bit_cast<void*>(address));
  return CUDA_SUCCESS;
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes,
                           CUstream /*stream*/) {
  return copy(std::bit_cast<void*>(to), from, to, bytes);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream /*stream*/) {
  return copy(to, std::bit_cast<void*>(from), from, bytes);
}
CUresult cuModuleLoadData(CUmodule* /*module*/, const void* image) {
  return std::memcmp(image, "\177ELF", 4) == 0 ? in_context() : CUDA_ERROR_INVALID_IMAGE;
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* name) {
  return *function = std::bit_cast<CUfunction>(name), in_context();
}
CUresult cuLaunchKernel(CUfunction /*function*/, unsigned groups, unsigned /*y*/, unsigned /*z*/,
                        unsigned threads, unsigned /*ty*/, unsigned /*tz*/, unsigned /*shared*/,
                        CUstream /*stream*/, void** /*arguments*/, void** /*extra*/) {
  return groups > 0 && threads <= 1024 ? in_context() : CUDA_ERROR_INVALID_VALUE;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* /*handle*/) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* made, cublasComputeType_t /*sums*/,
                                        cudaDataType /*scales*/) {
  return make(made);
}
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* made) {
  return make(made);
}
cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* made, cudaDataType type,
                                          std::uint64_t rows, std::uint64_t cols,
                                          std::int64_t leading) {
  make(made);
  const Layout& layout = *new (*made) Layout{type, static_cast<std::int64_t>(rows),
                                             static_cast<std::int64_t>(cols), leading};
  return leading >= layout.rows ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) {
  return destroy(handle);
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) {
  return destroy(handle);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation,
                                              cublasLtMatmulDescAttributes_t which,
                                              const void* value, std::size_t size) {
  operation->data[which] = *static_cast<const std::int32_t*>(value);
  return size == 4 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t /*preference*/,
                                                    cublasLtMatmulPreferenceAttributes_t which,
                                                    const void* /*value*/, std::size_t size) {
  return size == (which == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES ? 8 : 4)
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_INVALID_VALUE;
}
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t /*operation*/, cublasLtMatrixLayout_t /*a*/,
    cublasLtMatrixLayout_t /*b*/, cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t /*d*/,
    cublasLtMatmulPreference_t /*preference*/, int /*wanted*/,
    cublasLtMatmulHeuristicResult_t* results, int* found) {
  *results = {};
  *found = 1;
  return CUBLAS_STATUS_SUCCESS;
}

// d = alpha op(a) op(b) + beta c
cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/,
                              std::size_t /*bytes*/, cudaStream_t /*stream*/) {
  const bool turn_a = operation->data[CUBLASLT_MATMUL_DESC_TRANSA] == CUBLAS_OP_T;
  const bool turn_b = operation->data[CUBLASLT_MATMUL_DESC_TRANSB] == CUBLAS_OP_T;
  const Layout &left = layout_of(a_layout), &right = layout_of(b_layout),
               &out = layout_of(d_layout);
  const std::int64_t depth = turn_a ? left.rows : left.cols;
  if (left.type != right.type || (turn_a ? left.cols : left.rows) != out.rows ||
      (turn_b ? right.rows : right.cols) != out.cols || (turn_b ? right.cols : right.rows) != depth)
    return CUBLAS_STATUS_INVALID_VALUE;
  for (std::int64_t at = 0; at < out.rows * out.cols; ++at) {
    const std::int64_t i = at % out.rows, j = at / out.rows;
    float sum = 0;
    for (std::int64_t k = 0; k < depth; ++k)
      sum += (turn_a ? left.at(a, k, i) : left.at(a, i, k)) *
             (turn_b ? right.at(b, j, k) : right.at(b, k, j));
    sum *= *static_cast<const float*>(alpha);
    if (const float old = *static_cast<const float*>(beta); old != 0)
      sum += old * layout_of(c_layout).at(c, i, j);
    if (out.type == CUDA_R_32F) static_cast<float*>(d)[i + j * out.leading] = sum;
    if (out.type == CUDA_R_16BF)
      static_cast<lesto::BF16*>(d)[i + j * out.leading] = lesto::to_bf16(sum);
  }
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
