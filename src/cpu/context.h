#pragma once

#include <algorithm>

#include "core/thread_pool.h"
#include "cpu/simd/kernels.h"

namespace lesto::cpu {

// What every loop nest works with: the threads, and the kernels of one instruction set.
class Context {
 public:
  Context(int threads, Isa isa) : kernels(isa), pool_(threads) {}

  int threads() const { return pool_.size(); }

  // Calls task(i) for each i in [0, count).
  template <class Task>
  void parallel(Index count, const Task& task) {
    pool_.run(count, [&](Index i) {
      const FlushDenormals flush;
      task(i);
    });
  }

  // How many rows of `cols` values repay a task. It does not depend on the threads, so sums kept
  // by chunk have the same bits for any number of them.
  static Index chunk_rows(Index cols) { return ceil_div(32768, std::max<Index>(cols, 1)); }

  // Calls task(rows) on consecutive ranges of `chunk` that cover [0, count).
  template <class Task>
  void parallel_ranges(Index count, Index chunk, const Task& task) {
    parallel(ceil_div(count, chunk), [&](Index i) {
      task(Range{i * chunk, std::min(chunk, count - i * chunk)});
    });
  }

  template <class Task>
  void parallel_rows(ConstView view, const Task& task) {
    parallel_ranges(view.rows, chunk_rows(view.cols), task);
  }

  const Kernels kernels;

 private:
  ThreadPool pool_;
};

}  // namespace lesto::cpu
