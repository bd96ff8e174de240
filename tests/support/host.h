#pragma once

#include <gtest/gtest.h>

#include "cpu/context.h"

namespace lesto::test {

// For the loop nests behind the public kernels, on each instruction set.
class HostTest : public testing::TestWithParam<cpu::Isa> {
 protected:
  // However little the work, it is cut for all of the threads.
  cpu::Context context(int threads) {
    return {.kernels = kernels_, .pool = pool_, .threads = threads, .task_work = 1};
  }

  // Whether a multiply-add rounds once.
  static bool fuses() {
#ifdef __FP_FAST_FMA
    return true;
#else
    return GetParam() != cpu::Isa::portable;
#endif
  }

 private:
  cpu::Kernels kernels_{GetParam()};
  ThreadPool pool_{3};
};

inline std::string isa_name(const testing::TestParamInfo<cpu::Isa>& info) {
  return std::string(cpu::name_of(info.param));
}

}  // namespace lesto::test
