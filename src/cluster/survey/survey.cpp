#include "pinhole/cluster/survey.h"

#include <algorithm>
#include <map>

#include "denied_pods.h"
#include "pinhole/cluster/reads.h"
#include "read_status.h"

namespace pinhole::cluster {
namespace {

using projection::Assessment;

bool is_governed(const Assessment& assessment) {
  return !assessment.pointers.empty() || assessment.stale || assessment.exempt || !assessment.violations.empty();
}

bool holds_for_any(const SurveyedWorkload& workload, const std::function<bool(const Assessment&)>& holds) {
  return holds(workload.assessment) ||
         std::ranges::any_of(workload.pods, [&](const SurveyedPod& pod) { return holds(pod.assessment); });
}

// Takes the workloads first, then the Pods, and then any Events that it needs.
class Surveyor {
 public:
  Surveyor(const workload::Kinds& kinds, const projection::NamespaceState& state,
           const projection::AccountPullSecrets& accounts)
      : kinds_(kinds), state_(state), accounts_(accounts) {}

  void add_workload(const workload::Kind& kind, json::View object) {
    const auto subject = subject_of(kind, object["metadata"]);
    if (!makes_pods(kinds_, kind, object)) {
      const auto owner = controller_of(object);
      const auto* owners_kind = kind_of_owner(kinds_, owner);
      if (kind.role == workload::Kind::Role::copies && owners_kind != nullptr)
        owners_.emplace(subject.label(), without_template(*owners_kind, subject_of(*owners_kind, owner)));
      return;
    }
    try {
      const workload::PodTemplate pod(kind, object);
      auto workload = read_workload(pod, projection::assess(pod, state_));
      if (accounts_.adds_to(pod)) with_accounts_[subject.label()] = accounts_.assess(pod, state_);
      denied_.add_workload(kind, object, workload.desired_pods);
      if (const auto reference = template_source_of(pod))
        references_[subject.label()] = subject_of({"", std::string(reference["kind"].string())}, reference).label();
      found_.emplace(subject.label(), std::move(workload));
    } catch (const json::TypeError& error) {
      // A custom kind's schema may let anything in, and one such object must not hide the rest.
      auto workload = without_template(kind, subject);
      workload.assessment.violations.push_back({"malformed", policy::Severity::error, error.path, error.cause});
      found_.emplace(subject.label(), std::move(workload));
    }
  }

  // An Argo Rollout may take its template from another workload, and rolls when that one's changes.
  void follow_references() {
    for (const auto& [from, to] : references_) {
      const auto source = found_.find(to);
      if (source == found_.end()) continue;
      auto& workload = found_.at(from);
      workload.assessment = source->second.assessment;
      workload.fingerprint = source->second.fingerprint;
      workload.rolled = source->second.rolled;
      if (const auto fuller = with_accounts_.find(to); fuller != with_accounts_.end())
        with_accounts_[from] = fuller->second;
    }
  }

  void add_pod(json::View object, Time arrived) {
    if (has_finished(object)) return;
    denied_.add_pod(object);
    auto owner = owner_of(object);
    const auto key = owner.subject.label();
    const auto row = found_.try_emplace(key, std::move(owner)).first;
    auto& workload = row->second;
    const auto* of_template = workload.fingerprint.empty() ? nullptr : &workload.assessment;
    auto& pod = workload.pods.emplace_back(
        read_pod(object, projection::assess(workload::PodTemplate(kinds_.pod(), object), state_, of_template)));
    pod.arrived = arrived;
    if (pod.current() && !pod.deleted) {
      if (auto missing = missing_key_in(config_error_of(object)["message"].string(), pod); !missing.empty()) {
        workload.missing = std::move(missing);
      } else if (pod.awaits_keys) {
        mounting_[pod.uid] = {&workload, workload.pods.size() - 1};
      }
    }
    if (!controller_of(object) && !is_reported(workload)) found_.erase(row);
  }

  bool needs_failed_creates() const { return denied_.needs_events(); }
  void add_failed_create(json::View event) { denied_.add_event(event); }

  bool needs_failed_mounts() const { return !mounting_.empty(); }
  // Only a Pod's latest failure counts: an earlier cause may have been mended.
  void add_failed_mount(json::View event) {
    const auto found = mounting_.find(event["involvedObject"]["uid"].string());
    const auto time = time_in(event["lastTimestamp"]).value_or(Time{});
    if (found == mounting_.end() || time < found->second.failed) return;
    auto& [workload, index, failed] = found->second;
    auto missing = missing_key_in(event["message"].string(), workload->pods[index]);
    if (missing.empty()) return;
    failed = time;
    workload->missing = std::move(missing);
  }

  std::vector<SurveyedWorkload> result() && {
    std::vector<SurveyedWorkload> all;
    all.reserve(found_.size());
    const auto denials = denied_.findings();
    for (auto& [key, workload] : found_) {
      auto& violations = workload.assessment.violations;
      const auto of_template = std::ssize(violations);
      // Only now, as a Pod does not lag for a pull secret that its account gained after it was made.
      if (const auto fuller = with_accounts_.find(key); fuller != with_accounts_.end())
        workload.assessment = std::move(fuller->second);
      if (const auto denial = denials.find(workload.subject.uid); denial != denials.end())
        violations.insert(violations.begin() + of_template, denial->second);
      if (is_reported(workload)) all.push_back(std::move(workload));
    }
    return all;
  }

 private:
  struct MountingPod {
    SurveyedWorkload* workload = nullptr;
    std::size_t index = 0;
    Time failed;
  };

