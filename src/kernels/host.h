#pragma once

#include "cpu/context.h"

namespace lesto::kernels {

// For one call on at most `threads` threads, or on all if that is 0. Every call in the process
// shares one pool.
cpu::Context host_context(int threads);

}  // namespace lesto::kernels
