#pragma once

#include "gpu/arrays.h"

namespace lesto::gpu {

// c = alpha a b + beta c, in three stages that `bench crossover` times apart. It keeps its turn.
template <class T>
class Multiplication {
 public:
  // Sends the factors, for shapes that fit.
  Multiplication(Session& session, const BatchView<const T>& a, const BatchView<const T>& b,
                 const BatchView<T>& c, T alpha, T beta);

  void launch() const;
  void fetch() const { result_.copy_to(c_); }

 private:
  // A factor goes as it lies, and once if it is repeated.
  struct Factor {
    Factor(Session& session, BatchView<const T> x, bool needed);

    bool transposed;
    Index step;
    Array<T> array;
  };

  Session::Turn turn_;
  Session& session_;
  BatchView<T> c_;
  Index depth_;
  T alpha_;
  T beta_;
  Factor a_;
  Factor b_;
  Array<T> result_;
};

template <class T>
Program multiply_program(Index span) {
  return {"multiply", fmt::format("T={} SPAN={}", kNameOf<T>, span)};
}

}  // namespace lesto::gpu
