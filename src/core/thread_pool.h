#pragma once

#include <atomic>
#include <memory>

#include "core/index.h"

namespace lesto {

// Runs the tasks of a loop on `size` threads, the caller among them. Workers start on first use,
// spin briefly between loops and then sleep. A loop started while another runs, nested or from a
// second thread, runs inline. After a fork, the child starts workers of its own.
class ThreadPool {
 public:
  explicit ThreadPool(int size);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int size() const { return size_; }

  // Calls task(i) for each i in [0, count), in any order. Rethrows the first exception.
  template <class Task>
  void run(Index count, const Task& task) {
    run({count, &task, [](const void* body, Index i) { (*static_cast<const Task*>(body))(i); }});
  }

 private:
  struct Loop {
    Index count = 0;
    const void* body = nullptr;
    void (*call)(const void* body, Index i) = nullptr;
  };
  class Crew;

  void run(const Loop& loop);
  void forget_parents_crew();

  int size_;
  std::atomic<bool> busy_ = false;
  std::unique_ptr<Crew> crew_;
};

}  // namespace lesto
