#include "pinhole/rbac/policy.h"

#include <algorithm>

namespace pinhole::rbac {
namespace {

std::vector<std::string> words_in(json::View list) {
  std::vector<std::string> words;
  for (const auto word : list.elements()) words.emplace_back(word.string());
  return words;
}

Binding read_binding(std::string_view ns, json::View object) {
  Binding binding{.name = std::string(object["metadata"]["name"].string()),
                  .ns = std::string(ns),
                  .role = std::string(object["roleRef"]["name"].string()),
                  .of_cluster_role = object["roleRef"]["kind"].string() == "ClusterRole"};
  for (const auto entry : object["subjects"].elements()) {
    Subject subject{std::string(entry["kind"].string()), std::string(entry["name"].string())};
    if (subject.kind == "ServiceAccount") {
      subject.ns = entry["namespace"].string().empty() ? ns : entry["namespace"].string();
      if (subject.ns.empty()) continue;
    }
    binding.subjects.push_back(std::move(subject));
  }
  return binding;
}

}  // namespace

Identity Identity::of_account(std::string_view ns, std::string_view name) {
  return {text::cat("system:serviceaccount:", ns, ':', name),
          {"system:serviceaccounts", text::cat("system:serviceaccounts:", ns), "system:authenticated"}};
}

bool Identity::is(const Subject& subject) const {
  if (subject.kind == "Group") return std::ranges::find(groups, subject.name) != groups.end();
  if (subject.kind == "User") return user == subject.name;
  return subject.kind == "ServiceAccount" && user.ends_with(subject.name) &&
         user == text::cat("system:serviceaccount:", subject.ns, ':', subject.name);
}

bool Binding::binds(const Identity& who) const {
  return std::ranges::any_of(subjects, [&](const Subject& subject) { return who.is(subject); });
}

bool Policy::Rule::concerns(const Access& access) const {
  const auto has = [](const Words& words, std::string_view wanted) {
    return std::ranges::any_of(words, [&](const std::string& word) { return word == "*" || word == wanted; });
  };
  if (!has(verbs, access.verb) || !has(groups, access.group)) return false;
  const auto slash = access.resource.find('/');
  return has(resources, access.resource) ||
         (slash != std::string_view::npos && has(resources, text::cat('*', access.resource.substr(slash))));
}

Policy::Role Policy::read_role(json::View object) {
  Role role;
  for (const auto rule : object["rules"].elements()) {
    role.rules.push_back({words_in(rule["verbs"]), words_in(rule["apiGroups"]), words_in(rule["resources"]),
                          words_in(rule["resourceNames"])});
  }
  for (const auto [key, value] : object["metadata"]["labels"].members()) role.labels.emplace(key, value.string());
  for (const auto selector : object["aggregationRule"]["clusterRoleSelectors"].elements())
    role.aggregates.push_back(pointer::read_label_selector(selector));
  return role;
}

bool Policy::add(std::string_view kind, std::string_view ns, json::View object) {
  const bool is_role = kind == "Role" || kind == "ClusterRole";
  if (!is_role && kind != "RoleBinding" && kind != "ClusterRoleBinding") return false;
  const Key key(kind.starts_with("Cluster") ? "" : ns, object["metadata"]["name"].string());
  if (is_role) {
    roles_.insert_or_assign(key, read_role(object));
  } else {
    bindings_.insert_or_assign(key, read_binding(key.first, object));
  }
  return true;
}

const Policy::Role* Policy::role_of(const Binding& binding) const {
  if (!binding.of_cluster_role && binding.ns.empty()) return nullptr;
  const auto found = roles_.find({binding.of_cluster_role ? "" : binding.ns, binding.role});
  if (found != roles_.end()) return &found->second;
  return base_ ? base_->role_of(binding) : nullptr;
}

std::vector<const Binding*> Policy::bindings_in(std::string_view ns) const {
  auto found = base_ ? base_->bindings_in(ns) : std::vector<const Binding*>();
  for (const auto scope : std::set{std::string_view(), ns}) {
    for (auto at = bindings_.lower_bound(Key(scope, "")); at != bindings_.end() && at->first.first == scope; ++at)
      found.push_back(&at->second);
  }
  return found;
}

void Policy::collect(const Binding& binding, const Access& access, Names& names) const {
  const auto* role = role_of(binding);
  if (role == nullptr) return;
  for (const auto& rule : role->rules) {
    if (!rule.concerns(access)) continue;
    names.all = names.all || rule.names.empty();
    names.listed.insert(rule.names.begin(), rule.names.end());
  }
}

Names Policy::names(const Binding& binding, const Access& access) const {
  Names names;
  collect(binding, access, names);
  return names;
}

Names Policy::names(const Identity& who, const Access& access) const {
  Names names;
  for (const auto* binding : bindings_in(access.ns)) {
    if (binding->binds(who)) collect(*binding, access, names);
  }
  return names;
}

}  // namespace pinhole::rbac
