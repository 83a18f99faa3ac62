#pragma once

#include "pinhole/policy/finding.h"
#include "write.h"

// Mistakes in a pointer's file that the server never gets to see.
namespace pinhole::offline {

/// Throws json::TypeError for a value that YAML takes for a tag, and for a null that changes what the pointer says:
/// some tools send a null as "", and others leave its key out.
void require_plain_data(const Write& pointer);

/// A warning if the ConfigMap is no pointer, but looks meant as one.
policy::Findings check_meant_as_pointer(json::View config_map);

}  // namespace pinhole::offline
