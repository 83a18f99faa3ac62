#include "pinhole/workload/pod_template.h"

#include <algorithm>

#include "pinhole/base/encoding.h"
#include "pinhole/json/text.h"

namespace pinhole::workload {
namespace {

using Way = SecretReference::Way;

constexpr std::string_view secret_leaves_of_volumes[] = {
    "secret.secretName",      "csi.nodePublishSecretRef.name", "azureFile.secretName", "cephfs.secretRef.name",
    "cinder.secretRef.name",  "flexVolume.secretRef.name",     "iscsi.secretRef.name", "rbd.secretRef.name",
    "scaleIO.secretRef.name", "storageos.secretRef.name",
};

json::View descend(json::View value, std::string_view dotted) {
  while (value && !dotted.empty()) {
    const auto key = dotted.substr(0, dotted.find('.'));
    value = value[key];
    dotted.remove_prefix(std::min(key.size() + 1, dotted.size()));
  }
  return value;
}

void note(std::vector<SecretReference>& references, SecretReference place) {
  const auto dot = place.leaf.rfind('.');
  place.source = descend(place.entry, place.leaf.substr(0, dot == std::string_view::npos ? 0 : dot));
  place.secret = place.source[place.leaf.substr(dot + 1)].string();
  if (!place.secret.empty()) references.push_back(place);
}

// Azure's drivers read their attributes in any case.
void note_csi_attributes(std::vector<SecretReference>& references, SecretReference place) {
  place.source = place.entry["csi"]["volumeAttributes"];
  place.way = Way::driver;
  for (const auto [key, value] : place.source.members()) {
    if (text::lower_case(key) != "secretname" || value.string().empty()) continue;
    place.secret = value.string();
    references.push_back(place);
    references.back().leaf = key == "secretName" ? "csi.volumeAttributes.secretName" : "csi.volumeAttributes";
  }
}

void note_each(std::vector<SecretReference>& references, json::View parent, SecretReference place) {
  const auto first_key = place.leaf.substr(0, place.leaf.find('.'));
  for (const auto entry : descend(parent, place.inner_list).elements()) {
    place.entry = entry;
    if (entry[first_key]) note(references, place);
    ++place.inner_index;
  }
}

void read_volumes(PodTemplate& pod) {
  const auto entries = pod.spec["volumes"].elements();
  pod.volumes.reserve(entries.size());
  for (const auto entry : entries) {
    const auto references_before = pod.references.size();
    SecretReference place{
        .owner = entry["name"].string(), .entry = entry, .list = "volumes", .index = pod.volumes.size()};
    for (const auto [source, value] : entry.members()) {
      for (const auto leaf : secret_leaves_of_volumes) {
        if (leaf.size() <= source.size() || leaf[source.size()] != '.' || !leaf.starts_with(source)) continue;
        place.leaf = leaf;
        place.way = place.is_secret_volume() ? Way::files : Way::driver;
        note(pod.references, place);
      }
    }
    note_csi_attributes(pod.references, place);
    place.inner_list = "projected.sources";
    place.leaf = "secret.name";
    place.way = Way::files;
    note_each(pod.references, entry, place);
    pod.volumes.push_back({entry, place.owner, entry["secret"], pod.references.size() > references_before});
  }
}

void read_containers(PodTemplate& pod, std::string_view list) {
  std::size_t index = 0;
  for (const auto entry : pod.spec[list].elements()) {
    auto& container = pod.containers.emplace_back(Container{entry, entry["name"].string(), list, index++});
    const auto mounts = entry["volumeMounts"].elements();
    container.mounts.reserve(mounts.size());
    for (const auto mount : mounts)
      container.mounts.push_back({mount, mount["name"].string(), mount["mountPath"].string()});

    SecretReference place{.owner = container.name, .list = list, .index = container.index};
    place.way = Way::variable;
    place.inner_list = "env";
    place.leaf = "valueFrom.secretKeyRef.name";
    note_each(pod.references, entry, place);
    place.way = Way::environment;
    place.inner_list = "envFrom";
    place.leaf = "secretRef.name";
    note_each(pod.references, entry, place);
  }
}

void link_mounts(PodTemplate& pod) {
  std::vector<const Volume*> sorted;
  sorted.reserve(pod.volumes.size());
  for (const auto& volume : pod.volumes) sorted.push_back(&volume);
  std::ranges::sort(sorted, {}, &Volume::name);
  for (auto& container : pod.containers) {
    for (auto& mount : container.mounts) {
      const auto found = std::ranges::lower_bound(sorted, mount.name, {}, &Volume::name);
      if (found != sorted.end() && (*found)->name == mount.name) mount.volume = *found;
    }
  }
}

}  // namespace

std::vector<std::string_view> SecretReference::keys() const {
  if (way == Way::variable) return {source["key"].string()};
  if (way == Way::pull) return {pull_key};
  if (takes_every_key()) return {every_key};
  std::vector<std::string_view> listed;
  for (const auto item : source["items"].elements()) {
    if (item["key"].string() != none_key) listed.push_back(item["key"].string());
  }
  return listed;
}

PodTemplate::PodTemplate(const Kind& of_kind, json::View of_object)
    : kind(of_kind),
      object(of_object),
      node(object.at(kind.template_path)),
      labels(node["metadata"]["labels"]),
      annotations(node["metadata"]["annotations"]),
      spec(node["spec"]) {
  references.reserve(8);
  containers.reserve(4);
  read_volumes(*this);
  for (const auto* list : {"containers", "initContainers", "ephemeralContainers"}) read_containers(*this, list);
  std::size_t index = 0;
  for (const auto entry : spec["imagePullSecrets"].elements()) {
    note(references, {.way = Way::pull, .entry = entry, .list = "imagePullSecrets", .index = index++, .leaf = "name"});
  }
  link_mounts(*this);
}

std::string PodTemplate::fingerprint() const { return text::sha256(json::Text(node).str()); }

std::string_view PodTemplate::service_account() const {
  for (const auto* field : {"serviceAccountName", "serviceAccount"}) {
    if (const auto name = spec[field].string(); !name.empty()) return name;
  }
  return "default";
}

bool PodTemplate::has_sub_path() const {
  return std::ranges::any_of(containers, [](const Container& container) {
    return std::ranges::any_of(container.mounts,
                               [](const Mount& mount) { return static_cast<bool>(mount.node["subPath"]); });
  });
}

std::size_t PodTemplate::entries() const {
  auto count = containers.size() + volumes.size() + references.size();
  for (const auto& container : containers) count += container.mounts.size();
  return count;
}

bool PodTemplate::exempt() const {
  const bool action_job = labels["app.kubernetes.io/name"].string() == "ql3-plugin-package-secret-action" &&
                          labels["app.kubernetes.io/component"].string() == "plugin-package-executor" &&
                          labels["app.kubernetes.io/part-of"].string() == "qinglong3";
  return action_job || labels[exempt_label].string() == "true";
}

json::Path PodTemplate::field(const Volume& volume) const {
  return field({"spec", "volumes", &volume - volumes.data()});
}

json::Path PodTemplate::field(const Container& container) const {
  return field({"spec", container.list, container.index});
}

json::Path PodTemplate::field(const Container& container, const Mount& mount) const {
  return field(container) / "volumeMounts" / (&mount - container.mounts.data());
}

json::Path PodTemplate::field(const SecretReference& reference) const {
  auto path = field({"spec", reference.list, reference.index});
  for (const auto key : text::split(reference.inner_list, '.')) path = std::move(path) / key;
  if (!reference.inner_list.empty()) path = std::move(path) / reference.inner_index;
  for (const auto key : text::split(reference.leaf, '.')) path = std::move(path) / key;
  return path;
}

}  // namespace pinhole::workload
