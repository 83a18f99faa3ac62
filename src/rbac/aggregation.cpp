#include <algorithm>

#include "pinhole/json/document.h"
#include "pinhole/rbac/policy.h"

namespace pinhole::rbac {
namespace {

constexpr std::string_view default_cluster_roles = R"([
{"metadata": {"name": "cluster-admin"}, "rules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}]},
{"metadata": {"name": "admin"}, "aggregationRule": {"clusterRoleSelectors": [
  {"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-admin": "true"}}]}},
{"metadata": {"name": "edit", "labels": {"rbac.authorization.k8s.io/aggregate-to-admin": "true"}},
 "aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-edit": "true"}}]}},
{"metadata": {"name": "view", "labels": {"rbac.authorization.k8s.io/aggregate-to-edit": "true"}},
 "aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}]}},
{"metadata": {"name": "system:aggregate-to-edit", "labels": {"rbac.authorization.k8s.io/aggregate-to-edit": "true"}},
 "rules": [
  {"verbs": ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"], "apiGroups": [""],
   "resources": ["secrets", "serviceaccounts", "pods", "pods/exec", "pods/attach"]},
  {"verbs": ["create"], "apiGroups": [""], "resources": ["serviceaccounts/token"]},
  {"verbs": ["impersonate"], "apiGroups": [""], "resources": ["serviceaccounts"]}]}
])";

}  // namespace

bool Policy::Role::selects(const Role& other) const {
  const pointer::Labels others(other.labels.begin(), other.labels.end());
  return std::ranges::any_of(aggregates, [&](const pointer::Selector& selector) { return selector.matches(others); });
}

void Policy::add_default_roles() {
  const auto defaults = json::Document::parse(std::string(default_cluster_roles)).value();
  for (const auto role : defaults.view().elements()) {
    if (!roles_.contains(Key("", role["metadata"]["name"].string()))) add("ClusterRole", "", role);
  }
}

void Policy::complete() {
  add_default_roles();
  std::vector<Role*> cluster_roles;
  for (auto& [key, role] : roles_) {
    if (key.first.empty()) cluster_roles.push_back(&role);
  }
  // An aggregated role has the rules of the plain ones that it reaches, through other aggregated ones or not.
  for (auto* role : cluster_roles) {
    if (role->aggregates.empty()) continue;
    role->rules.clear();
    std::set<const Role*> reached{role};
    for (std::vector<const Role*> pending{role}; !pending.empty();) {
      const auto* whole = pending.back();
      pending.pop_back();
      for (const auto* part : cluster_roles) {
        if (!whole->selects(*part) || !reached.insert(part).second) continue;
        if (part->aggregates.empty()) {
          role->rules.insert(role->rules.end(), part->rules.begin(), part->rules.end());
        } else {
          pending.push_back(part);
        }
      }
    }
  }
}

}  // namespace pinhole::rbac
