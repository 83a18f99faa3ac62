#include <algorithm>

#include "admit/guarded.h"
#include "admit/planner.h"
#include "grants/reapply.h"
#include "pinhole/projection/admit.h"

namespace pinhole::projection {
namespace {

using policy::Freshness;

bool is_narrowable_pod(const PodTemplate& pod) {
  return pod.kind.is_pod() && std::ranges::any_of(pod.references, &SecretReference::can_be_narrowed);
}

// The chart's conditions for the mutating webhook send at least these.
bool may_need_a_patch(const PodTemplate& pod) {
  if (pod.asks_for_pointer() || is_narrowable_pod(pod)) return true;
  return pod.kind.role == Kind::Role::rolls && (!pod.references.empty() || pod.annotations[grants_digest_annotation]);
}

class WorkloadMutator {
 public:
  WorkloadMutator(const PodTemplate& pod, const PodTemplate* stored, const policy::Request& request,
                  policy::State& state)
      : pod_(pod),
        stored_(stored),
        request_(request),
        planner_(pod, stored, request.scope, state),
        harmless_(stored != nullptr && same_guarded_fields(*stored, pod)) {}

  Result<Mutation> run() {
    if (auto quick = from_snapshot()) return std::move(*quick);
    const auto plan = planner_.fresh(is_narrowable_pod(pod_) ? Freshness::cached : Freshness::recent);
    if (!plan) return failure(plan);
    auto mutation = mutation_of(*plan);
    if (mutation.patch.empty()) return mutation;

    const bool would_deny = harmless_ && policy::denies(plan->findings_after(mutation.patch));
    // The API server sends nothing from a namespace that is not patched, so only a doubt is worth a read.
    auto ns = planner_.namespace_of(Freshness::last_known);
    if (would_deny || !ns || !patches((*ns)->mode)) ns = planner_.namespace_of(Freshness::fresh);
    if (!ns) return failure(ns);
    if (!patches((*ns)->mode) || (would_deny && (*ns)->mode == policy::Mode::enforce)) return Mutation{};
    return mutation;
  }

 private:
  // Absent if the request needs a fresh read.
  std::optional<Mutation> from_snapshot() {
    // The leader's patch must not be lost on a replica that has not seen the pointer move yet.
    const auto rolled_at = [](json::View object) { return object["metadata"]["annotations"][roll_annotation]; };
    const bool routine_update =
        harmless_ && rolled_at(request_.object) == rolled_at(request_.old_object) && same_identity(*stored_, pod_);
    const bool controllers_pod = pod_.kind.is_pod() && request_.user.is_workload_controller();
    if (!routine_update && !controllers_pod) return std::nullopt;
    const auto plan = planner_.recent();
    if (!plan) return std::nullopt;
    auto mutation = mutation_of(*plan);
    if (routine_update) return mutation.patch.empty() ? std::optional(Mutation{}) : std::nullopt;

    // The validator reads afresh, and a controller tries again, so a stale snapshot cannot give a Pod too much.
    // Nor can it give too little, if it agrees with the digest that the template got from a fresh read.
    const bool agrees = !planner_.lacks_a_pointer(*plan) && patches(plan->state().ns->mode) &&
                        plan->grants_digest() == pod_.annotations[grants_digest_annotation].string() &&
                        mutation.patch.operations().size() == plan->pod_patch().operations().size();
    return agrees ? std::optional(std::move(mutation)) : std::nullopt;
  }

  Mutation mutation_of(const Plan& plan) const {
    if (auto kept = with_stored_modes(plan)) return std::move(*kept);
    auto mutation = plan.mutation();
    // The same warning on every Pod would only fill the controller manager's log.
    if (request_.user.is_workload_controller() && pod_.kind.is_pod()) mutation.warnings.clear();
    const auto& binding = plan.binding();
    if (binding.projection() != nullptr && !binding.by_label && !matches_stored(mutation.patch)) {
      const auto field = pod_.label_field(pointer_label);
      pod_.labels ? mutation.patch.add(field.pointer(), binding.named->name)
                  : mutation.patch.add(pod_.field(json::Path{"metadata", "labels"}).pointer(),
                                       json::Object{{pointer_label, binding.named->name}});
    }
    return mutation;
  }

  // A template may be stored with the pointer's mode in place of its author's stricter one. Applying the same manifest
  // again must not restart it, so the author's mode waits until the template or the manifest changes.
  std::optional<Mutation> with_stored_modes(const Plan& plan) const {
    const auto manifest = [](json::View object) {
      return object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"];
    };
    if (stored_ == nullptr || manifest(request_.object) != manifest(request_.old_object)) return std::nullopt;
    auto mutation = plan.mutation_at_pointers_mode();
    if (!mutation || !matches_stored(mutation->patch)) return std::nullopt;
    mutation->warnings.push_back({"file-mode", Severity::warning, pod_.field(json::Path{"spec", "volumes"}),
                                  "the files keep their stored mode 0444, so that nothing restarts",
                                  "the manifest's stricter mode takes effect with the template's next change"});
    return mutation;
  }

  bool matches_stored(const json::Patch& patch) const {
    if (stored_ == nullptr) return false;
    if (patch.empty()) return pod_.node == stored_->node;
    const auto patched = patch.applied_to(request_.object);
    return patched && patched->view().at(pod_.kind.template_path) == stored_->node;
  }

  const PodTemplate& pod_;
  const PodTemplate* stored_;
  const policy::Request& request_;
  Planner planner_;
  bool harmless_;  // An UPDATE that passes as it is, and must not be patched into one that does not.
};

Result<Mutation> mutate_stored_pod(const PodTemplate& pod, const PodTemplate& stored, const policy::Request& request,
                                   policy::State& state) {
  if (pod.spec == stored.spec) return Mutation{};
  return Planner(pod, nullptr, request.scope, state).recent().map([&](const Plan& plan) {
    return Mutation{restore_narrowing(pod, stored, plan.state())};
  });
}

}  // namespace

Result<Mutation> mutate_workload(const Kind& kind, const policy::Request& request, policy::State& state) {
  const bool due = request.old_object ? kind.follows_pointers() || kind.is_pod() : kind.mutated_on_create();
  if (!due || !request.subresource.empty() || request.old_object["metadata"]["deletionTimestamp"]) return Mutation{};
  const PodTemplate pod(kind, request.object);
  if (!may_need_a_patch(pod) || pod.exempt()) return Mutation{};
  if (!request.old_object) return WorkloadMutator(pod, nullptr, request, state).run();
  const PodTemplate stored(kind, request.old_object);
  return kind.is_pod() ? mutate_stored_pod(pod, stored, request, state)
                       : WorkloadMutator(pod, &stored, request, state).run();
}

}  // namespace pinhole::projection
