#pragma once

#include <span>

#include "pinhole/offline/outcome.h"
#include "simulated_cluster.h"

namespace pinhole::offline {

/// Adds to `inputs.not_judged` each object that may make Pods though pinhole does not know its kind.
void list_unknown_kinds(std::span<const Write* const> writes, manifest::Inputs& inputs);

}  // namespace pinhole::offline