  static bool is_reported(const SurveyedWorkload& workload) {
    return holds_for_any(workload, [](const Assessment& each) { return is_governed(each) || !each.keys.empty(); });
  }

  static SurveyedWorkload without_template(const workload::Kind& kind, Subject subject) {
    return {.kind = &kind, .subject = std::move(subject), .held = why_held(kind)};
  }

  SurveyedWorkload owner_of(json::View pod) const {
    const auto owner = controller_of(pod);
    if (!owner) return without_template(kinds_.pod(), subject_of(kinds_.pod(), pod["metadata"]));
    const auto* kind = kind_of_owner(kinds_, owner);
    if (kind == nullptr) {
      auto subject =
          subject_of({std::string(owner["apiVersion"].string()), std::string(owner["kind"].string())}, owner);
      return {.kind = &kinds_.pod(), .subject = std::move(subject), .held = "pinhole cannot roll its kind"};
    }
    auto subject = subject_of(*kind, owner);
    if (const auto above = owners_.find(subject.label()); above != owners_.end()) return above->second;
    if (kind->name != "ReplicaSet" || found_.contains(subject.label()))
      return without_template(*kind, std::move(subject));

    // A terminating Pod outlasts its ReplicaSet, which was named after its owner and a hash that the Pod carries.
    for (const auto& [label, group, name] : {std::tuple("pod-template-hash", "apps", "Deployment"),
                                             std::tuple("rollouts-pod-template-hash", "argoproj.io", "Rollout")}) {
      const auto hash = text::cat('-', pod["metadata"]["labels"][label].string());
      const auto* maker = kinds_.find(group, name);
      if (maker != nullptr && subject.name.ends_with(hash))
        return without_template(*maker,
                                {maker->api_version, name, subject.name.substr(0, subject.name.size() - hash.size())});
    }
    return without_template(*kind, std::move(subject));
  }

  const workload::Kinds& kinds_;
  const projection::NamespaceState& state_;
  const projection::AccountPullSecrets& accounts_;
  DeniedPods denied_;
  // These four are by label.
  std::map<std::string, SurveyedWorkload> found_;
  std::map<std::string, SurveyedWorkload> owners_;  // Of ReplicaSets.
  std::map<std::string, std::string> references_;
  std::map<std::string, Assessment> with_accounts_;
  std::map<std::string, MountingPod, std::less<>> mounting_;  // Current Pods, by uid.
};

}  // namespace

Subject subject_of(const workload::Kind& kind, json::View named) {
  return {kind.api_version, kind.name, std::string(named["name"].string()), std::string(named["uid"].string())};
}

std::vector<pointer::PointerRef> SurveyedWorkload::pointers() const {
  auto all = assessment.pointers;
  const auto add = [&](const pointer::PointerRef& pointer) {
    // Each Pod has its own copy of a deleted pointer, so they are told apart by name.
    if (std::ranges::count(all, pointer->name, &pointer::Pointer::name) == 0) all.push_back(pointer);
  };
  for (const auto& pod : pods) {
    if (assessment.pointers.empty()) std::ranges::for_each(pod.assessment.pointers, add);
    for (const auto& key : pod.assessment.withdrawn) add(key.pointer);
  }
  return all;
}

const policy::Finding* SurveyedWorkload::violation() const {
  if (!assessment.violations.empty()) return &assessment.violations.front();
  const auto violator =
      std::ranges::find_if(pods, [](const SurveyedPod& pod) { return !pod.assessment.violations.empty(); });
  return violator != pods.end() ? &violator->assessment.violations.front() : nullptr;
}

bool SurveyedWorkload::exempt() const { return holds_for_any(*this, &Assessment::exempt); }

bool SurveyedWorkload::governed() const { return holds_for_any(*this, is_governed); }

std::size_t SurveyedWorkload::lagging_pods() const {
  return std::ranges::count_if(pods, [](const SurveyedPod& pod) { return pod.assessment.stale; });
}

Result<std::vector<SurveyedWorkload>> survey(ObjectSource& source, const workload::Kinds& kinds, std::string_view ns,
                                             const projection::NamespaceState& state,
                                             const projection::AccountPullSecrets& accounts) {
  return json::checked([&]() -> Result<std::vector<SurveyedWorkload>> {
    Surveyor surveyor(kinds, state, accounts);
    Result<void> read;
    for (const auto& kind : kinds.all()) {
      if (read && kind.makes_pods())
        read = source.each_object(kind, ns, [&](json::View object, Time) { surveyor.add_workload(kind, object); });
    }
    surveyor.follow_references();
    if (read)
      read = source.each_object(kinds.pod(), ns, [&](json::View pod, Time arrived) { surveyor.add_pod(pod, arrived); });
    if (read && surveyor.needs_failed_creates())
      read = source.each_event(failed_create, ns, [&](json::View event, Time) { surveyor.add_failed_create(event); });
    if (read && surveyor.needs_failed_mounts())
      read = source.each_event(failed_mount, ns, [&](json::View event, Time) { surveyor.add_failed_mount(event); });
    if (!read) return failure(read);
    return std::move(surveyor).result();
  });
}

std::string key_label(std::string_view secret, std::string_view key, std::span<const pointer::PointerRef> pointers) {
  const auto projects_it = [&](const pointer::PointerRef& pointer) {
    return !pointer->grants && pointer->projection.secret == secret;
  };
  return std::ranges::any_of(pointers, projects_it) ? std::string(key) : text::cat(secret, '/', key);
}

}  // namespace pinhole::cluster
