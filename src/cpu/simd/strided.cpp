// Products too small to repay packing, and the way from sums to a matrix of any strides.
#include "cpu/simd/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/strided.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/product.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE void update(T& c, T sum, T alpha, T beta) {
  c = beta == 0 ? alpha * sum : alpha * sum + beta * c;
}

template <class T>
void finish(const ConstView& sums, const MatrixView<T>& c, T alpha, T beta) {
  const Index cols = sums.cols;
  const Index stride = c.col_stride;
  for (Index i = 0; i < sums.rows; ++i) {
    const T* from = at<T>(sums, i);
    T* to = &c(i, 0);
    if (stride != 1) {
      for (Index j = 0; j < cols; ++j) update(to[j * stride], from[j], alpha, beta);
      continue;
    }
    for_vectors<T>(cols, [&](Index j, auto lanes) LESTO_INLINE {
      const Vector<T> x = Set(Tag<T>(), alpha) * load(from + j, lanes);
      store(beta == 0 ? x : x + Set(Tag<T>(), beta) * load(to + j, lanes), to + j, lanes);
    });
  }
}

template <class T>
void by_element(const StridedProduct<T>& product, Range matrices) {
  const hn::CappedTag<T, 1> one;  // so that it is fused where the tiles are
  for (Index matrix = matrices.first; matrix < matrices.end(); ++matrix) {
    const MatrixView<const T> a = product.a[matrix];
    const MatrixView<const T> b = product.b[matrix];
    const MatrixView<T> c = product.c[matrix];
    for (Index i = 0; i < c.rows; ++i) {
      for (Index j = 0; j < c.cols; ++j) {
        auto sum = Zero(one);
        for (Index k = 0; k < a.cols; ++k)
          sum = MulAdd(Load(one, &a(i, k)), Load(one, &b(k, j)), sum);
        update(c(i, j), GetLane(sum), product.alpha, product.beta);
      }
    }
  }
}

// Some matrices of a batch, one in each lane. Those whose elements lie together in memory come and
// go by transposes, and others an element at a time.
template <class Stored, class T = std::remove_const_t<Stored>>
class Spread {
  static constexpr Index kWidth = kLanesOf<T>;
  // Matrices by which memory is fetched ahead; the hardware does not follow masked accesses.
  static constexpr Index kLead = 64;

 public:
  explicit Spread(const BatchView<Stored>& batch)
      : batch_(batch), size_(batch.first.rows * batch.first.cols) {
    const auto row_major = [](const MatrixView<Stored>& x) {
      return (x.rows == 1 || x.row_stride == x.cols) && (x.cols == 1 || x.col_stride == 1);
    };
    const MatrixView<Stored>& shape = batch.first;
    const bool by_columns = row_major(shape.transposed());
    together_ = by_columns || row_major(shape);
    row_step_ = by_columns ? 1 : shape.cols;
    col_step_ = by_columns ? shape.rows : 1;
  }

  HWY_INLINE Vector<T>& operator()(Index i, Index j) {
    return elements_[i * row_step_ + j * col_step_];
  }

  HWY_INLINE void read(Range matrices) {
    if (!together_ || matrices.count < kWidth) {
      std::fill_n(elements_, size_, Zero(Tag<T>()));
      return each_element(matrices, [](T& lane, const T& stored) { lane = stored; });
    }
    for (Index first = 0; first < size_; first += kWidth) {
      const Index count = std::min(kWidth, size_ - first);
      const T* from = batch_[matrices.first].data + first;
      Vector<T> square[kWidth];
#pragma GCC unroll 16
      for (Index i = 0; i < kWidth; ++i) {
        square[i] = load(from + i * batch_.stride, count);
        __builtin_prefetch(from + (i + kLead) * batch_.stride);
      }
      transpose(square);
#pragma GCC unroll 16
      for (Index i = 0; i < kWidth; ++i) elements_[first + i] = square[i];
    }
  }

  HWY_INLINE void write(Range matrices) {
    if (!together_ || matrices.count < kWidth) {
      return each_element(matrices, [](const T& lane, T& stored) { stored = lane; });
    }
    for (Index first = 0; first < size_; first += kWidth) {
      const Index count = std::min(kWidth, size_ - first);
      T* to = batch_[matrices.first].data + first;
      Vector<T> square[kWidth];
#pragma GCC unroll 16
      for (Index i = 0; i < kWidth; ++i) square[i] = elements_[first + std::min(i, count - 1)];
      transpose(square);
      const Index stride = batch_.stride;
#pragma GCC unroll 16
      for (Index i = 0; i < kWidth; ++i) {
        store(square[i], to + i * stride, count);
        __builtin_prefetch(to + (i + kLead) * stride, 1);
      }
    }
  }

 private:
  template <class Copy>
  void each_element(Range matrices, const Copy& copy) {
    for (Index i = 0; i < batch_.first.rows; ++i) {
      for (Index j = 0; j < batch_.first.cols; ++j) {
        T lanes[kWidth];
        store((*this)(i, j), lanes, Whole());
        for (Index n = 0; n < matrices.count; ++n) copy(lanes[n], batch_[matrices.first + n](i, j));
        (*this)(i, j) = load(lanes, Whole());
      }
    }
  }

  Vector<T> elements_[StridedKernels<T>::kTinyElements];
  const BatchView<Stored> batch_;
  const Index size_;
  bool together_;
  Index row_step_;
  Index col_step_;
};

template <class T>
void across_batch(const StridedProduct<T>& product, Range matrices) {
  Spread<const T> a(product.a);
  Spread<const T> b(product.b);
  Spread<T> c(product.c);
  const Index rows = product.c.first.rows;
  const Index cols = product.c.first.cols;
  const Index depth = product.a.first.cols;
  const Vector<T> alpha = Set(Tag<T>(), product.alpha);
  const Vector<T> beta = Set(Tag<T>(), product.beta);
  const bool reads_c = product.beta != 0;
  for (Index first = matrices.first; first < matrices.end(); first += kLanesOf<T>) {
    const Range some{first, std::min(kLanesOf<T>, matrices.end() - first)};
    a.read(some);
    b.read(some);
    if (reads_c) c.read(some);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < cols; ++j) {
        Vector<T> sum = Zero(Tag<T>());
        for (Index k = 0; k < depth; ++k) sum = MulAdd(a(i, k), b(k, j), sum);
        c(i, j) = reads_c ? alpha * sum + beta * c(i, j) : alpha * sum;
      }
    }
    c.write(some);
  }
}

template <class T>
constexpr StridedKernels<T> kTable{by_element<T>, across_batch<T>, finish<T>};

}  // namespace
}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lesto::cpu {
template <class T>
StridedKernels<T> strided_kernels(Isa isa) {
  return LESTO_FOR_ISA(isa, kTable<T>);
}
template StridedKernels<float> strided_kernels(Isa isa);
template StridedKernels<double> strided_kernels(Isa isa);
}  // namespace lesto::cpu
#endif
