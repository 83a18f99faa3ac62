#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "pinhole/cluster/list_pace.h"
#include "pinhole/kube/client.h"
#include "pinhole/policy/state.h"

namespace pinhole::cluster {

/// Lists a namespace's workloads, to tell a pointer's writer what the write does to them. That is a request for each
/// kind, so in a burst of writes a list is used again for a few seconds. Safe from any thread.
class WorkloadLists {
 public:
  explicit WorkloadLists(std::shared_ptr<kube::Client> client) : client_(std::move(client)) {}

  /// Visits each workload that makes Pods and that no other workload controls.
  Result<void> visit(const workload::Kinds& kinds, policy::Scope scope, const policy::State::Visit& visit);

 private:
  using Clock = std::chrono::steady_clock;
  struct List {
    Clock::time_point began;
    std::size_t bytes = 0;
    std::vector<std::pair<std::size_t, std::string>> objects;  ///< Each as JSON, with its kind's index.
  };

  struct Discovery {
    Clock::time_point asked;
    bool absent = false;
  };

  bool was_just_absent(const workload::Kind& kind);
  /// `kept` may be null.
  Result<void> list(const workload::Kinds& kinds, policy::Scope scope, const policy::State::Visit& visit, List* kept);

  std::shared_ptr<kube::Client> client_;
  ListPace pace_;
  std::mutex mutex_;
  std::map<std::string, Discovery> discovered_;
  std::deque<Clock::time_point> latest_calls_;
  std::map<std::string, std::shared_ptr<const List>> lists_;
};

}  // namespace pinhole::cluster
