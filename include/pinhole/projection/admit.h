#pragma once

#include "pinhole/json/patch.h"
#include "pinhole/policy/config.h"
#include "pinhole/policy/finding.h"
#include "pinhole/policy/state.h"
#include "pinhole/projection/plan.h"

/// Admission of workloads and pointers. Each fails where it cannot know, and throws json::TypeError.
namespace pinhole::projection {

/// The API server sends pinhole no workload of these namespaces, so that it and the cluster can always restart.
inline bool is_out_of_reach(const policy::Config& config, std::string_view ns) {
  return ns == "kube-system" || ns == config.own_namespace;
}

Result<Mutation> mutate_workload(const workload::Kind& kind, const policy::Request& request, policy::State& state);
Result<policy::Findings> validate_workload(const workload::Kind& kind, const policy::Request& request,
                                           policy::State& state);

/// For the DELETE of a Pod, which always passes. A kubelet keeps to the first grace period that it is given. So a Pod
/// that has a revoked key, and would get too long to stop, is deleted with less before the request goes on.
Result<void> bound_termination(const policy::Config& config, const workload::Kind& pod_kind,
                               const policy::Request& request, policy::State& state);

/// Whether the request writes a ControllerRevision, or the status in which a StatefulSet names one.
bool writes_revision(const policy::Request& request);
Result<policy::Findings> validate_revision(const policy::Request& request, policy::State& state);

/// Keeps what pinhole recorded on a Namespace through the writes of a tool that owns it, and enrols one that lists
/// Secrets. A mistyped list gives an error.
Mutation mutate_namespace(const policy::Config& config, const policy::Request& request);

/// For any ConfigMap. Enrols the namespace of a pointer that it admits, and sets `change` if keys would come or go.
Result<policy::Findings> validate_pointer(const policy::Config& config, const policy::Request& request,
                                          policy::State& state, std::optional<pointer::KeyChange>* change = nullptr);

}  // namespace pinhole::projection
