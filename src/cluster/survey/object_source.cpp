#include "pinhole/cluster/object_source.h"

#include "pinhole/cluster/reads.h"
#include "pinhole/cluster/service_accounts.h"

namespace pinhole::cluster {

Result<void> ListedObjects::each_object(const workload::Kind& kind, std::string_view ns, const Visit& visit) {
  auto listed = list_workloads(client_, kind, {cluster_, ns}, {.timeout = background_timeout, .stop = stop_},
                               [&](json::View object) { visit(object, {}); });
  return !listed && listed.error().status == 403 && is_custom(kind) ? Result<void>() : listed;
}

Result<void> ListedObjects::each_event(std::string_view reason, std::string_view ns, const Visit& visit) {
  const kube::Options options{
      .field_selector = text::cat("reason=", reason), .timeout = background_timeout, .stop = stop_};
  return client_.list(kube::path(events, {cluster_, ns}), options, [&](json::View event) { visit(event, {}); })
      .map([](const std::string& /*version*/) {});
}

Result<bool> ListedObjects::read_accounts(std::string_view ns, projection::AccountPullSecrets& found) {
  const auto listed = list_service_accounts(client_, {cluster_, ns}, [&](json::View account) { found.add(account); });
  if (!listed && listed.error().status != 403) return failure(listed);
  return listed.has_value();
}

}  // namespace pinhole::cluster
