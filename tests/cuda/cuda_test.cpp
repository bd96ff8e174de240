// What can be shown of CUDA with the toolkit and no GPU. The program is linked with the mock.
#include <cublasLt.h>
#include <cuda.h>
#include <gtest/gtest.h>
#include <nvrtc.h>

#include <numeric>

#include "core/thread_pool.h"
#include "devices/choice.h"
#include "gpu/backend.h"
#include "gpu/cuda/compiler.h"
#include "gpu/fills.h"
#include "gpu/histogram.h"
#include "gpu/multiply.h"
#include "gpu/pairwise.h"
#include "support/helpers.h"

namespace lesto::test {
namespace {

// Whether a value is passed alike, and a pointer is to something of the same size or to anything.
template <class Ours, class Theirs>
constexpr bool passes_alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Target = std::remove_pointer_t<Ours>;
    if constexpr (std::is_void_v<Target>) {
      return true;
    } else {
      return passes_alike<Target, std::remove_pointer_t<Theirs>>();
    }
  } else {
    return sizeof(Ours) == sizeof(Theirs) &&
           (std::is_integral_v<Theirs> || std::is_enum_v<Theirs>)&&std::is_integral_v<Ours>;
  }
}

template <class R, class... Ours, class S, class... Theirs>
constexpr bool calls_alike(R (* /*ours*/)(Ours...), S (* /*theirs*/)(Theirs...)) {
  return passes_alike<R, S>() && (passes_alike<Ours, Theirs>() && ...);
}

