#include "suggest/namespace_contents.h"

#include "pinhole/cluster/reads.h"

namespace pinhole::offline {

void NamespaceContents::add(const Write& write) {
  scope = write.request.scope;
  is_named = is_named || !write.object->ns.empty();
  if (write.is_core("ConfigMap")) config_maps.emplace(write.request.name);
  if (write.is_workload() && write.request.object) workloads.push_back({write.workload, write.request.object, &write});
}

Result<void> NamespaceContents::add_from(kube::Client& cluster, const workload::Kinds& kinds) {
  for (const auto& kind : kinds.all()) {
    const auto listed = cluster::list_workloads(
        cluster, kind, scope, {.timeout = cluster::background_timeout},
        [&](json::View object) { workloads.push_back({&kind, fetched.emplace_back(object).view()}); });
    if (!listed) return fail("cannot list ", kind.plural, ": ", listed.error().message);
  }
  const auto listed =
      cluster.list(kube::path(cluster::config_maps, {scope.cluster, scope.ns}),
                   {.metadata_only = true, .timeout = cluster::background_timeout},
                   [&](json::View object) { config_maps.emplace(object["metadata"]["name"].string()); });
  if (!listed) return fail("cannot list configmaps: ", listed.error().message);
  return {};
}

Result<void> NamespaceContents::add_others_from(policy::State& state, const workload::Kinds& kinds) {
  std::set<std::string, std::less<>> known;
  for (const auto& each : workloads) known.insert(text::cat(each.kind->name, '/', name_in(each.object)));
  return state.each_workload(kinds, scope, [&](const workload::Kind& kind, json::View object) {
    if (!known.contains(text::cat(kind.name, '/', name_in(object))))
      workloads.push_back({&kind, fetched.emplace_back(object).view()});
  });
}

}  // namespace pinhole::offline
