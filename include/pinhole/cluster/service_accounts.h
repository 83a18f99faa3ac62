#pragma once

#include "pinhole/cluster/reads.h"

namespace pinhole::cluster {

inline Result<void> list_service_accounts(kube::Client& client, policy::Scope scope,
                                          const std::function<void(json::View)>& visit,
                                          const kube::Options& options = {.timeout = background_timeout}) {
  return client.list(kube::path({"v1", "serviceaccounts"}, {scope.cluster, scope.ns}), options, visit)
      .map([](const std::string& /*version*/) {});
}

}  // namespace pinhole::cluster
