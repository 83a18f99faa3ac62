#pragma once

#include <cstddef>

/// Page faults take a tenth of the time of a large run, and many systems give huge pages only on request.
/// Both calls are only advice: they change no memory, and a failure does not matter.
namespace pinhole::manifest {

/// For the huge pages that fit into these bytes.
void prefer_huge_pages(const void* start, std::size_t size);

/// For what this thread allocates next, as a heap grows upwards. Call it often; it seldom asks the kernel.
void prefer_huge_pages_after(const void* latest_allocation);

}  // namespace pinhole::manifest
