#include "huge_pages.h"

#include <sys/mman.h>

#include <cstdint>
#include <utility>

namespace pinhole::manifest {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

}  // namespace

void prefer_huge_pages(const void* start, std::size_t size) {
  const auto skipped = huge_page - reinterpret_cast<std::uintptr_t>(start) % huge_page;
  if (size < skipped + huge_page) return;
  madvise(const_cast<char*>(static_cast<const char*>(start)) + skipped, size - skipped, MADV_HUGEPAGE);
}

void prefer_huge_pages_after(const void* latest_allocation) {
  thread_local std::uintptr_t previous_page = 0;
  const auto page = reinterpret_cast<std::uintptr_t>(latest_allocation) / huge_page;
  if (std::exchange(previous_page, page) != page) prefer_huge_pages(latest_allocation, 8 * huge_page);
}

}  // namespace pinhole::manifest
