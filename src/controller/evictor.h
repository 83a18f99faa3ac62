#pragma once

#include <map>
#include <set>
#include <string>

#include "cluster_access.h"
#include "eviction_schedule.h"
#include "pinhole/policy/config.h"
#include "record_pruner.h"
#include "warnings.h"

namespace pinhole::controller {

/// Evicts Pods that keep a withdrawn key past the grace, and reports whatever lags or violates. For one thread.
class Evictor {
 public:
  Evictor(ClusterAccess& access, const policy::Config& config) : access_(access), config_(config) {}
  /// Sets the gauges back, since only the leader reports them.
  ~Evictor();

  NextPass pass(const std::string& ns);

 private:
  /// An eviction that did not happen.
  struct Refusal {
    int count = 0;
    Time next_try;
    std::string why;  ///< Empty if the cause is transient.
  };
  struct NamespaceHistory {
    std::optional<EvictionSchedule> schedule;  ///< Only while Pods are evicted.
    bool seen_unenforced = false;
    std::map<std::string, Refusal> refusals;  ///< By workload.
    Warnings warnings;
    RecordPruner pruner;
    int failures = 0;
    std::size_t lagging_pods = 0;
    std::size_t violators = 0;
  };
  struct Pass;

  Result<void> survey_and_evict(Pass& pass);
  bool may_evict_from(const cluster::SurveyedWorkload& workload, Pass& pass);
  Result<void> confirm_and_evict(const std::set<std::string>& workloads, Pass& pass);
  bool evict(const cluster::SurveyedWorkload& workload, const EvictionRequest& request, Pass& pass);
  static void report(NamespaceHistory& history, std::size_t lagging_pods, std::size_t violators);

  ClusterAccess& access_;
  const policy::Config& config_;
  std::map<std::string, NamespaceHistory> histories_;
};

}  // namespace pinhole::controller
