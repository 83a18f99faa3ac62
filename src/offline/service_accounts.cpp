#include "service_accounts.h"

#include "pinhole/cluster/service_accounts.h"

namespace pinhole::offline {

Result<const projection::AccountPullSecrets*> ServiceAccounts::pull_secrets(policy::Scope scope,
                                                                            const workload::PodTemplate& pod) {
  const std::lock_guard lock(mutex_);
  auto& known = in(scope);
  if (!cluster_ || !projection::AccountPullSecrets::apply_to(pod)) return &known.pull_secrets;
  if (!known.listed) {
    known.listed = cluster::list_service_accounts(*cluster_, scope, [&](json::View stored) {
      if (!known.pull_secrets.knows(stored["metadata"]["name"].string())) known.pull_secrets.add(stored);
    });
  }
  if (*known.listed || known.pull_secrets.knows(pod.service_account())) return &known.pull_secrets;
  return fail("cannot list ServiceAccounts: ", known.listed->error().message);
}

}  // namespace pinhole::offline
