#pragma once

#include "gpu/session.h"

namespace lesto {

// Throws unless it is auto, cpu, opencl[:N] or cuda[:N].
void check_device_name(std::string_view name);

// The GPU that `name` stands for, or null for the CPU. `auto` takes one only if the work `repays`
// it, it has memory of its own, and it has passed check_device(). Unless the name has a number,
// each `turn` gets the next.
gpu::Session* gpu_for(std::string_view name, bool repays, int turn = 0);

// Whether a GPU would do so many operations of f32 sooner, its start and the bytes' travel
// included.
bool gpu_repays(double operations, double bytes, int threads);

}  // namespace lesto
