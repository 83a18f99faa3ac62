// not-granted: a workload that has some keys of a Secret does not require another, by name or by a subPath.
#include <algorithm>

#include "rules/rules.h"

namespace pinhole::projection {
namespace {

// Higher for a pointer that is likely to bind fewer Pods. It is 0 if a Pod need have no particular label or account.
std::size_t narrowness(const pointer::Grants& grants) {
  std::size_t score = grants.service_account.empty() || grants.service_account == "default" ? 0 : 2;
  for (const auto& [key, op, values] : grants.selector.requirements) {
    if (op == pointer::Selector::Requirement::Operator::in) score += values.size() == 1 ? 2 : 1;
  }
  return score;
}

}  // namespace

std::string line_to_add(const PlanParts& plan, const SecretReference& reference, std::string_view key) {
  const auto secret = plan.access[reference].protected_as;
  const auto line = [&](std::string_view its_key) {
    return text::printable(text::shortened(text::cat(secret, '/', its_key), 507));
  };
  const auto lines = key == every_key && reference.way != SecretReference::Way::driver
                         ? text::cat("a line ", line("KEY"), " for each key that it needs, or ", line(every_key), ',')
                         : "the line " + line(key);
  const auto& pointers = plan.binding.grants;
  const auto narrowest = std::ranges::max_element(pointers, {}, [&](const auto& pointer) {
    return std::pair(narrowness(*pointer->grants), pointer->names(secret));
  });
  if (pointers.empty() || narrowness(*(*narrowest)->grants) == 0)
    return text::cat("put ", lines, " in a grant pointer that selects ", pointers.empty() ? "" : "only ",
                     "this workload");
  return text::cat("add ", lines, " to the grants of ", describe(**narrowest));
}

void check_not_granted(const PlanParts& plan, Findings& findings) {
  for (const auto& reference : plan.pod.references) {
    if (!plan.is_denied_in_itself(reference) || plan.is_closed_to(reference)) continue;
    const auto keys = plan.access.ungranted(reference);
    if (keys.empty()) continue;  // Another of its pointers is broken.
    const auto secret = "Secret " + text::quoted(reference.secret);
    findings.push_back(
        {"not-granted", Severity::error, plan.pod.field(reference),
         keys.front() == every_key ? text::cat("this takes all of ", secret, ", and only some keys are granted")
         : keys.size() == 1
             ? text::cat("key ", text::quoted(keys.front()), " of ", secret, " is not granted")
             : text::cat("the keys ", text::shortened(text::listed(keys), 500), " of ", secret, " are not granted"),
         line_to_add(plan, reference, keys.front()) + (keys.size() > 1 ? ", and likewise the others" : "")});
  }
  for (const auto& [container, mount, source, key] : plan.sub_paths) {
    findings.push_back(
        {"not-granted", Severity::error, plan.pod.field(*container, *mount) / "subPath",
         text::cat("key ", text::quoted(key), " of Secret ", text::quoted(source->secret), " is not granted"),
         line_to_add(plan, *source, key)});
  }
}

}  // namespace pinhole::projection