// A symbol that NVIDIA's headers rename would be an old version of the call.
#define LESTO_EXPANDED(symbol) #symbol
#define LESTO_SAME_CALL(member, symbol, type)                                     \
  static_assert(calls_alike(std::add_pointer_t<type>(), decltype (&(symbol))())); \
  static_assert(std::string_view(#symbol) == LESTO_EXPANDED(symbol));
#define LESTO_SAME_VALUE(name, theirs, value) static_assert((value) == (theirs));
using gpu::cuda::Address;
LESTO_CUDA_DRIVER(LESTO_SAME_CALL)
LESTO_CUDA_COMPILER(LESTO_SAME_CALL)
LESTO_CUDA_BLAS(LESTO_SAME_CALL)
LESTO_CUDA_CONSTANTS(LESTO_SAME_VALUE)
static_assert(sizeof(gpu::cuda::Choice) == sizeof(cublasLtMatmulHeuristicResult_t));
static_assert(offsetof(cublasLtMatmulHeuristicResult_t, algo) == 0);

// Every file, with each value that each of its defines can take.
std::vector<gpu::Program> all_programs() {
  using detail::Number;
  using ops::Draw;
  std::vector<gpu::Program> programs{{"attention"},
                                     {"cells"},
                                     {"model_fills"},
                                     {"rows"},
                                     {"sums"},
                                     {"vocabulary"},
                                     {"gemm", "SPAN=4"},
                                     {"gemm", "SPAN=8"},
                                     {"gemm", "SPAN=4 QUANTIZED"},
                                     gpu::multiply_program<float>(4),
                                     gpu::multiply_program<float>(8),
                                     gpu::multiply_program<double>(4)};
  for (int term = 0; term < 5; ++term) {
    programs.push_back(gpu::Pairwise<float>::program(static_cast<ops::Term::Kind>(term)));
    programs.push_back(gpu::Pairwise<double>::program(static_cast<ops::Term::Kind>(term)));
  }
  const std::map<Draw, std::vector<Index>> sizes{
      {Draw::boolean, {1}},          {Draw::bits, {4}},      {Draw::uniform, {2, 4, 8}},
      {Draw::character, {4}},        {Draw::normal, {4, 8}}, {Draw::exponential, {4, 8}},
      {Draw::bounded, {1, 2, 4, 8}}, {Draw::choice, {8}}};
  for (const auto& [draw, all] : sizes) {
    for (const Index bytes : all)
      programs.push_back(gpu::fill_program({.draw = draw, .element_bytes = bytes}));
  }
  programs.push_back(
      gpu::fill_program({.draw = Draw::bounded, .element_bytes = 8, .most = UINT64_MAX}));
  for (int i = 0; i < 7; ++i) {
    const gpu::Reduction whole{static_cast<Number>(i % 6), i % 6 >= 4, static_cast<Number>(i % 4),
                               static_cast<Reduce>(i)};
    programs.push_back(whole.program({}));
  }
  for (const Number real : {Number::f32, Number::f64}) {
    programs.push_back(gpu::Reduction{Number::i32, false, real, Reduce::min}.program({}));
    for (const gpu::Route route : {gpu::Route::native, gpu::Route::nvidia_ptx, gpu::Route::exchange,
                                   gpu::Route::compare_and_swap}) {
      programs.push_back(gpu::Reduction{Number::i32, false, real, Reduce::add, route}.program({}));
    }
  }
  return programs;
}

TEST(Nvrtc, CompilesEveryKernelForAmpereAndHopper) {
  const std::array<gpu::cuda::Compiler, 2> compilers{
      {{CUDA_VERSION / 1000, 80}, {CUDA_VERSION / 1000, 90}}};
  const std::vector<gpu::Program> programs = all_programs();
  ThreadPool(2).run(2 * std::ssize(programs), 2, [&](Index i) {
    const gpu::Program& program = programs[i / 2];
    SCOPED_TRACE(program.file + ' ' + program.defines);
    EXPECT_TRUE(compilers[i % 2].compile(gpu::source_of(program, true)).starts_with("\177ELF"));
  });
  EXPECT_TRUE(fails_with("\"nothing\" is undefined",
                         [&] { compilers[0].compile("__global__ void f() { nothing(); }"); }));
  EXPECT_TRUE(fails_with("does not know this GPU, sm_11",
                         [] { gpu::cuda::Compiler(CUDA_VERSION / 1000, 11).version(); }));
}

TEST(MockCuda, ProductsReachTheLibraryInItsOwnLayout) {
  const auto backend = gpu::make_backend(gpu::session_for("cuda"));
  ASSERT_EQ(backend->fastest_type(), DType::bf16);
  std::vector<ops::Tensor> tensors;
  // With a first row and column that are not part of it.
  const auto matrix = [&](Index rows, Index cols, DType type, const std::vector<float>& values) {
    const View inner = tensors.emplace_back(backend->tensor(rows + 1, cols + 1, type))
                           .view.block(1, 1, rows, cols);
    for (Index i = 0; i < rows; ++i)
      backend->upload(inner.row_range(i, 1), std::span(values).subspan(i * cols, cols));
    return inner;
  };
  const std::array<ops::Operand, 2> a{{{matrix(2, 3, DType::bf16, {1, 2, 3, 4, 5, 6})},
                                       {matrix(3, 2, DType::bf16, {1, 4, 2, 5, 3, 6}), true}}};
  const std::array<ops::Operand, 2> b{
      {{matrix(3, 4, DType::bf16, {1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 2, 1})},
       {matrix(4, 3, DType::bf16, {1, 0, 0, 0, 1, 0, 0, 0, 2, 1, 1, 1}), true}}};
  for (int form = 0; form < 8; ++form) {
    const bool adds = form >= 4;
    const View c = matrix(2, 4, adds ? DType::f32 : DType::bf16, std::vector<float>(8, 100));
    backend->run(ops::Gemm{a[form % 2], b[form / 2 % 2], c, {.scale = 2, .accumulate = adds}});
    const float old = adds ? 100 : 0;
    EXPECT_EQ(backend->download<float>(c.row_range(1, 1)),
              (std::vector{old + 8, old + 10, old + 24, old + 30}));
  }
}

TEST(MockCuda, CopiesOfAnySizeArriveAndTooMuchIsRefused) {
  const auto backend = gpu::make_backend(gpu::session_for("cuda:0"));
  for (const Index count : {1, 3 << 20, 3 << 20, 5 << 20}) {
    std::vector<std::int32_t> values(count);
    std::iota(values.begin(), values.end(), count);
    const ops::Tensor tensor = backend->tensor(2, count, DType::i32);
    for (const Index row : {0, 1}) backend->upload(tensor.view.row_range(row, 1), values);
    EXPECT_TRUE(backend->download_integers(tensor.view.row_range(1, 1)) == values);
  }
  EXPECT_TRUE(fails_with("cuda:0 (Mock) is out of memory; use a smaller",
                         [&] { backend->allocate(1 << 30); }));
  EXPECT_TRUE(fails_with("the last is cuda:0", [] { gpu::session_for("cuda:1"); }));
}

TEST(MockCuda, AutoDoesNotTrustADeviceWhoseKernelsAreWrong) {
  const gpu::Session* chosen = gpu_for("auto", true);
  EXPECT_TRUE(chosen == nullptr || chosen->info.name != "Mock");
  EXPECT_TRUE(gpu_for("cuda", false)->info.is_discrete);
}

}  // namespace
}  // namespace lesto::test
