#pragma once

#include <memory>
#include <span>

#include "pinhole/cluster/list_pace.h"
#include "pinhole/cluster/shared_read.h"
#include "pinhole/cluster/snapshot.h"
#include "pinhole/kube/client.h"
#include "pinhole/policy/state.h"

namespace pinhole::cluster {

/// Pointers and namespaces of a live cluster: from the snapshot where that may speak, else from shared fresh reads.
class LivePointers : public policy::PointerState {
 public:
  /// `snapshot` must outlive it. Without one, every read is fresh.
  explicit LivePointers(std::shared_ptr<kube::Client> client, Snapshot* snapshot = nullptr)
      : client_(std::move(client)), snapshot_(snapshot) {}

  Result<policy::NamespaceRef> namespace_of(policy::Scope scope, policy::Freshness freshness) override;
  Result<pointer::PointerSetRef> pointers(policy::Scope scope, policy::Freshness freshness) override;
  Result<pointer::PointerSetRef> native_pointers(policy::Scope scope, policy::Freshness freshness) override;
  Result<pointer::PointerRef> pointer(policy::Scope scope, std::string_view name, policy::Freshness freshness) override;
  bool lists_quickly() const override { return !pace_.is_slow(); }

  /// The snapshot is of the kubeconfig's own cluster, and says nothing of kcp's others.
  Snapshot* snapshot_for(policy::Scope scope) const { return scope.cluster.empty() ? snapshot_ : nullptr; }
  Snapshot::Known known(policy::Scope scope) const;

 private:
  Result<pointer::PointerSetRef> list(policy::Scope scope, bool native_only, policy::Freshness freshness);

  std::shared_ptr<kube::Client> client_;
  Snapshot* snapshot_;
  ListPace pace_;
  SharedRead<policy::NamespaceRef> namespace_reads_;
  SharedRead<pointer::PointerSetRef> list_reads_;
  SharedRead<pointer::PointerRef> pointer_reads_;
};

}  // namespace pinhole::cluster
