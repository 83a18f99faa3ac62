#pragma once

#include <functional>
#include <span>
#include <string>

#include "pinhole/kube/client.h"
#include "pinhole/pointer/pointer.h"
#include "pinhole/policy/namespace.h"
#include "pinhole/policy/request.h"
#include "pinhole/projection/binding.h"
#include "pinhole/workload/pod_template.h"

/// Consistent reads of the objects that the rules are about.
namespace pinhole::cluster {

inline constexpr kube::Resource config_maps{"v1", "configmaps"};
inline constexpr kube::Resource namespaces{"v1", "namespaces"};
inline constexpr kube::Resource pod_resource{"v1", "pods"};
inline constexpr kube::Resource events{"v1", "events"};

/// The timeout for a request that no review waits for.
inline constexpr std::chrono::seconds background_timeout{15};

inline constexpr pointer::Format pointer_formats[] = {pointer::Format::native, pointer::Format::qinglong};

/// A label selector for the pointers of one format. No ConfigMap matches both.
std::string selector_for(pointer::Format format);

/// For kube::Options::unread. They are often most of an object.
inline bool is_managed_fields(std::string_view key) { return key == "managedFields"; }

/// One that does not exist says nothing.
Result<policy::NamespaceRef> read_namespace(kube::Client& client, policy::Scope scope,
                                            const kube::Options& options = {});

/// Parses a pointer ConfigMap, unless `known` holds this very version of it.
pointer::PointerRef reuse_or_read(json::View config_map, std::string_view ns, const pointer::PointerSet& known);

/// Visits every pointer of those formats in the scope, or in the cluster if it has no namespace.
Result<void> list_pointers(kube::Client& client, policy::Scope scope, std::span<const pointer::Format> formats,
                           const std::function<void(json::View)>& visit);

/// Whether `known` holds exactly the stored versions of the pointers of those formats. Far less is read than for a
/// list.
Result<bool> are_current(kube::Client& client, policy::Scope scope, std::span<const pointer::Format> formats,
                         const pointer::PointerSet& known, bool cached);

inline std::string path_of(const workload::Kind& kind, kube::Address address) {
  return kube::path({kind.api_version, kind.plural}, address);
}

/// Visits the objects of one kind, a small page at a time, so that memory does not grow with their number.
Result<void> list_workloads(kube::Client& client, const workload::Kind& kind, policy::Scope scope,
                            kube::Options options, const std::function<void(json::View)>& visit);

/// Whether it comes from the config, so that the cluster need not serve it and a reader need not have the right to it.
inline bool is_custom(const workload::Kind& kind) { return workload::Kinds().find(kind.group(), kind.name) == nullptr; }

/// Whether the cluster says that it does not serve that custom kind.
bool is_absent(kube::Client& client, const workload::Kind& kind);

/// A namespace's settings and all of its pointers.
Result<projection::NamespaceState> read_namespace_state(kube::Client& client, policy::Scope scope);

/// Options that delete this very Pod, and no later one of its name, and give it that long to stop.
json::Object delete_options(std::string_view uid, std::int64_t grace_seconds);

/// The API server's time, to the second. This machine's if the server does not tell.
Time cluster_time(kube::Client& client);

/// The reference to the owner that controls the object; absent if there is none.
json::View controller_of(json::View object);

/// Absent if the object's status has none of that type.
json::View condition_of(json::View object, std::string_view type);
/// Absent unless it holds a timestamp.
std::optional<Time> time_in(json::View value);
bool has_finished(json::View pod);
/// Whether a Job has completed or failed.
bool has_ended(json::View job);
/// The reference by which an Argo Rollout takes its template from another workload; absent if it has none.
json::View template_source_of(const workload::PodTemplate& pod);
/// The `waiting` state of a container whose environment the kubelet cannot make; absent if there is none.
json::View config_error_of(json::View pod);
/// Null unless the reference is to a workload that makes Pods.
const workload::Kind* kind_of_owner(const workload::Kinds& kinds, json::View owner);

/// Whether the object will go on making Pods of its own accord: no Pod, no finished Job, nothing controlled.
bool makes_pods(const workload::Kinds& kinds, const workload::Kind& kind, json::View object);

}  // namespace pinhole::cluster
