#pragma once

#include "pinhole/policy/finding.h"
#include "pinhole/policy/state.h"

namespace pinhole::projection {

/// Tells a pointer's writer what the write does to stored workloads. Either version may be null.
/// Nothing may hold up a revocation, so only two things are denied: a mountPath that would stop a workload's Pods, and
/// grants in the place of a file pointer that still binds a workload.
Result<void> check_consequences(const workload::Kinds& kinds, const pointer::Pointer* pointer,
                                const pointer::Pointer* stored, const policy::Request& request, policy::State& state,
                                policy::Findings& findings);

}  // namespace pinhole::projection
