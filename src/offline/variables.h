#pragma once

#include "pinhole/offline/outcome.h"
#include "pinhole/policy/state.h"
#include "write.h"

namespace pinhole::offline {

/// Whether the verdict may be another once Flux or envsubst has filled in each ${VARIABLE}.
/// `some_pointer_has_variable` concerns the names and namespaces of the input's pointers.
bool depends_on_variable(const ObjectResult& result, const Write& write, policy::PointerState& state,
                         bool some_pointer_has_variable);

}  // namespace pinhole::offline
