#include "overview.h"

#include <algorithm>

#include "pinhole/cluster/reads.h"
#include "pinhole/pointer/read.h"
#include "pinhole/projection/admit.h"

namespace pinhole::cli {
namespace {

bool takes(const projection::HeldKey& held, const pointer::Grant& line) {
  if (held.protected_as != line.secret) return false;
  return held.key == line.key || held.key == workload::every_key || line.key == workload::every_key ||
         (held.key == workload::pull_key && line.key == workload::legacy_pull_key);
}

void note_uses(const projection::Assessment& assessment, const std::string& workload, NamespaceOverview& ns) {
  for (const auto& held : assessment.keys) {
    if (held.protected_as.empty()) ns.unprotected[held.secret].insert(workload);
  }
  for (const auto& pointer : assessment.pointers) {
    std::erase_if(ns.unused[pointer], [&](const pointer::Grant& line) {
      const auto takes_it = [&](const projection::HeldKey& held) { return takes(held, line); };
      return std::ranges::any_of(assessment.keys, takes_it) || std::ranges::any_of(assessment.planned_keys, takes_it);
    });
  }
}

// Whether its controller has seen its spec, and counts every Pod as made from the present template.
bool has_rolled_out(const workload::Kind& kind, json::View object) {
  const auto status = object["status"];
  if (kind.role != workload::Kind::Role::rolls || !status.is_object()) return false;
  // Argo Rollouts writes the generation as a string.
  const auto observed = status["observedGeneration"];
  const auto generation = json::Text(object["metadata"]["generation"]).str();
  if ((observed.is_string() ? std::string(observed.string()) : json::Text(observed).str()) != generation) return false;
  const bool by_node = kind.name == "DaemonSet";
  const auto updated = status[by_node ? "updatedNumberScheduled" : "updatedReplicas"];
  return updated && updated == status[by_node ? "currentNumberScheduled" : "replicas"];
}

// Lists for a survey, and notes the workloads whose rollouts are complete.
struct NotingRollouts : cluster::ListedObjects {
  using ListedObjects::ListedObjects;

  Result<void> each_object(const workload::Kind& kind, std::string_view ns, const Visit& visit) override {
    return ListedObjects::each_object(kind, ns, [&](json::View object, Time arrived) {
      if (has_rolled_out(kind, object)) complete.emplace(object["metadata"]["uid"].string());
      visit(object, arrived);
    });
  }

  std::set<std::string> complete;  // By uid.
};

}  // namespace

Result<std::vector<NamespaceOverview>> find_namespaces(const ClusterConnection& connection,
                                                       const std::string& own_namespace) {
  auto& client = *connection.client;
  std::map<std::string, std::vector<pointer::PointerRef>, std::less<>> pointers;
  const auto listed =
      cluster::list_pointers(client, {.ns = connection.ns}, cluster::pointer_formats, [&](json::View item) {
        const auto home = item["metadata"]["namespace"].string();
        pointers[std::string(home)].push_back(
            std::make_shared<const pointer::Pointer>(pointer::read_pointer(item, home)));
      });
  if (!listed) return failure(listed);

  const policy::Config installed{.own_namespace = own_namespace};
  std::vector<NamespaceOverview> found;
  const auto add = [&](json::View object) {
    const std::string name(object["metadata"]["name"].string());
    auto settings = policy::read_namespace(object);
    if (connection.ns.empty() && settings == policy::Namespace{} && !pointers.contains(name)) return;
    found.push_back({name,
                     {std::make_shared<const policy::Namespace>(std::move(settings)),
                      std::make_shared<const pointer::PointerSet>(std::move(pointers[name]))},
                     projection::is_out_of_reach(installed, name)});
  };
  const kube::Options options{.timeout = cluster::background_timeout};
  if (connection.ns.empty()) {
    if (const auto all = client.list(kube::path(cluster::namespaces), options, add); !all) return failure(all);
  } else {
    const auto one = client.get(kube::path(cluster::namespaces, {.name = connection.ns}), options);
    if (!one) return failure(one);
    add(one->view());
  }
  return found;
}

Result<void> read_workloads(const ClusterConnection& connection, NamespaceOverview& ns) {
  NotingRollouts source(*connection.client);
  projection::AccountPullSecrets accounts;
  const auto knows_accounts = source.read_accounts(ns.name, accounts);
  if (!knows_accounts) return failure(knows_accounts);
  auto workloads = cluster::survey(source, connection.kinds, ns.name, ns.state, accounts);
  if (!workloads) return failure(workloads);
  ns.unprotected.clear();
  ns.unused.clear();
  for (const auto& pointer : ns.state.pointers->all()) {
    if (pointer->defect) continue;
    // Without the accounts, nothing shows that no Pod will need a pull secret.
    std::erase_if(ns.unused[pointer] = pointer->keys(), [&](const pointer::Grant& line) {
      return !*knows_accounts && (line.key == workload::pull_key || line.key == workload::legacy_pull_key);
    });
  }
  for (auto& workload : *workloads) {
    // A Pod is narrowed by the mode and the grants of its moment, so it can differ though its template is the same.
    if (workload.held.empty() && !workload.awaits_roll() && source.complete.contains(workload.subject.uid))
      workload.held = "its rollout is complete, so the Pods that differ need a `kubectl rollout restart`";
    const auto label = workload.subject.label();
    note_uses(workload.assessment, label, ns);
    for (const auto& pod : workload.pods) note_uses(pod.assessment, label, ns);
  }
  std::erase_if(ns.unused, [](const auto& entry) { return entry.second.empty(); });
  std::erase_if(*workloads, [](const cluster::SurveyedWorkload& workload) { return !workload.governed(); });
  ns.workloads = std::move(*workloads);
  return {};
}

Result<void> read_again(const ClusterConnection& connection, NamespaceOverview& ns) {
  auto state = cluster::read_namespace_state(*connection.client, {.ns = ns.name});
  if (!state) return failure(state);
  NamespaceOverview next{ns.name, std::move(*state), ns.out_of_reach};
  return read_workloads(connection, next).map([&] { ns = std::move(next); });
}

}  // namespace pinhole::cli
