#include "eviction_schedule.h"

#include <algorithm>

#include "pinhole/controller/eviction.h"
#include "warnings.h"

namespace pinhole::controller {
namespace {

using cluster::SurveyedPod;
using cluster::SurveyedWorkload;

std::string withdrawal_id(const projection::WithdrawnKey& key) {
  return text::cat(key.pointer->name, '/', key.secret, '/', key.key);
}

bool keeps_a_key(const SurveyedPod& pod) { return !pod.assessment.withdrawn.empty(); }

}  // namespace

void EvictionSchedule::observe(std::span<const SurveyedWorkload> workloads, Time pointers_changed, Time now) {
  auto known = std::exchange(withdrawn_since_, {});
  auto progress = std::exchange(progress_, {});
  const auto late = std::exchange(stored_late_, {});
  for (const auto& workload : workloads) {
    if (std::ranges::none_of(workload.pods, keeps_a_key)) continue;
    for (const auto& pod : workload.pods) {
      for (const auto& key : pod.assessment.withdrawn) {
        // A new leader did not see the withdrawal, so it goes by the pointer's last write, which is in whole seconds.
        const auto noticed =
            observed_ ? std::min(pointers_changed, now)
                      : std::min(pointers_changed, key.pointer->written.value_or(now) + std::chrono::seconds(1));
        withdrawn_since_.insert(*known.emplace(withdrawal_id(key), noticed).first);
      }
      if (pod.assessment.keeps_revoked_key() && (late.contains(pod.uid) || was_stored_late(pod)))
        stored_late_.insert(pod.uid);
    }
    const auto label = workload.subject.label();
    progress_.insert(progress.extract(label));
    const auto [entry, is_new] = progress_.try_emplace(label, workload, grace_, now);
    if (!is_new) entry->second.update(workload, now);
  }
  observed_ = true;
}

Time EvictionSchedule::withdrawn_since(const SurveyedPod& pod) const {
  auto since = Time::max();
  for (const auto& key : pod.assessment.withdrawn)
    since = std::min(since, key.since.value_or(withdrawn_since_.at(withdrawal_id(key))));
  return since;
}

// A Pod's creationTimestamp is set before the validating webhooks run, so only a watch can tell when it was stored.
bool EvictionSchedule::was_stored_late(const SurveyedPod& pod) const {
  const auto since = withdrawn_since(pod);
  return since >= enforced_since_ && pod.arrived > since &&
         std::chrono::abs(pod.created - since) <= cluster::longest_create;
}

Duration EvictionSchedule::longest_termination() const { return policy::longest_termination(grace_); }

EvictionRequest EvictionSchedule::request_for(const SurveyedPod& pod) const {
  return {pod.name, pod.uid,
          pod.assessment.keeps_revoked_key() ? std::min(pod.termination_grace, longest_termination())
                                             : pod.termination_grace};
}

// Pods that are terminating, or were stored after the revocation, take no traffic, so they need not go one at a time.
std::optional<DueEviction> EvictionSchedule::without_waiting(const SurveyedPod& pod, Time now, NextPass& next) const {
  if (!pod.assessment.keeps_revoked_key()) return std::nullopt;
  const auto keys = describe_withdrawn(pod.assessment.withdrawn);
  if (!pod.deleted) {
    if (!stored_late_.contains(pod.uid)) return std::nullopt;
    return DueEviction{request_for(pod),
                       text::cat("Evicted Pod ", pod.name, ", which was stored after a revocation, with ", keys)};
  }
  const auto began = *pod.deleted - pod.termination_grace <= now ? *pod.deleted - pod.termination_grace : pod.created;
  const auto deadline = std::max(grace_began(pod) + grace_, began) + longest_termination();
  if (began + pod.termination_grace <= deadline) return std::nullopt;
  if (now < deadline) {
    next.no_later_than(deadline);
    return std::nullopt;
  }
  return DueEviction{
      {pod.name, pod.uid, std::chrono::seconds(1)},
      text::cat("Asked the kubelet to end the grace period of Pod ", pod.name, ", which still has ", keys)};
}

DueEvictions EvictionSchedule::due(const SurveyedWorkload& workload, Time now, NextPass& next) {
  const auto progress = progress_.find(workload.subject.label());
  if (progress == progress_.end()) return {};
  DueEvictions due;
  for (const auto& pod : workload.pods) {
    if (auto eviction = without_waiting(pod, now, next)) due.pods.push_back(std::move(*eviction));
  }
  if (!due.pods.empty()) return due;

  const auto choice = choose_eviction(workload, now, [&](const SurveyedPod& pod) {
    const auto since = grace_began(pod);
    const auto time = std::max(since + grace_, progress->second.until(since));
    if (time > now) next.no_later_than(time);
    return time <= now;
  });
  if (choice.waits_until) next.no_later_than(*choice.waits_until);
  due.spared = choice.spared;
  progress->second.note_spared(!choice.spared.empty());
  if (const auto* pod = choice.pod) {
    const auto why = pod->awaits_keys ? "had not started, and would have mounted "
                                      : text::cat("after ", text::format_duration(grace_), " still mounted ");
    due.pods.push_back(
        {request_for(*pod),
         text::cat("Evicted Pod ", pod->name, ", which ", why, describe_withdrawn(pod->assessment.withdrawn)),
         !pod->awaits_keys});
  }
  return due;
}

void EvictionSchedule::note_eviction(const SurveyedWorkload& workload) {
  if (const auto found = progress_.find(workload.subject.label()); found != progress_.end())
    found->second.note_eviction();
}

}  // namespace pinhole::controller
