#include "pinhole/cluster/overlap.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

namespace pinhole::cluster {

std::future<void> in_background(std::function<void()> work) { return std::async(std::move(work)); }

void overlap(std::size_t count, const std::function<bool(std::size_t)>& ask) {
  // One caller at a time gets more threads, so that a burst of reviews does not multiply the connections.
  static std::mutex turn;
  const std::unique_lock has_turn(turn, std::try_to_lock);
  std::atomic<std::size_t> next = 0;
  const std::function<void()> ask_until_done = [&] {
    for (auto index = next++; index < count; index = next++) {
      if (!ask(index)) next = count;
    }
  };
  std::array<std::future<void>, 3> others;
  if (has_turn) std::ranges::generate(others, [&] { return in_background(ask_until_done); });
  ask_until_done();
  for (auto& other : others) {
    if (other.valid()) other.get();
  }
}

}  // namespace pinhole::cluster
