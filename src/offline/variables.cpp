#include "variables.h"

#include <algorithm>

namespace pinhole::offline {
namespace {

using manifest::has_variable;

// Whether all else in the pointer fits the Pods, so that a variable in their labels or account decides.
bool variable_decides(const pointer::Grants& grants, const pointer::PodIdentity& pod) {
  const bool by_account = !grants.service_account.empty() && has_variable(pod.service_account);
  if (!by_account && !grants.service_account.empty() && grants.service_account != pod.service_account) return false;
  auto rest = grants.selector;
  const auto by_labels = std::erase_if(rest.requirements, [&](const auto& requirement) {
    const auto label = std::ranges::find(pod.labels, requirement.key, &pointer::Labels::value_type::first);
    return !requirement.values.empty() && label != pod.labels.end() && has_variable(label->second);
  });
  return (by_account || by_labels > 0) && rest.matches(pod.labels);
}

// Another pointer could lift a denial. Only the loss of one could end an admission.
bool binding_has_variable(const ObjectResult& result, const workload::PodTemplate& pod,
                          const pointer::PointerSet& pointers) {
  const pointer::PodIdentity identity(pod);
  const auto value_has_variable = [](const auto& label) { return has_variable(label.second); };
  if (!has_variable(identity.service_account) && std::ranges::none_of(identity.labels, value_has_variable))
    return false;
  const auto candidates = result.verdict() == Verdict::denied ? pointers.all() : pointers.binding(identity);
  return std::ranges::any_of(candidates, [&](const pointer::PointerRef& pointer) {
    return pointer->grants && variable_decides(*pointer->grants, identity);
  });
}

bool is_about_variable_key(const policy::Finding& finding, const workload::PodTemplate& pod) {
  if (finding.rule != "not-granted" && finding.rule != "exact-items") return false;
  return std::ranges::any_of(pod.references, [&](const workload::SecretReference& reference) {
    if (std::ranges::none_of(reference.keys(), has_variable)) return false;
    const auto name = pod.field(reference).str();
    return finding.field.str().starts_with(name.substr(0, name.rfind('.')));
  });
}

}  // namespace

bool depends_on_variable(const ObjectResult& result, const Write& write, policy::PointerState& state,
                         bool some_pointer_has_variable) try {
  const auto& request = write.request;
  const bool denied = result.verdict() == Verdict::denied;
  if (denied && write.is_core("Namespace"))
    return has_variable(request.object["metadata"]["annotations"][policy::protected_secrets_annotation].string());
  if (!write.is_workload() || !request.object) return false;

  const workload::PodTemplate pod(*write.workload, request.object);
  const bool ns_has_variable = has_variable(request.scope.ns);
  const auto pointers = state.pointers(request.scope, policy::Freshness::fresh);
  if (pointers && !pod.references.empty()) {
    if (binding_has_variable(result, pod, **pointers)) return true;
    if (!denied && ns_has_variable && (*pointers)->all().empty()) return true;
  }
  const bool may_find_pointer =
      some_pointer_has_variable || ns_has_variable || has_variable(pod.labels[workload::pointer_label].string());
  return denied && std::ranges::all_of(result.findings, [&](const PlacedFinding& placed) {
           const auto& finding = placed.finding;
           // The writer's rights differ between namespaces.
           return finding.severity != policy::Severity::error || (finding.rule == "pointer-user" && ns_has_variable) ||
                  (finding.rule == "pointer-missing" ? may_find_pointer : is_about_variable_key(finding, pod));
         });
} catch (const json::TypeError&) {
  return false;  // No rule has read that field, so the verdict does not depend on it.
}

}  // namespace pinhole::offline
