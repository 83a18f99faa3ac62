#pragma once

#include <map>
#include <set>
#include <span>

#include "cluster_access.h"
#include "pinhole/controller/rollout_progress.h"

namespace pinhole::controller {

/// One Pod that is to go now.
struct DueEviction {
  EvictionRequest request;
  std::string message;            ///< For the Event.
  bool replaces_rollout = false;  ///< Otherwise any rollout goes on by itself afterwards.
};

struct DueEvictions {
  std::vector<DueEviction> pods;
  std::string_view spared;  ///< Why a Pod that is overdue stays; empty if none does.
};

/// Decides when the Pods of one namespace are evicted. If it is lost, as when the leader changes, evictions only come
/// later.
class EvictionSchedule {
 public:
  /// Time before `enforced_since` counts towards no grace.
  EvictionSchedule(Duration grace, Time enforced_since) : grace_(grace), enforced_since_(enforced_since) {}

  /// Takes in a survey, which `due` may then be asked about.
  void observe(std::span<const cluster::SurveyedWorkload> workloads, Time pointers_changed, Time now);
  DueEvictions due(const cluster::SurveyedWorkload& workload, Time now, NextPass& next);
  void note_eviction(const cluster::SurveyedWorkload& workload);

 private:
  Time withdrawn_since(const cluster::SurveyedPod& pod) const;
  Time grace_began(const cluster::SurveyedPod& pod) const { return std::max(withdrawn_since(pod), enforced_since_); }
  bool was_stored_late(const cluster::SurveyedPod& pod) const;
  std::optional<DueEviction> without_waiting(const cluster::SurveyedPod& pod, Time now, NextPass& next) const;
  EvictionRequest request_for(const cluster::SurveyedPod& pod) const;
  Duration longest_termination() const;

  Duration grace_;
  Time enforced_since_;
  bool observed_ = false;
  /// For file pointers, which keep no record: by pointer, Secret and key, so that later changes renew no grace.
  std::map<std::string, Time> withdrawn_since_;
  std::map<std::string, RolloutProgress> progress_;  ///< By workload.
  std::set<std::string> stored_late_;                ///< By uid.
};

}  // namespace pinhole::controller
