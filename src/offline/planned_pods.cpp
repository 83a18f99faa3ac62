#include "planned_pods.h"

namespace pinhole::offline {

Result<projection::NamespaceState> state_of(policy::PointerState& state, policy::Scope scope) {
  auto ns = state.namespace_of(scope, policy::Freshness::fresh);
  if (!ns) return failure(ns);
  return state.pointers(scope, policy::Freshness::fresh).map([&](const pointer::PointerSetRef& pointers) {
    return projection::NamespaceState{std::move(*ns), pointers};
  });
}

PlannedPods::PlannedPods(const workload::Kind& kind, json::View object, projection::NamespaceState state,
                         policy::Scope scope, ServiceAccounts& accounts)
    : pod_(std::in_place, kind, object) {
  if (const auto known = accounts.pull_secrets(scope, *pod_); !known) {
    account_error_ = known.error();
  } else if (auto completed = (*known)->added_to(*pod_)) {
    pod_.emplace(kind, completed_.emplace(std::move(*completed)).view());
  }
  plan_.emplace(*pod_, std::move(state));
}

}  // namespace pinhole::offline
