// The covariance of 10,000 random points, which is close to the identity.
#include <lesto/matmul.h>
#include <lesto/random.h>

#include <cstdio>

int main() {
  constexpr std::int64_t kPoints = 10'000;
  std::vector<double> points(kPoints * 3);
  lesto::Generator(42).standard_normal(points);

  const lesto::MatrixView<double> x{points.data(), kPoints, 3};
  std::array<double, 9> covariance{};
  const lesto::MatrixView<double> c{covariance.data(), 3, 3};
  lesto::gemm(x, x, c, {.alpha = 1.0 / kPoints, .transpose_a = true});
  for (int i = 0; i < 3; ++i) std::printf("%8.4f %8.4f %8.4f\n", c(i, 0), c(i, 1), c(i, 2));
}
