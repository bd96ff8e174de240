#include "cpu/pair_sums.h"

#include <limits>

namespace lesto::cpu {
namespace {

Term term_of(const KernelOptions& options) {
  using enum Term::Kind;
  switch (options.kernel) {
    case Kernel::linear:
    case Kernel::poly:
    case Kernel::sigmoid:
    case Kernel::cosine:
      return {product};
    case Kernel::laplacian:
    case Kernel::wave:
      return {absolute};
    case Kernel::chi2:
    case Kernel::additive_chi2:
      return {chi2};
    case Kernel::power:
    case Kernel::log:
      return {options.beta == 1 ? absolute : options.beta == 2 ? squared : power, options.beta};
    default:
      return {squared};
  }
}

// Without its sign, a float orders as its bits do, and NaN comes last.
template <class T>
T largest_size(const MatrixView<const T>& x, Index row) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  Bits largest = 0;
  for (Index j = 0; j < x.cols; ++j)
    largest = std::max(largest, std::bit_cast<Bits>(std::abs(x(row, j))));
  return std::bit_cast<T>(largest);
}

// Returns the largest size of a value.
template <class T>
T check_values(const Context& context, std::string_view name, const MatrixView<const T>& x,
               bool may_be_negative) {
  const auto fits = [&](T value) {
    return std::isfinite(value) && (may_be_negative || value >= 0);
  };
  const Index chunk = 4 * Context::chunk_rows(x.cols);
  std::vector<T> largest(ceil_div(x.rows, chunk) + 1);
  context.parallel_ranges(x.rows, chunk, [&](Range rows) {
    T most = 0;
    for (Index i = rows.first; i < rows.end(); ++i) {
      const T size = largest_size(x, i);
      bool good = fits(size);
      for (Index j = 0; j < x.cols && !may_be_negative; ++j) good &= x(i, j) >= 0;
      most = good ? std::max(most, size) : INFINITY;
    }
    largest[rows.first / chunk] = most;
  });
  const T most = std::ranges::max(largest);
  for (Index i = 0; i < x.rows && !fits(most); ++i) {
    for (Index j = 0; j < x.cols; ++j) {
      if (fits(x(i, j))) continue;
      fail("expected finite values{}, got {} at row {}, column {} of {}",
           may_be_negative ? "" : " of 0 or more", x(i, j), i, j, name);
    }
  }
  return most;
}

// Replaces x by a copy, and calls rewrite(row) on each row of that.
template <class T, class Rewrite>
void rewrite_rows(const Context& context, MatrixView<const T>& x, std::vector<T>& copy,
                  const Rewrite& rewrite) {
  copy.resize(checked_product(x.rows, x.cols));
  context.parallel_ranges(x.rows, Context::chunk_rows(x.cols), [&](Range rows) {
    for (Index i = rows.first; i < rows.end(); ++i) {
      const std::span row(&copy[i * x.cols], x.cols);
      for (Index j = 0; j < x.cols; ++j) row[j] = x(i, j);
      rewrite(row);
    }
  });
  x = {copy.data(), x.rows, x.cols};
}

// Relative to its largest value first, so that no square overflows or vanishes.
template <class T>
void normalise(std::span<T> row) {
  const double largest = largest_size<T>({row.data(), 1, std::ssize(row)}, 0);
  if (largest == 0) return;
  double squares = 0;
  for (const T value : row) squares += (value / largest) * (value / largest);
  const double length = std::sqrt(squares);
  for (T& value : row) value = static_cast<T>(value / largest / length);
}

// A power of two to divide the rows by, if their squares would otherwise leave the type's range.
template <class T>
int excess_exponent(T largest) {
  constexpr int kMost = std::numeric_limits<T>::max_exponent / 2 - 16;
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  return exponent > kMost ? exponent - kMost : exponent < -kMost / 2 ? exponent : 0;
}

}  // namespace

template <class T>
PairSums<T>::PairSums(const Context& context, MatrixView<const T> x, MatrixView<const T> y,
                      const KernelOptions& options)
    : kernels_(context.kernels), function_{options, term_of(options)} {
  const FloatMode mode(context.denormals);
  function_.options.gamma =
      options.gamma.value_or(options.kernel == Kernel::chi2 ? 1 : 1 / static_cast<double>(x.cols));
  const bool same = same_view(x, y);
  const bool may_be_negative = function_.term.kind != Term::Kind::chi2;
  T largest = check_values(context, "x", x, may_be_negative);
  if (!same) largest = std::max(largest, check_values(context, "y", y, may_be_negative));

  const auto rewrite_both = [&](const auto& rewrite) {
    rewrite_rows(context, x, x_copy_, rewrite);
    same ? static_cast<void>(y = x) : rewrite_rows(context, y, y_copy_, rewrite);
  };
  if (options.kernel == Kernel::cosine) rewrite_both(normalise<T>);
  if (const int excess = excess_exponent(largest);
      excess != 0 && function_.term.kind == Term::Kind::squared) {
    function_.unit = std::ldexp(1.0, excess);
    rewrite_both([&](std::span<T> row) {
      for (T& value : row) value = std::ldexp(value, -excess);
    });
  }
  left_.emplace(x);
  right_.emplace(y.transposed());
}

template <class T>
void PairSums<T>::sweep(Range rows, Range cols, const decltype(BlockedProduct::finish)& finish,
                        ConstView touched) const {
  const BlockedProduct product{.a = left_->operand(),
                               .b = right_->operand(),
                               .finish = std::cref(finish),
                               .touched = {touched},
                               .term = function_.term};
  const auto block_at = [&](Index col) {
    return col < cols.end() ? Block{rows, {col, std::min(kPairBlock, cols.end() - col)}} : Block();
  };
  for (Index col = cols.first; col < cols.end(); col += kPairBlock) {
    Interruption::poll();
    multiply_block(kernels_, product, block_at(col), block_at(col + kPairBlock));
  }
}

template class PairSums<float>;
template class PairSums<double>;

}  // namespace lesto::cpu
