#include "uncertain_verdicts.h"

#include <algorithm>

#include "variables.h"

namespace pinhole::offline {
namespace {

bool is_changed_by(const manifest::Change& change, const Write& write) {
  return (write.is_workload() ? change.of_pods : change.of_data) &&
         (change.kind.empty() || change.kind == write.request.kind) &&
         (change.name.empty() || change.name == write.request.name);
}

bool is_changed_in_every_build(const Write& write) {
  return !write.builds.empty() && std::ranges::all_of(write.builds, [&](const manifest::Build* build) {
    return std::ranges::any_of(*build->changes, [&](const auto& change) { return is_changed_by(change, write); });
  });
}

bool is_changed_by_generator(const Write& write) {
  return std::ranges::any_of(write.builds, [&](const manifest::Build* build) {
    return std::ranges::any_of(*build->changes,
                               [&](const auto& change) { return change.by_generator && is_changed_by(change, write); });
  });
}

}  // namespace

UncertainVerdicts::UncertainVerdicts(std::span<const Write* const> writes, SimulatedCluster& cluster)
    : state_(cluster.after()) {
  const auto add_namespace_of = [&](const Write& write) {
    namespaces_.insert(write.is_core("Namespace") ? write.request.name : write.request.scope.ns);
  };
  const manifest::Document* previous = nullptr;
  for (const auto* write : writes) {
    const auto& request = write->request;
    const auto* document = write->object->document;
    if (std::exchange(previous, document) != document && manifest::has_variable(document->text))
      documents_with_variables_.insert(document);
    if ((write->pointer || write->is_core("Namespace")) && is_changed_in_every_build(*write)) add_namespace_of(*write);
    if (write->pointer && (manifest::has_variable(request.scope.ns) || manifest::has_variable(request.name)))
      pointer_has_variable_ = true;
    if ((write->pointer || write->is_workload()) && (write->unlisted || !write->builds.empty())) {
      auto& roots = roots_[write->identity()];
      for (const auto* build : write->builds) roots.insert(build->root);
    }
  }
  for (const auto* write : cluster.alternatives()) add_namespace_of(*write);
}

// A pointer that is never built with any version of the workload is applied on its own, and is taken to be there.
bool UncertainVerdicts::some_build_lacks(std::string_view pointer, const Write& workload) const {
  const auto& scope = workload.request.scope;
  const auto found = roots_.find({pointer, "ConfigMap", "", scope.ns, scope.cluster});
  if (workload.builds.empty() || found == roots_.end()) return false;
  const auto& roots = found->second;
  if (roots.empty()) return true;
  const auto has_pointer = [&](std::size_t root) { return roots.contains(root); };
  return !std::ranges::all_of(workload.builds, has_pointer, &manifest::Build::root) &&
         std::ranges::any_of(roots_.at(workload.identity()), has_pointer);
}

std::string_view UncertainVerdicts::doubt_about(const ObjectResult& result, const Write& write) const {
  if (result.verdict() == Verdict::denied) {
    const bool built_among_changes = write.is_workload() && !write.builds.empty() && namespaces_.contains(result.ns);
    if (built_among_changes || is_changed_in_every_build(write))
      return "it would be denied as written, but kustomize changes it or its pointer, so check what kustomize builds";
  } else if (write.pointer && is_changed_by_generator(write)) {
    return "a configMapGenerator changes this pointer, so check what kustomize builds";
  } else if (result.pods && std::ranges::any_of(result.pods->pointers, [&](const std::string& pointer) {
               return some_build_lacks(pointer, write);
             })) {
    return "a kustomization builds it without one of its pointers, so check what kustomize builds";
  }
  // Most input has no variable, and is spared reading its templates again.
  const bool near_variable = pointer_has_variable_ || manifest::has_variable(result.ns) ||
                             documents_with_variables_.contains(write.object->document);
  return near_variable && depends_on_variable(result, write, state_, pointer_has_variable_)
             ? "its verdict depends on a ${VARIABLE}, so check it with the values filled in, as by flux envsubst"
             : "";
}

std::optional<manifest::NotJudged> UncertainVerdicts::in_place_of(const ObjectResult& result,
                                                                  const Write& write) const {
  const auto doubt = doubt_about(result, write);
  if (doubt.empty()) return std::nullopt;
  return {{write.location(), std::string(result.kind), text::cat(result.ns, result.ns.empty() ? "" : "/", result.name),
           doubt}};
}

}  // namespace pinhole::offline
