#pragma once

#include <map>
#include <mutex>
#include <string>

#include "pinhole/kube/client.h"
#include "pinhole/policy/request.h"
#include "pinhole/projection/account_pull_secrets.h"

namespace pinhole::offline {

/// The pull secrets of ServiceAccounts, which the API server gives each Pod that names none of its own.
/// Files win over the cluster. Add everything first; then any thread may read.
class ServiceAccounts {
 public:
  /// `cluster` may be null.
  explicit ServiceAccounts(std::shared_ptr<kube::Client> cluster) : cluster_(std::move(cluster)) {}

  /// Throws json::TypeError.
  void add(policy::Scope scope, json::View account) { in(scope).pull_secrets.add(account); }
  /// Never null. Use it only for that template. Fails if what the template gets is not known. Throws json::TypeError.
  Result<const projection::AccountPullSecrets*> pull_secrets(policy::Scope scope, const workload::PodTemplate& pod);

 private:
  struct InNamespace {
    projection::AccountPullSecrets pull_secrets;
    std::optional<Result<void>> listed;
  };

  InNamespace& in(policy::Scope scope) { return namespaces_[{std::string(scope.cluster), std::string(scope.ns)}]; }

  std::shared_ptr<kube::Client> cluster_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, InNamespace> namespaces_;
};

}  // namespace pinhole::offline
