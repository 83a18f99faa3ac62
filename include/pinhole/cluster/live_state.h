#pragma once

#include <memory>

#include "pinhole/cluster/live_pointers.h"
#include "pinhole/cluster/live_rights.h"
#include "pinhole/cluster/overlap.h"
#include "pinhole/cluster/workload_lists.h"

namespace pinhole::cluster {

/// The engine's State from a live cluster.
class LiveState : public policy::State {
 public:
  /// `claims` and `snapshot` must outlive it. Without a snapshot, every read is fresh.
  LiveState(const std::shared_ptr<kube::Client>& client, policy::ClaimState& claims, Snapshot* snapshot = nullptr)
      : client_(client), pointers_(client, snapshot), workloads_(client), roles_(client), claims_(claims) {}

  Result<policy::NamespaceRef> namespace_of(policy::Scope scope, policy::Freshness freshness) override {
    return pointers_.namespace_of(scope, freshness);
  }
  Result<pointer::PointerSetRef> pointers(policy::Scope scope, policy::Freshness freshness) override {
    return pointers_.pointers(scope, freshness);
  }
  Result<pointer::PointerSetRef> native_pointers(policy::Scope scope, policy::Freshness freshness) override {
    return pointers_.native_pointers(scope, freshness);
  }
  Result<pointer::PointerRef> pointer(policy::Scope scope, std::string_view name,
                                      policy::Freshness freshness) override {
    return pointers_.pointer(scope, name, freshness);
  }
  bool lists_quickly() const override { return pointers_.lists_quickly(); }
  Result<policy::Permission> may(const policy::User& user, policy::Scope scope, const policy::Right& right) override {
    return review_access(*client_, user, scope, right);
  }
  Result<Roles> roles(policy::Scope scope, const rbac::Identity& who) override { return roles_.of(scope, who); }
  void overlap(std::size_t count, const std::function<bool(std::size_t)>& ask) override {
    cluster::overlap(count, ask);
  }
  Result<bool> remembering_yes(const policy::User& user, policy::Scope scope, std::string_view question,
                               const Answer& answer) override {
    return recent_yeses_.or_else(user, scope, question, answer);
  }
  void record_key_change(const policy::Request& request, const pointer::KeyChange& change) override;
  Result<void> set_untrusted(policy::Scope scope, std::string_view id, bool untrusted) override;
  Result<void> delete_pod(policy::Scope scope, json::View metadata, std::chrono::seconds grace) override;
  Result<policy::Enrolled> enrol(policy::Scope scope, const policy::Enrolment& enrolment) override;
  Result<void> each_workload(const workload::Kinds& kinds, policy::Scope scope, const Visit& visit) override;
  void each_service_account(policy::Scope scope, const std::function<void(json::View)>& visit) override;
  policy::ClaimState& claims() override { return claims_; }

 private:
  std::shared_ptr<kube::Client> client_;
  LivePointers pointers_;
  WorkloadLists workloads_;
  LiveRoles roles_;
  RecentYeses recent_yeses_;
  policy::ClaimState& claims_;
};

}  // namespace pinhole::cluster
