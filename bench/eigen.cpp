// Eigen's products, and Lesto's fixed-size one under the same flags, for bench/products.py.
#include <Eigen/Core>
#include <cstdint>

#include "lesto/matmul.h"

namespace {

template <class T>
void eigen_product(const T* a, const T* b, T* c, std::int64_t m, std::int64_t k, std::int64_t n) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<Matrix>(c, m, n).noalias() =
      Eigen::Map<const Matrix>(a, m, k) * Eigen::Map<const Matrix>(b, k, n);
}

// `rounds` passes over a few products in L1, each made on its own as a program would make it.
template <class A, class B, class C, class Multiply>
void repeat(std::int64_t rounds, const Multiply& multiply) {
  constexpr int kProducts = 32;
  static A a[kProducts];
  static B b[kProducts];
  static C c[kProducts];
  for (std::int64_t round = 0; round < rounds; round += kProducts) {
    for (int i = 0; i < kProducts; ++i) {
      multiply(a[i], b[i], c[i]);
      asm volatile("" : : "r"(a), "r"(b), "r"(c) : "memory");
    }
  }
}

template <class T, int kM, int kK, int kN>
void fixed_products(bool eigen, std::int64_t rounds) {
  using lesto::FixedMatrix;
  if (eigen) {
    repeat<Eigen::Matrix<T, kM, kK>, Eigen::Matrix<T, kK, kN>, Eigen::Matrix<T, kM, kN>>(
        rounds, [](const auto& a, const auto& b, auto& c) { c.noalias() = a * b; });
  } else {
    repeat<FixedMatrix<T, kM, kK>, FixedMatrix<T, kK, kN>, FixedMatrix<T, kM, kN>>(
        rounds, [](const auto& a, const auto& b, auto& c) { c = lesto::matmul(a, b); });
  }
}

}  // namespace

extern "C" {

void product_f32(const float* a, const float* b, float* c, std::int64_t m, std::int64_t k,
                 std::int64_t n) {
  eigen_product(a, b, c, m, k, n);
}

void product_f64(const double* a, const double* b, double* c, std::int64_t m, std::int64_t k,
                 std::int64_t n) {
  eigen_product(a, b, c, m, k, n);
}

void fixed_3x3x2_f32(bool eigen, std::int64_t rounds) {
  fixed_products<float, 3, 3, 2>(eigen, rounds);
}
void fixed_3x3x2_f64(bool eigen, std::int64_t rounds) {
  fixed_products<double, 3, 3, 2>(eigen, rounds);
}
void fixed_3x3x3_f32(bool eigen, std::int64_t rounds) {
  fixed_products<float, 3, 3, 3>(eigen, rounds);
}
void fixed_3x3x3_f64(bool eigen, std::int64_t rounds) {
  fixed_products<double, 3, 3, 3>(eigen, rounds);
}
void fixed_4x4x4_f32(bool eigen, std::int64_t rounds) {
  fixed_products<float, 4, 4, 4>(eigen, rounds);
}
void fixed_4x4x4_f64(bool eigen, std::int64_t rounds) {
  fixed_products<double, 4, 4, 4>(eigen, rounds);
}
}
