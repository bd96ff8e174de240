#pragma once

#include "gpu/session.h"
#include "ops/backend.h"

namespace lesto::gpu {

std::unique_ptr<ops::Backend> make_backend(Session& session);

}  // namespace lesto::gpu
