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

void NamespaceContents::add_others_from(std::span<const Write> existing) {
  std::set<std::pair<const workload::Kind*, std::string_view>> known;
  for (const auto& each : workloads) known.emplace(each.kind, name_in(each.object));
  for (const auto& write : existing) {
    const auto& request = write.request;
    if (write.is_workload() && request.object && request.scope.cluster == scope.cluster &&
        request.scope.ns == scope.ns && !known.contains({write.workload, name_in(request.object)}))
      workloads.push_back({write.workload, request.object});
  }
}

}  // namespace pinhole::offline
