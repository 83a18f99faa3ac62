#include "pinhole/projection/account_pull_secrets.h"

namespace pinhole::projection {

bool AccountPullSecrets::apply_to(const workload::PodTemplate& pod) {
  const bool is_stored_pod = pod.kind.is_pod() && pod.object["metadata"]["uid"];
  return pod.spec && !is_stored_pod && pod.spec["imagePullSecrets"].elements().empty();
}

void AccountPullSecrets::add(json::View account, const std::function<bool(std::string_view)>& keep) {
  auto& names = by_account_[std::string(account["metadata"]["name"].string())];
  names.clear();
  for (const auto secret : account["imagePullSecrets"].elements()) {
    if (const auto name = secret["name"].string(); !keep || keep(name)) names.emplace(name);
  }
}

bool AccountPullSecrets::adds_to(const workload::PodTemplate& pod) const {
  if (!apply_to(pod)) return false;
  const auto found = by_account_.find(pod.service_account());
  return found != by_account_.end() && !found->second.empty();
}

std::optional<json::Document> AccountPullSecrets::added_to(const workload::PodTemplate& pod) const {
  if (!adds_to(pod)) return std::nullopt;
  json::Array secrets;
  for (const auto& name : by_account_.find(pod.service_account())->second) secrets.add(json::Object{{"name", name}});
  json::Patch patch;
  patch.add(pod.field({"spec", "imagePullSecrets"}).pointer(), secrets);
  auto completed = patch.applied_to(pod.object);
  if (!completed) pod.spec.reject(completed.error().message);
  return std::move(*completed);
}

Assessment AccountPullSecrets::assess(const workload::PodTemplate& pod, const NamespaceState& state) const {
  // Rolls and digests go by the template as it is stored.
  auto assessment = projection::assess(pod, state);
  const auto completed = added_to(pod);
  if (!completed) return assessment;

  auto of_pods = projection::assess(workload::PodTemplate(pod.kind, completed->view()), state);
  const auto added = pod.field({"spec", "imagePullSecrets"}).pointer();
  const auto is_added = [&](const json::Path& field) { return field.pointer().starts_with(added); };
  const auto account_field = pod.field({"spec", "serviceAccountName"});
  for (const auto list : {&Assessment::keys, &Assessment::planned_keys}) {
    assessment.*list = std::move(of_pods.*list);
    for (auto& key : assessment.*list) {
      if (is_added(key.field)) key.field = account_field;
    }
  }
  for (auto& finding : of_pods.violations) {
    if (!is_added(finding.field)) continue;
    finding.field = account_field;
    finding.message = text::cat("ServiceAccount ", text::quoted(pod.service_account()),
                                " gives its Pods a pull secret, and ", finding.message);
    assessment.violations.push_back(std::move(finding));
  }
  return assessment;
}

}  // namespace pinhole::projection
