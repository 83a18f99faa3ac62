#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "pinhole/policy/state.h"

namespace pinhole::offline {

/// The engine's State from files, which override those of another State. It reads each namespace from that one once,
/// and never writes to it. Set everything first; then any thread may read, though only one may call each_workload, and
/// that while no other reads. Objects must outlive it.
class OfflineState final : public policy::State {
 public:
  /// `below` may be null. A cluster is not asked about a namespace whose name has a ${VARIABLE}.
  OfflineState(policy::State* below, policy::ClaimState& claims, bool below_is_cluster = false)
      : below_(below), below_is_cluster_(below_is_cluster), claims_(claims) {}

  /// As in a cluster, the Secret of a pointer that is replaced stays protected. Null removes the pointer.
  void set_pointer(policy::Scope scope, std::string_view name, pointer::PointerRef pointer);
  /// Nothing that was protected ceases to be.
  void set_namespace(policy::Scope scope, const policy::Namespace& ns);
  /// An absent object hides the workload from each_workload.
  void set_workload(policy::Scope scope, const workload::Kind& kind, std::string_view name, json::View object);

  Result<policy::NamespaceRef> namespace_of(policy::Scope scope, policy::Freshness freshness) override;
  Result<pointer::PointerSetRef> pointers(policy::Scope scope, policy::Freshness freshness) override;
  Result<pointer::PointerRef> pointer(policy::Scope scope, std::string_view name, policy::Freshness freshness) override;
  Result<policy::Permission> may(const policy::User& user, policy::Scope scope, const policy::Right& right) override;
  bool can_ask_rbac() const override { return below_ != nullptr && below_->can_ask_rbac(); }
  Result<Roles> roles(policy::Scope scope, const rbac::Identity& who) override;
  Result<bool> remembering_yes(const policy::User& user, policy::Scope scope, std::string_view question,
                               const Answer& answer) override {
    return below_ != nullptr ? below_->remembering_yes(user, scope, question, answer) : answer();
  }
  Result<policy::Enrolled> enrol(policy::Scope /*scope*/, const policy::Enrolment& /*enrolment*/) override {
    return fail("checking writes nothing");
  }
  Result<void> each_workload(const workload::Kinds& kinds, policy::Scope scope, const Visit& visit) override;
  policy::ClaimState& claims() override { return claims_; }

 private:
  struct Resolved {
    policy::NamespaceRef ns;
    pointer::PointerSetRef pointers;
  };
  struct Layer {
    std::map<std::string, pointer::PointerRef, std::less<>> pointers;
    std::map<std::pair<const workload::Kind*, std::string_view>, json::View> workloads;  ///< By kind and name.
    std::optional<policy::Mode> mode;
    std::set<std::string> protected_secrets;
    std::optional<Result<Resolved>> resolved;
  };

  Layer& layer_of(policy::Scope scope) { return layers_[{std::string(scope.cluster), std::string(scope.ns)}]; }
  const Result<Resolved>& resolved(policy::Scope scope);
  Result<Resolved> resolve(policy::Scope scope, Layer& layer);
  bool has_below(policy::Scope scope) const;

  policy::State* below_;
  bool below_is_cluster_;
  policy::ClaimState& claims_;
  std::mutex resolving_;
  std::map<std::pair<std::string, std::string>, Layer> layers_;
};

}  // namespace pinhole::offline
