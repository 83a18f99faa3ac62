#include "coverage.h"

#include <algorithm>

namespace pinhole::offline {
namespace {

bool holds_pod_spec(json::View value) {
  if (value.is_array()) {
    for (const auto element : value.elements()) {
      if (holds_pod_spec(element)) return true;
    }
  } else if (value.is_object()) {
    for (const auto [key, member] : value.members()) {
      if ((key == "containers" && member.is_array()) || holds_pod_spec(member)) return true;
    }
  }
  return false;
}

// Other projects have groups under k8s.io too, as Spark's operator does.
bool is_of_kubernetes(std::string_view group) {
  constexpr std::string_view domain = ".k8s.io";
  constexpr std::string_view areas[] = {"admission",     "admissionregistration",
                                        "apiextensions", "apiregistration",
                                        "apiserver",     "authentication",
                                        "authorization", "autoscaling",
                                        "certificates",  "coordination",
                                        "discovery",     "events",
                                        "networking",    "node",
                                        "resource",      "scheduling",
                                        "storage"};
  if (!group.ends_with(domain)) return group.find('.') == std::string_view::npos;
  group.remove_suffix(domain.size());
  return std::ranges::count(areas, group.substr(group.rfind('.') + 1)) > 0;
}

// Kubernetes' own groups, and well-known ones whose objects make no Pod that takes a user's Secret.
bool makes_no_pods(const manifest::Object& object) {
  constexpr std::string_view groups[] = {"bitnami.com",
                                         "cert-manager.io",
                                         "cilium.io",
                                         "external-secrets.io",
                                         "image.toolkit.fluxcd.io",
                                         "karpenter.sh",
                                         "networking.istio.io",
                                         "notification.toolkit.fluxcd.io",
                                         "security.istio.io",
                                         "source.toolkit.fluxcd.io",
                                         "traefik.io"};
  constexpr std::string_view kinds[] = {"AppProject", "NodeClaim", "PodMonitor", "PrometheusRule", "ServiceMonitor"};
  return is_of_kubernetes(object.group) || std::ranges::count(groups, object.group) > 0 ||
         std::ranges::count(kinds, object.kind) > 0;
}

// Advice on how to check the object's Pods. Empty if it makes none.
std::string_view how_to_check(const manifest::Object& object) {
  if (makes_no_pods(object)) return "";
  if (object.kind == "HelmRelease" || object.is("helm.cattle.io", "HelmChart")) {
    return "check its chart with its values: helm template CHART -f VALUES | pinhole check -";
  }
  if (object.is("kustomize.toolkit.fluxcd.io", "Kustomization")) {
    return "check what it applies: flux build kustomization NAME --path FOLDER | pinhole check -";
  }
  if (object.is("argoproj.io", "Application") || object.is("argoproj.io", "ApplicationSet")) {
    return "check what it applies: argocd app manifests NAME | pinhole check -";
  }
  return holds_pod_spec(object.content)
             ? "name the kind and its pod template under workloads in pinhole's config, and pass --config"
             : "if it makes Pods, check those: kubectl get pods -o yaml | pinhole check --cluster -";
}

}  // namespace

void list_unknown_kinds(std::span<const Write* const> writes, manifest::Inputs& inputs) {
  const manifest::Object* previous = nullptr;
  for (const auto* write : writes) {
    const auto& object = *write->object;
    if (std::exchange(previous, &object) == &object || write->is_workload() || inputs.followed.contains(&object))
      continue;
    if (const auto fix = how_to_check(object); !fix.empty()) {
      inputs.not_judged.push_back({write->location(), std::string(object.kind), std::string(object.name), fix, false});
    }
  }
}

}  // namespace pinhole::offline
