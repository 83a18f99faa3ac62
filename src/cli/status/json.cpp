#include <map>

#include "claims.h"
#include "overview.h"

namespace pinhole::cli {
namespace {

using json::Array;
using json::Object;

// Adds the protected keys twice: alone as `name`, and as SECRET/KEY.
template <class Keys>
void add_keys(Object& entry, std::string_view name, std::string_view qualified_name, const Keys& keys) {
  Array alone;
  Array qualified;
  for (const auto& each : keys) {
    if constexpr (requires { each.protected_as; }) {
      if (each.protected_as.empty()) continue;
    }
    alone.add(each.key);
    qualified.add(text::cat(each.secret, '/', each.key));
  }
  entry.add(name, alone).add(qualified_name, qualified);
}

Array lines_json(const std::vector<pointer::Grant>& lines) {
  Array list;
  for (const auto& line : lines) list.add(line.str());
  return list;
}

Object workload_json(const cluster::SurveyedWorkload& workload, const NamespaceOverview& ns,
                     const Condition& condition) {
  Array pods;
  for (const auto& pod : workload.pods) {
    Object entry{{"name", pod.name}, {"current", pod.current()}, {"ready", pod.ready_since.has_value()}};
    add_keys(entry, "keys", "secretKeys", pod.assessment.keys);
    add_keys(entry, "withdrawn", "withdrawnSecretKeys", pod.assessment.withdrawn);
    pods.add(entry);
  }
  Array pointers;
  for (const auto& pointer : workload.pointers()) pointers.add(pointer->name);
  Object entry{{"namespace", ns.name},     {"kind", workload.subject.kind}, {"name", workload.subject.name},
               {"state", condition.state}, {"reason", condition.reason},    {"pointers", pointers}};
  add_keys(entry, "keys", "secretKeys", workload.assessment.keys);
  return entry.add("pods", pods);
}

Object pointer_json(const pointer::PointerRef& pointer, const NamespaceOverview& ns, const Array& workloads) {
  Array keys;
  for (const auto& item : pointer->projection.items) keys.add(item.key);
  Object entry{{"namespace", ns.name}, {"name", pointer->name}};
  if (!pointer->package.empty()) entry.add("package", pointer->package);
  if (const auto& defect = pointer->defect)
    entry.add("defect", Object{{"field", defect->field.str()}, {"message", defect->sentence()}});
  if (const auto& grants = pointer->grants)
    entry.add("selector", grants->selector.str()).add("serviceAccount", grants->service_account);
  const auto unused = ns.unused.find(pointer);
  return entry.add("mode", name_of(ns.state.ns->mode))
      .add("secret", pointer->projection.secret)
      .add("keys", keys)
      .add("secretKeys", lines_json(pointer->keys()))
      .add("unused", unused != ns.unused.end() ? lines_json(unused->second) : Array())
      .add("revision", pointer->revision)
      .add("workloads", workloads);
}

}  // namespace

std::string as_json(const Overview& overview) {
  Array pointers;
  std::map<std::string_view, Array> by_state;
  Array unprotected;
  for (const auto& ns : overview.namespaces) {
    std::map<pointer::PointerRef, Array> bound;
    for (const auto& workload : ns.workloads) {
      const auto condition = condition_of(workload, ns, overview.now);
      const auto entry = workload_json(workload, ns, condition);
      for (const auto& pointer : workload.pointers()) bound[pointer].add(entry);
      if (condition.state != "current") by_state[condition.state].add(entry);
    }
    for (const auto& pointer : ns.state.pointers->all()) pointers.add(pointer_json(pointer, ns, bound[pointer]));
    for (const auto& [secret, users] : ns.unprotected)
      unprotected.add(Object{{"namespace", ns.name}, {"secret", secret}, {"workloads", Array::of(users)}});
  }
  Object report{{"pointers", pointers},
                {"violators", by_state["violating"]},
                {"exempt", by_state["exempt"]},
                {"lagging", by_state["lagging"]},
                {"unprotected", unprotected}};
  add_claims(report, overview.claims, overview.now);
  const auto totals = totals_of(overview.namespaces);
  report.add("summary", Object{{"pointers", totals.pointers},
                               {"brokenPointers", totals.broken_pointers},
                               {"lagging", totals.lagging},
                               {"laggingPods", totals.lagging_pods},
                               {"violating", totals.violating},
                               {"exempt", totals.exempt.size()}});
  return std::move(report).str() + '\n';
}

}  // namespace pinhole::cli
