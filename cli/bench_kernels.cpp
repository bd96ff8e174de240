#include <cmath>
#include <cstring>

#include "commands.h"
#include "cpu/borrowed.h"
#include "flags.h"
#include "kernels/host.h"
#include "lesto/matmul.h"
#include "lesto/random.h"
#include "race.h"

namespace lesto::cli {
namespace {

struct KernelFlags {
  std::vector<Index> shape;
  Index elements = Index{1} << 26;
  double seconds = 0.5;
  int threads = 0;
  OutputFlags output;
};

struct ProductShape {
  Index m, k, n;
  Index count = 1;

  std::string name() const {
    return fmt::format("{}{}x{} by {}x{}", count == 1 ? "" : fmt::format("{} of ", count), m, k, k,
                       n);
  }
};

template <class T>
class RandomProduct {
 public:
  explicit RandomProduct(const ProductShape& shape)
      : a(fresh(shape.count, shape.m, shape.k)),
        b(fresh(shape.count, shape.k, shape.n)),
        c(fresh(shape.count, shape.m, shape.n)) {}

  void run(int threads) const { gemm(a, b, c, {.threads = threads}); }

 private:
  BatchView<T> fresh(Index count, Index rows, Index cols) {
    const Index size = checked_product(count, checked_product(rows, cols));
    auto& pages =
        memory_.emplace_back(std::make_unique<cpu::Pages>(checked_product(size, sizeof(T))));
    T* data = reinterpret_cast<T*>(pages->data());
    Generator(memory_.size()).standard_normal(std::span(data, size));
    return {count, {data, rows, cols}};
  }

  std::vector<std::unique_ptr<cpu::Pages>> memory_;

