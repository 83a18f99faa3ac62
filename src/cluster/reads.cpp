#include "pinhole/cluster/reads.h"

#include <ranges>

#include "pinhole/base/names.h"
#include "pinhole/pointer/read.h"
#include "pinhole/telemetry/clock.h"

namespace pinhole::cluster {
namespace {

bool is_version_of(json::View config_map, const pointer::Pointer& pointer) {
  const auto metadata = config_map["metadata"];
  return pointer.name == metadata["name"].string() && pointer.version == metadata["resourceVersion"].string();
}

}  // namespace

std::string selector_for(pointer::Format format) {
  if (format == pointer::Format::qinglong) return std::string(pointer::qinglong_label);
  return text::cat(pointer::native_label, ",!", pointer::qinglong_label);
}

Result<policy::NamespaceRef> read_namespace(kube::Client& client, policy::Scope scope, const kube::Options& options) {
  const auto found = client.find(kube::path(namespaces, {.cluster = scope.cluster, .name = scope.ns}), options);
  if (!found) return failure(found);
  return std::make_shared<const policy::Namespace>(policy::read_namespace(*found ? (*found)->view() : json::View()));
}

pointer::PointerRef reuse_or_read(json::View config_map, std::string_view ns, const pointer::PointerSet& known) {
  auto pointer = known.find(config_map["metadata"]["name"].string());
  if (pointer && is_version_of(config_map, *pointer)) return pointer;
  return std::make_shared<const pointer::Pointer>(pointer::read_pointer(config_map, ns));
}

Result<void> list_pointers(kube::Client& client, policy::Scope scope, std::span<const pointer::Format> formats,
                           const std::function<void(json::View)>& visit) {
  for (const auto format : formats) {
    const auto listed = client.list(kube::path(config_maps, {scope.cluster, scope.ns}),
                                    {.label_selector = selector_for(format)}, visit);
    if (!listed) return failure(listed);
  }
  return {};
}

Result<bool> are_current(kube::Client& client, policy::Scope scope, std::span<const pointer::Format> formats,
                         const pointer::PointerSet& known, bool cached) {
  kube::Options options{.metadata_only = true, .cached = cached, .page_size = 2000};
  options.unread = [](std::string_view key) {
    return is_managed_fields(key) || key == "annotations" || key == "labels";
  };
  for (const auto format : formats) {
    options.label_selector = selector_for(format);
    // Both are sorted by name.
    auto expected = std::views::filter(known.all(), [&](const auto& pointer) { return pointer->format == format; });
    auto next = expected.begin();
    bool same = true;
    const auto listed = client.list(kube::path(config_maps, {scope.cluster, scope.ns}), options, [&](json::View item) {
      same = same && next != expected.end() && is_version_of(item, **next);
      if (same) ++next;
    });
    if (!listed) return failure(listed);
    if (!same || next != expected.end()) return false;
  }
  return true;
}

bool is_absent(kube::Client& client, const workload::Kind& kind) {
  const auto group = client.find(text::cat("/apis/", kind.api_version));
  if (!group || !*group) return group.has_value();
  for (const auto resource : (**group)["resources"].elements()) {
    if (resource["name"].string() == kind.plural) return false;
  }
  return true;
}

Result<void> list_workloads(kube::Client& client, const workload::Kind& kind, policy::Scope scope,
                            kube::Options options, const std::function<void(json::View)>& visit) {
  options.page_size = 100;
  options.unread = is_managed_fields;
  const auto listed =
      client.list(path_of(kind, {scope.cluster, scope.ns}), options, [&](json::View item) { visit(item.as_root()); });
  // A custom kind may not be installed, and kcp's workspaces need not serve any.
  if (listed || listed.error().status == 404) return {};
  // Rights are checked first, so an absent kind can be forbidden too.
  if (listed.error().status == 403 && is_custom(kind) && is_absent(client, kind)) return {};
  return failure(listed);
}

Result<projection::NamespaceState> read_namespace_state(kube::Client& client, policy::Scope scope) {
  std::vector<pointer::PointerRef> pointers;
  const auto listed = list_pointers(client, scope, pointer_formats, [&](json::View item) {
    pointers.push_back(std::make_shared<const pointer::Pointer>(pointer::read_pointer(item, scope.ns)));
  });
  if (!listed) return failure(listed);
  // A withdrawal is recorded before its pointer is stored, so in this order none is missed.
  return read_namespace(client, scope).map([&](policy::NamespaceRef ns) {
    return projection::NamespaceState{std::move(ns), std::make_shared<const pointer::PointerSet>(std::move(pointers))};
  });
}

json::Object delete_options(std::string_view uid, std::int64_t grace_seconds) {
  return {{"preconditions", json::Object{{"uid", uid}}}, {"gracePeriodSeconds", grace_seconds}};
}

// Every user may create this review. It stores nothing, and its answer has a creationTimestamp.
Time cluster_time(kube::Client& client) {
  const auto review = client.create(kube::path({"authentication.k8s.io/v1", "selfsubjectreviews"}), json::Object(),
                                    {.repeatable = true});
  const auto told = review ? time_in((*review)["metadata"]["creationTimestamp"]) : std::nullopt;
  return told.value_or(wall_time());
}

json::View controller_of(json::View object) {
  for (const auto owner : object["metadata"]["ownerReferences"].elements()) {
    if (owner["controller"].boolean().value_or(false)) return owner;
  }
  return {};
}

json::View condition_of(json::View object, std::string_view type) {
  // A custom kind's status may have any shape.
  const auto status = object["status"];
  if (!status.is_object() || !status["conditions"].is_array()) return {};
  for (const auto condition : status["conditions"].elements()) {
    if (condition.is_object() && condition["type"].is_string() && condition["type"].string() == type) return condition;
  }
  return {};
}

std::optional<Time> time_in(json::View value) {
  const auto time = value ? text::parse_time(value.string()) : fail();
  return time ? std::optional(*time) : std::nullopt;
}

bool has_finished(json::View pod) {
  const auto phase = pod["status"]["phase"].string();
  return phase == "Succeeded" || phase == "Failed";
}

bool has_ended(json::View job) {
  const auto is = [&](std::string_view type) { return condition_of(job, type)["status"].string() == "True"; };
  return is("Complete") || is("Failed");
}

json::View template_source_of(const workload::PodTemplate& pod) {
  return pod.node ? json::View() : pod.object["spec"]["workloadRef"];
}

json::View config_error_of(json::View pod) {
  for (const auto* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const auto container : pod["status"][list].elements()) {
      const auto waiting = container["state"]["waiting"];
      if (waiting["reason"].string() == "CreateContainerConfigError") return waiting;
    }
  }
  return {};
}

const workload::Kind* kind_of_owner(const workload::Kinds& kinds, json::View owner) {
  const auto* kind = kinds.find(text::group_of(owner["apiVersion"].string()), owner["kind"].string());
  return kind != nullptr && !kind->is_pod() ? kind : nullptr;
}

bool makes_pods(const workload::Kinds& kinds, const workload::Kind& kind, json::View object) {
  if (!kind.makes_pods() || object["metadata"]["deletionTimestamp"]) return false;
  if (kind.name == "Job" && has_ended(object)) return false;
  return kind_of_owner(kinds, controller_of(object)) == nullptr;
}

}  // namespace pinhole::cluster
