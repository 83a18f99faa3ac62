#include "pinhole/cluster/live_rights.h"

#include <algorithm>

#include "pinhole/base/encoding.h"

namespace pinhole::cluster {
namespace {

// A binding to a role that does not exist gives nothing, so the no beside such an error is certain and lasts.
bool only_misses_roles(std::string_view evaluation_error) {
  return std::ranges::all_of(text::split(evaluation_error, ','), [](std::string_view part) {
    return part.find("role.rbac.authorization.k8s.io \"") != std::string_view::npos &&
           (part.ends_with("\" not found") || part.ends_with("\" not found]"));
  });
}

json::Object attributes_of(const rbac::Access& access) {
  const auto slash = std::min(access.resource.find('/'), access.resource.size());
  return {{"verb", access.verb},
          {"group", access.group},
          {"resource", access.resource.substr(0, slash)},
          {"subresource", access.resource.substr(std::min(slash + 1, access.resource.size()))},
          {"namespace", access.ns},
          {"name", access.name}};
}

// With no namespace it lists the kind's cluster-wide counterpart.
Result<void> list_rbac_kind(kube::Client& client, policy::Scope scope, std::string_view namespaced_kind,
                            kube::Options options, rbac::Policy& roles) {
  options.page_size = 1000;
  options.unread = [](std::string_view key) { return key == "managedFields" || key == "annotations"; };
  const auto kind = text::cat(scope.ns.empty() ? "Cluster" : "", namespaced_kind);
  const auto path =
      kube::path({"rbac.authorization.k8s.io/v1", text::lower_case(kind) + 's'}, {scope.cluster, scope.ns});
  const auto listed = client.list(path, options, [&](json::View object) { roles.add(kind, scope.ns, object); });
  if (!listed) return failure(listed);
  return {};
}

// A field selector for each list that is needed. pinhole may list Roles and not get them, and a list by name costs the
// API server no more. An empty selector takes all.
std::vector<std::string> selectors_for_roles_of(const rbac::Identity& who, std::string_view ns,
                                                const rbac::Policy& bindings) {
  constexpr std::size_t most_by_name = 3;
  std::vector<std::string> selectors;
  for (const auto* binding : bindings.bindings_in(ns)) {
    if (binding->of_cluster_role || !binding->binds(who)) continue;
    const bool needs_escapes = binding->role.find_first_of("\\,=") != std::string::npos;
    if (needs_escapes || selectors.size() == most_by_name) return std::vector<std::string>(1);
    selectors.push_back("metadata.name=" + binding->role);
  }
  return selectors;
}

}  // namespace

Result<policy::Permission> review_access(kube::Client& client, const policy::User& user, policy::Scope scope,
                                         const policy::Right& right) {
  const bool own = user.name.empty() && !user.info;
  json::Object spec{{"resourceAttributes", attributes_of(right.in(scope.ns))}};
  if (!own)
    spec.add("user", user.name)
        .add("uid", user.info["uid"])
        .add("groups", user.info["groups"])
        .add("extra", user.info["extra"]);
  const kube::Resource reviews{"authorization.k8s.io/v1", own ? "selfsubjectaccessreviews" : "subjectaccessreviews"};
  const auto answer =
      client.create(kube::path(reviews, {scope.cluster}), json::Object{{"spec", spec}}, {.repeatable = true});
  if (!answer) return failure(answer);
  const auto status = (*answer)["status"];
  if (status["allowed"].boolean().value_or(false)) return policy::Permission::granted;
  const auto error = status["evaluationError"].string();
  if (only_misses_roles(error)) return policy::Permission::refused;
  return fail("the API server could not check the right to ", right.str(), ": ", error);
}

Result<void> list_roles(kube::Client& client, policy::Scope scope, const kube::Options& options, rbac::Policy& roles) {
  const auto listed = list_rbac_kind(client, scope, "Role", options, roles);
  return listed ? list_rbac_kind(client, scope, "RoleBinding", options, roles) : listed;
}

Result<policy::State::Roles> LiveRoles::of(policy::Scope scope, const rbac::Identity& who) {
  const auto base = cluster_wide(scope.cluster);
  if (!base) return failure(base);
  const auto bindings = list(scope, *base);
  if (!bindings) return failure(bindings);
  auto roles = std::make_shared<rbac::Policy>(*bindings);
  for (auto& selector : selectors_for_roles_of(who, scope.ns, **bindings)) {
    const auto listed =
        list_rbac_kind(*client_, scope, "Role", {.field_selector = std::move(selector), .cached = true}, *roles);
    if (!listed) return failure(listed);
  }
  return roles;
}

Result<policy::State::Roles> LiveRoles::list(policy::Scope scope, const policy::State::Roles& base) {
  return reads_.get(read_key(scope), [&]() -> Result<policy::State::Roles> {
    auto roles = std::make_shared<rbac::Policy>(base);
    const auto listed = base ? list_rbac_kind(*client_, scope, "RoleBinding", {.cached = true}, *roles)
                             : list_roles(*client_, scope, {.cached = true}, *roles);
    if (!listed) return failure(listed);
    return roles;
  });
}

Result<policy::State::Roles> LiveRoles::cluster_wide(std::string_view cluster) {
  const auto now = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  std::erase_if(by_cluster_, [&](const auto& entry) { return entry.second.until <= now; });
  if (const auto kept = by_cluster_.find(cluster); kept != by_cluster_.end()) return kept->second.roles;
  lock.unlock();
  auto roles = list({.cluster = cluster}, nullptr);
  lock.lock();
  if (roles) by_cluster_.insert_or_assign(std::string(cluster), Kept{*roles, now + rights_kept_for});
  return roles;
}

Result<bool> RecentYeses::or_else(const policy::User& user, policy::Scope scope, std::string_view question,
                                  const policy::State::Answer& answer, Clock::time_point now) {
  auto key = text::sha256(json::Array{user.name, user.info, scope.cluster, scope.ns, question}.str());
  std::unique_lock lock(mutex_);
  if (const auto kept = until_.find(key); kept != until_.end() && now < kept->second) return true;
  lock.unlock();
  auto yes = answer();
  if (!yes || !*yes) return yes;
  lock.lock();
  if (now >= next_sweep_) {
    std::erase_if(until_, [&](const auto& entry) { return entry.second <= now; });
    next_sweep_ = now + rights_kept_for;
  }
  // The time runs from before the question, so that a slow answer is not kept for longer.
  if (until_.size() < capacity) until_.insert_or_assign(std::move(key), now + rights_kept_for);
  return true;
}

}  // namespace pinhole::cluster
