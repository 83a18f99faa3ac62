#pragma once

#include "pinhole/policy/state.h"
#include "pinhole/projection/plan.h"

namespace pinhole::projection {

/// Makes the plans of one review, with the fewest reads that are fresh enough for what each plan says.
class Planner {
 public:
  /// `stored` goes to each Plan.
  Planner(const workload::PodTemplate& pod, const workload::PodTemplate* stored, policy::Scope scope,
          policy::PointerState& state)
      : pod_(pod), stored_(stored), scope_(scope), state_(state) {}

  /// From the snapshot where that is recent: enough to let a request through unchanged.
  Result<Plan> recent();
  /// From reads that began after the request arrived: enough to patch, to deny, or to give a Pod keys.
  ///
  /// The pointers that bind it are read afresh, and so are all the others before a denial. Otherwise the others are as
  /// fresh as `others`: recent, or cached. A template that missed a new pointer is rolled again by the leader, but a
  /// Pod stays as it is made.
  Result<Plan> fresh(policy::Freshness others = policy::Freshness::recent);

  /// A Namespace that was read afresh stays fresh until the answer.
  Result<policy::NamespaceRef> namespace_of(policy::Freshness freshness);

  /// Whether a pointer that the plan does not know could mend it.
  bool lacks_a_pointer(const Plan& plan) const;

 private:
  Result<NamespaceState> read(policy::Freshness freshness);
  /// Keeps `plan` if `state` is what it was made from.
  void revise(Plan& plan, NamespaceState state) const;
  Result<bool> confirm_bound_pointers(Plan& plan, bool lists_cache);
  Result<void> list_pointers(Plan& plan, policy::Freshness freshness);

  const workload::PodTemplate& pod_;
  const workload::PodTemplate* stored_;
  policy::Scope scope_;
  policy::PointerState& state_;
  policy::NamespaceRef fresh_namespace_;
};

}  // namespace pinhole::projection
