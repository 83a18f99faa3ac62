#include "simulated_cluster.h"

#include <algorithm>

#include "pinhole/cluster/reads.h"
#include "pinhole/manifest/apply.h"
#include "pinhole/nodeclaim/rules.h"
#include "pinhole/pointer/read.h"
#include "pointer_slips.h"

namespace pinhole::offline {
namespace {

const policy::ObjectRef* reference_to(const Write& write, const policy::ClaimKind& kind) {
  return kind.reference_to(write.request.group, write.request.kind, write.request.scope.ns, write.request.name);
}

bool mean_the_same(const Write& one, const Write& other, const policy::Config& config) {
  if (one.request.kind == "Lease") {
    const auto first = policy::read_lease(one.to_store());
    const auto second = policy::read_lease(other.to_store());
    return first.holder == second.holder && first.expires == second.expires;
  }
  if (one.is_core("ResourceQuota")) {
    return std::ranges::all_of(config.node_claims, [&](const policy::ClaimKind& kind) {
      return reference_to(one, kind) == nullptr ||
             policy::read_limit(kind, one.to_store()) == policy::read_limit(kind, other.to_store());
    });
  }
  if (one.is_core("Namespace"))
    return policy::read_namespace(one.to_store()) == policy::read_namespace(other.to_store());
  if (!one.pointer || !other.pointer) return one.pointer == other.pointer;
  return one.pointer->says_the_same(*other.pointer);
}

}  // namespace

SimulatedCluster::SimulatedCluster(const policy::Config& config, Time now, std::shared_ptr<kube::Client> cluster)
    : config_(config),
      cluster_(std::move(cluster)),
      claims_(config, now, cluster_),
      live_(cluster_ ? std::make_unique<cluster::LiveState>(cluster_, claims_) : nullptr),
      before_(live_.get(), claims_, true),
      after_(&before_, claims_),
      accounts_(cluster_) {}

void SimulatedCluster::record_policy(const Write& write, OfflineState& state) {
  const auto& request = write.request;
  if (write.is_core("ConfigMap") && !request.name.empty())
    state.set_pointer(request.scope, request.name, write.pointer);
  if (write.is_core("Namespace"))
    state.set_namespace({request.scope.cluster, request.name}, policy::read_namespace(write.to_store()));
}

void SimulatedCluster::record(Write& write, OfflineState& state) {
  const auto& request = write.request;
  const auto object = write.to_store();
  if (write.is_core("ConfigMap") && pointer::is_pointer(object)) {
    write.pointer = std::make_shared<const pointer::Pointer>(pointer::read_pointer(object, request.scope.ns));
  }
  record_policy(write, state);
  if (write.pointer) require_plain_data(write);
  if (write.is_core("Secret")) secret_keys_.add(request.scope, request.name, object);
  if (write.is_core("ServiceAccount")) accounts_.add(request.scope, object);
}

Result<void> SimulatedCluster::add_existing(Write& write) {
  const auto& request = write.request;
  if (write.object->is_review()) return fail("an AdmissionReview is no state; give it as input");
  if (!request.name.empty()) existing_[write.identity()] = &write;
  record(write, before_);
  if (write.is_workload() && !cluster::controller_of(request.object)) {
    before_.set_workload(request.scope, *write.workload, request.name, request.object);
  }
  return claims_.add_existing(request.object, request.scope.ns);
}

Result<void> SimulatedCluster::add_input(Write& write) {
  auto& request = write.request;
  if (write.object->is_review()) return {};
  if (auto found = find_stored(write); !found) return found;
  if (request.old_object) {
    request.operation = policy::Operation::update;
    write.merged = manifest::applied(request.object, request.old_object);
    if (write.is_workload()) before_.set_workload(request.scope, *write.workload, request.name, {});
  }
  record(write, after_);
  return check_no_conflict(write).and_then([&] { return claims_.add(write.to_store(), request.scope.ns); });
}

Result<void> SimulatedCluster::find_stored(Write& write) {
  auto& request = write.request;
  if (const auto found = existing_.find(write.identity()); found != existing_.end()) {
    request.old_object = found->second->request.object;
    return {};
  }
  // Only what a rule reads is fetched, and so never a Secret.
  const bool matters = write.is_workload() || write.is_core("ConfigMap") || write.is_core("Namespace") ||
                       nodeclaim::is_claim(config_, request.group, request.kind) ||
                       write.object->is("coordination.k8s.io", "Lease");
  if (!cluster_ || !matters || request.name.empty()) return {};
  if (manifest::has_variable(request.name) || manifest::has_variable(request.scope.ns)) return {};
  const auto plural = write.is_core("Namespace") ? "namespaces" : request.resource;
  auto stored = cluster_->find(
      kube::path({write.object->api_version, plural}, {request.scope.cluster, request.scope.ns, request.name}),
      {.timeout = cluster::background_timeout});
  if (!stored) {
    cluster_is_down_ = is_unreachable(stored.error());
    return fail("cannot read from the cluster: ", stored.error().message);
  }
  write.fetched = std::move(*stored);
  if (write.fetched) request.old_object = write.fetched->view();
  return {};
}

// The order of the input must not matter, so it may not hold two different versions of an object that rules read.
Result<void> SimulatedCluster::check_no_conflict(const Write& write) {
  bool is_state = write.is_core("ConfigMap") || write.is_core("Namespace");
  auto identity = write.identity();
  for (const auto& kind : config_.node_claims) {
    const auto* reference = reference_to(write, kind);
    if (reference == nullptr) continue;
    is_state = true;
    if (write.request.scope.cluster.empty()) std::get<4>(identity) = reference->cluster;
  }
  if (write.request.name.empty() || !is_state) return {};
  const Write& first = *defined_.try_emplace(identity, &write).first->second;
  if (&first == &write || mean_the_same(first, write, config_)) return {};
  // Separate builds may be for different clusters, as the overlays `staging` and `prod` are.
  if (!first.builds.empty() && !write.builds.empty() && !first.is_built_with(write)) {
    alternatives_.push_back(&write);
    return {};
  }
  return fail("this would override ", write.request.kind, ' ', text::quoted(write.request.name), " of ",
              first.source->name(), ':', first.source->position(first.object->place.start).line,
              "; keep one, or give the earlier with --state");
}

policy::Findings SimulatedCluster::missing_keys(const Write& write) {
  const auto& request = write.request;
  policy::Findings findings;
  if (write.pointer) secret_keys_.check_pointer(request.scope, *write.pointer, write.to_store(), findings);
  if (!write.is_core("Secret") || write.object->is_review()) return findings;
  // A pointer that is in the input gets the warning itself.
  const auto stored = before_.pointers(request.scope, policy::Freshness::fresh);
  if (!stored || (!(*stored)->naming(request.name) && !(*stored)->naming(pointer::generated_from(request.name))))
    return findings;
  for (const auto& pointer : (*stored)->all()) {
    if (!defined_.contains({pointer->name, "ConfigMap", "", request.scope.ns, request.scope.cluster}))
      secret_keys_.check_secret(request.scope, request.name, *pointer, findings);
  }
  return findings;
}

}  // namespace pinhole::offline
