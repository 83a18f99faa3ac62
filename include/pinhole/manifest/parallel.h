#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace pinhole::manifest {

/// Calls `work` with each index below `count`, on up to `most_threads` threads with the caller's.
template <class Work>
void for_each_index(std::size_t count, std::size_t most_threads, Work work) {
  constexpr std::size_t enough_threads = 8;
  cpu_set_t usable;
  const std::size_t cores =
      most_threads > 1 && sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
  std::atomic<std::size_t> next = 0;
  const auto work_until_done = [&] {
    for (auto index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min({count, most_threads, cores, enough_threads})) {
    others.push_back(std::async(work_until_done));
  }
  work_until_done();
  for (auto& other : others) other.get();
}

}  // namespace pinhole::manifest
