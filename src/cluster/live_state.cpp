#include "pinhole/cluster/live_state.h"

#include "key_change_report.h"
#include "pinhole/cluster/enrolment.h"
#include "pinhole/cluster/reads.h"
#include "pinhole/cluster/service_accounts.h"
#include "pinhole/cluster/untrusted.h"

namespace pinhole::cluster {

void LiveState::record_key_change(const policy::Request& request, const pointer::KeyChange& change) {
  report_key_change(*client_, request, change);
}

Result<void> LiveState::set_untrusted(policy::Scope scope, std::string_view id, bool untrusted) {
  return untrusted ? add_untrusted(*client_, scope, id) : remove_untrusted(*client_, scope, id);
}

Result<void> LiveState::delete_pod(policy::Scope scope, json::View metadata, std::chrono::seconds grace) {
  const auto path = kube::path(pod_resource, {scope.cluster, scope.ns, metadata["name"].string()});
  return client_->remove(path, delete_options(metadata["uid"].string(), grace.count()))
      .map([](const json::Document& /*pod*/) {});
}

Result<policy::Enrolled> LiveState::enrol(policy::Scope scope, const policy::Enrolment& enrolment) {
  const auto seen = pointers_.known(scope);
  if (auto* snapshot = pointers_.snapshot_for(scope)) snapshot->expect_write(scope.ns, enrolment.pointer);
  const bool is_recorded = enrolment.secrets.empty() || seen.ns->has_recorded(enrolment.secrets);
  const bool needs_no_write = seen.recent && seen.ns->enrolled && is_recorded && !enrolment.withdrawal;
  auto enrolled = needs_no_write ? policy::Enrolled{} : enrol_namespace(*client_, scope, enrolment);
  // Until the API server has seen the label, it lets workloads by without asking. A stored pointer has waited for that.
  if (enrolled && (!seen.ns->enrolled || seen.pointers->all().empty())) {
    if (const auto effective = await_label(*client_, scope, policy::mode_label); !effective) return failure(effective);
  }
  return enrolled;
}

Result<void> LiveState::each_workload(const workload::Kinds& kinds, policy::Scope scope, const Visit& visit) {
  return workloads_.visit(kinds, scope, visit);
}

void LiveState::each_service_account(policy::Scope scope, const std::function<void(json::View)>& visit) {
  // A review is waiting.
  static_cast<void>(
      list_service_accounts(*client_, scope, visit, {.cached = true, .timeout = std::chrono::seconds(1)}));
}

}  // namespace pinhole::cluster
