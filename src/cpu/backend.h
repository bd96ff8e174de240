#pragma once

#include <memory>

#include "cpu/isa.h"
#include "ops/backend.h"

namespace lesto::cpu {

// Results have the same bits for any number of threads. `isa` must be a supported one.
std::unique_ptr<ops::Backend> make_backend(int threads, Isa isa);

}  // namespace lesto::cpu
