#pragma once

#include <atomic>
#include <chrono>

namespace pinhole::cluster {

/// Tells whether consistent lists wait on this API server: see kube::Options::cached. It depends on etcd's version and
/// on how often anybody lists, so only their times can show it. Safe from any thread.
class ListPace {
 public:
  using Clock = std::chrono::steady_clock;

  bool is_slow(Clock::time_point now = Clock::now()) const { return now < slow_until_.load(); }

  /// Any server is slow now and then, so it takes two lists in a row.
  void note(Clock::duration consistent_list, Clock::time_point now = Clock::now()) {
    const bool slow = consistent_list > std::chrono::milliseconds(30);
    if (last_was_slow_.exchange(slow) && slow) slow_until_ = now + std::chrono::minutes(1);
  }

 private:
  std::atomic<bool> last_was_slow_ = false;
  std::atomic<Clock::time_point> slow_until_ = Clock::time_point::min();
};

}  // namespace pinhole::cluster