 public:
  const BatchView<T> a, b, c;
};

template <class T>
double product_gflops(const ProductShape& shape, const KernelFlags& flags) {
  const RandomProduct<T> product(shape);
  const double seconds = race({[&] { product.run(flags.threads); }}, flags.seconds)[0];
  return 2e-9 * static_cast<double>(shape.count * shape.m * shape.k) *
         static_cast<double>(shape.n) / seconds;
}

void run_matmul(const KernelFlags& flags) {
  std::vector<ProductShape> shapes{{2000, 2000, 2000}, {50000, 300, 100},   {100, 300, 50000},
                                   {7, 2000, 2000},    {100, 50000, 100},   {2000, 2000, 1},
                                   {100, 100, 100},    {16, 16, 16, 10000}, {3, 3, 2, 1000000}};
  if (const std::vector<Index>& given = flags.shape; !given.empty()) {
    shapes = {{given[0], given[1], given[2], given.size() > 3 ? given[3] : 1}};
  }
  Results results(flags.output.json, flags.threads, "GFLOP/s");
  for (const ProductShape& shape : shapes) {
    results.add({{"product", shape.name()},
                 {"f32", product_gflops<float>(shape, flags)},
                 {"f64", product_gflops<double>(shape, flags)}});
  }
  results.finish();
}

void run_crossover(const KernelFlags& flags) {
  const cpu::Context context = kernels::host_context(flags.threads);
  Results results(
      flags.output.json, flags.threads,
      "Microseconds a product in f32, and the automatic choice over the better of the other two");
  for (const Index n : {3, 4, 8, 16, 24, 32, 48, 64, 80, 96, 128, 192, 256, 384, 512, 1024, 2048}) {
    const ProductShape shape{n, n, n == 3 ? 2 : n};
    const RandomProduct<float> product(shape);
    const auto rows_on_all_threads = [&] {
      context.parallel_ranges(n, ceil_div(n, context.threads), [&](cpu::Range rows) {
        gemm(cpu::block_of(product.a.first, rows.first, 0, rows.count, n), product.b.first,
             cpu::block_of(product.c.first, rows.first, 0, rows.count, shape.n), {.threads = 1});
      });
    };
    const std::vector<double> seconds =
        race({[&] { product.run(1); }, rows_on_all_threads, [&] { product.run(flags.threads); }},
             flags.seconds);
    results.add({{"product", shape.name()},
                 {"one thread", 1e6 * seconds[0]},
                 {"all threads", 1e6 * seconds[1]},
                 {"automatic", 1e6 * seconds[2]},
                 {"ratio", seconds[2] / std::min(seconds[0], seconds[1])}});
  }
  results.finish();
}

void run_random(const KernelFlags& flags) {
  const cpu::Pages pages(checked_product(flags.elements, 8));
  Generator generator(1);
  Results results(flags.output.json, flags.threads,
                  fmt::format("GiB/s written, {} elements", flags.elements));
  const auto measure = [&]<class T>(std::string_view name, T, const auto& fill) {
    const std::span out(reinterpret_cast<T*>(pages.data()), flags.elements);
    const std::vector<double> seconds =
        race({[&] { fill(out, 1); }, [&] { fill(out, flags.threads); }}, flags.seconds);
    const double gib = std::ldexp(static_cast<double>(out.size_bytes()), -30);
    results.add(
        {{"fill", name}, {"one thread", gib / seconds[0]}, {"all threads", gib / seconds[1]}});
  };
  const auto zeros = [](auto out, int threads) {
    const cpu::Context context = kernels::host_context(threads);
    context.parallel_ranges(
        std::ssize(out), ceil_div(std::ssize(out), context.threads),
        [&](cpu::Range some) { std::memset(&out[some.first], 0xa5, some.count * sizeof out[0]); });
  };
  const auto bits = [&](auto out, int threads) { generator.bits(out, {threads}); };
  const auto uniform = [&](auto out, int threads) { generator.random(out, {threads}); };
  const auto normal = [&](auto out, int threads) { generator.standard_normal(out, {threads}); };
  const auto exponential = [&](auto out, int threads) {
    generator.standard_exponential(out, {threads});
  };
  const auto below = [&](auto out, int threads) {
    generator.integers(0, 1000, out, {.threads = threads});
  };
  std::vector<double> weights(1000);
  generator.random(weights);
  const auto choice = [&](auto out, int threads) { generator.choice(weights, out, {threads}); };
  measure("memset u32", std::uint32_t(), zeros);
  measure("bits u32", std::uint32_t(), bits);
  measure("bits u64", std::uint64_t(), bits);
  measure("bits bool", bool(), bits);
  measure("uniform f32", float(), uniform);
  measure("uniform f64", double(), uniform);
  measure("normal f32", float(), normal);
  measure("normal f64", double(), normal);
  measure("exponential f32", float(), exponential);
  measure("exponential f64", double(), exponential);
  measure("below 1000 u32", std::uint32_t(), below);
  measure("choice of 1000 i64", std::int64_t(), choice);
  results.finish();
}

}  // namespace

void add_kernel_benchmarks(CLI::App& bench) {
  const auto flags = std::make_shared<KernelFlags>();
  const auto add = [&](const std::string& name, const std::string& purpose,
                       void (*run)(const KernelFlags&)) -> CLI::App& {
    CLI::App& command = *bench.add_subcommand(name, purpose);
    command.add_option("--seconds", flags->seconds, "To spend on each figure (0.5)")
        ->transform(real_number(0, 3600));
    add_threads_flag(command, flags->threads);
    add_output_flags(command, flags->output);
    command.footer(fmt::format("Example:\n  lesto bench {} --threads 2", name));
    return *command.callback([flags, run] { run(*flags); });
  };
  add("matmul", "Time matrix products", run_matmul)
      .add_option("--shape", flags->shape, "An M x K by a K x N matrix, or COUNT of them")
      ->type_name("M,K,N[,COUNT]")
      ->delimiter(',')
      ->expected(3, 4)
      ->transform(whole_number(1));
  add("crossover", "Time products on one thread, on all, and as Lesto chooses", run_crossover);
  add("random", "Time random fills", run_random)
      .add_option("--elements", flags->elements, "In a fill (2^26)")
      ->transform(whole_number(1, Index{1} << 40));
}

}  // namespace lesto::cli
