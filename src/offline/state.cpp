#include "pinhole/offline/state.h"

#include "pinhole/manifest/object.h"

namespace pinhole::offline {

using policy::Freshness;
using policy::Scope;

bool OfflineState::has_below(Scope scope) const {
  return below_ != nullptr && !(below_is_cluster_ && manifest::has_variable(scope.ns));
}

void OfflineState::set_pointer(Scope scope, std::string_view name, pointer::PointerRef pointer) {
  auto& layer = layer_of(scope);
  const auto replaced = std::exchange(layer.pointers[std::string(name)], std::move(pointer));
  if (replaced) layer.protected_secrets.insert(replaced->secrets.begin(), replaced->secrets.end());
}

void OfflineState::set_namespace(Scope scope, const policy::Namespace& ns) {
  auto& layer = layer_of(scope);
  layer.mode = ns.mode;
  layer.protected_secrets.insert(ns.protected_secrets.begin(), ns.protected_secrets.end());
}

void OfflineState::set_workload(Scope scope, const workload::Kind& kind, std::string_view name, json::View object) {
  layer_of(scope).workloads[{&kind, name}] = object;
}

Result<OfflineState::Resolved> OfflineState::resolve(Scope scope, Layer& layer) {
  policy::Namespace ns;
  std::vector<pointer::PointerRef> pointers;
  if (has_below(scope)) {
    const auto stored_ns = below_->namespace_of(scope, Freshness::fresh);
    if (!stored_ns) return failure(stored_ns);
    const auto stored = below_->pointers(scope, Freshness::fresh);
    if (!stored) return failure(stored);
    ns = **stored_ns;
    layer.protected_secrets.insert(ns.protected_secrets.begin(), ns.protected_secrets.end());
    for (const auto& pointer : (*stored)->all()) {
      if (layer.pointers.contains(pointer->name)) {
        layer.protected_secrets.insert(pointer->secrets.begin(), pointer->secrets.end());
      } else {
        pointers.push_back(pointer);
      }
    }
  }
  for (const auto& [name, pointer] : layer.pointers) {
    if (pointer) pointers.push_back(pointer);
  }
  ns.protected_secrets.assign(layer.protected_secrets.begin(), layer.protected_secrets.end());
  ns.mode = layer.mode.value_or(ns.mode);
  ns.enrolled = ns.enrolled || layer.mode || !pointers.empty();
  return Resolved{std::make_shared<const policy::Namespace>(std::move(ns)),
                  std::make_shared<const pointer::PointerSet>(std::move(pointers))};
}

const Result<OfflineState::Resolved>& OfflineState::resolved(Scope scope) {
  const std::lock_guard lock(resolving_);
  auto& layer = layer_of(scope);
  if (!layer.resolved) layer.resolved.emplace(resolve(scope, layer));
  return *layer.resolved;
}

Result<policy::NamespaceRef> OfflineState::namespace_of(Scope scope, Freshness /*freshness*/) {
  return resolved(scope).map([](const Resolved& known) { return known.ns; });
}

Result<pointer::PointerSetRef> OfflineState::pointers(Scope scope, Freshness /*freshness*/) {
  return resolved(scope).map([](const Resolved& known) { return known.pointers; });
}

Result<pointer::PointerRef> OfflineState::pointer(Scope scope, std::string_view name, Freshness /*freshness*/) {
  return resolved(scope).map([&](const Resolved& known) { return known.pointers->find(name); });
}

Result<policy::Permission> OfflineState::may(const policy::User& user, Scope scope, const policy::Right& right) {
  if (!has_below(scope)) return policy::Permission::unknown;
  auto permission = below_->may(user, scope, right);
  // Most deployers may not ask RBAC about a Pod's account, so that is only unknown. For the user of --as it is an
  // error.
  const bool about_an_account = !user.supposed && user.account();
  return !permission && permission.error().status == 403 && about_an_account ? policy::Permission::unknown : permission;
}

Result<OfflineState::Roles> OfflineState::roles(Scope scope, const rbac::Identity& who) {
  if (!has_below(scope)) return nullptr;
  auto roles = below_->roles(scope, who);
  return !roles && roles.error().status == 403 ? nullptr : roles;
}

Result<void> OfflineState::each_workload(const workload::Kinds& kinds, Scope scope, const Visit& visit) {
  const auto& workloads = layer_of(scope).workloads;
  auto own = json::checked([&]() -> Result<void> {
    for (const auto& [identity, object] : workloads) {
      if (object) visit(*identity.first, object);
    }
    return {};
  });
  if (!own || !has_below(scope)) return own;
  return below_->each_workload(kinds, scope, [&](const workload::Kind& kind, json::View object) {
    if (!workloads.contains({&kind, object["metadata"]["name"].string()})) visit(kind, object);
  });
}

}  // namespace pinhole::offline
