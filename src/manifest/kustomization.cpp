#include "kustomization.h"

#include <algorithm>

namespace pinhole::manifest {
namespace {

auto list_in(json::View value, std::string_view key) {
  const auto found = member_of(value, key);
  return (found.is_array() ? found : json::View()).elements();
}

void add_strings(std::vector<std::string>& out, json::View value, std::string_view key) {
  for (const auto entry : list_in(value, key)) {
    if (entry.is_string()) out.emplace_back(entry.string());
  }
}

bool has_any(json::View value, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return static_cast<bool>(member_of(value, key)); });
}

// Of labels or annotations.
bool has_key_of_pinhole(json::View map) {
  for (const auto [key, value] : (map.is_object() ? map : json::View()).members()) {
    if (key.starts_with("pinhole.dev/") || key.starts_with("qinglong.io/")) return true;
  }
  return false;
}

// kustomize reads a target's kind and name as regular expressions. Any but a plain one may match anything.
Change change_of(std::string_view kind, std::string_view name) {
  const auto plain = [](std::string_view pattern) {
    return std::string(pattern.find_first_of("*+?[(|^$\\") == std::string_view::npos ? pattern : "");
  };
  return {plain(kind), plain(name)};
}

Change change_of(json::View target) { return change_of(string_in(target, "kind"), string_in(target, "name")); }

void read_patches(json::View content, Kustomization& out) {
  for (const auto list : {"patches", "patchesJson6902", "patchesStrategicMerge"}) {
    for (const auto entry : list_in(content, list)) {
      if (entry.is_string()) {
        const std::string written(entry.string());
        out.patches.push_back(written.find('\n') == std::string::npos ? Kustomization::Patch{.path = written}
                                                                      : Kustomization::Patch{.text = written});
        continue;
      }
      const auto target = member_of(entry, "target");
      out.patches.push_back({std::string(string_in(entry, "path")), std::string(string_in(entry, "patch")),
                             target ? std::optional(change_of(target)) : std::nullopt});
    }
  }
}

void read_generators(json::View content, Kustomization& out) {
  for (const auto list : {"configMapGenerator", "secretGenerator"}) {
    for (const auto generator : list_in(content, list)) {
      for (const auto file : list_in(generator, "files")) {
        // KEY=PATH, or PATH.
        if (file.is_string()) out.other_files.emplace_back(file.string().substr(file.string().find('=') + 1));
      }
    }
  }
  const auto marks_pointer = [](json::View options) { return has_key_of_pinhole(member_of(options, "labels")); };
  for (const auto generator : list_in(content, "configMapGenerator")) {
    out.changes.emplace_back(change_of("ConfigMap", string_in(generator, "name"))).by_generator = true;
    if (marks_pointer(member_of(generator, "options")) || marks_pointer(member_of(content, "generatorOptions")))
      out.changes.push_back({.of_data = false, .made_by = "generated pointer"});
  }
  if (!list_in(content, "generators").empty())
    out.changes.push_back({.of_pods = false, .of_data = false, .made_by = "kustomize generator"});
  for (const auto list : {"helmCharts", "helmChartInflationGenerator"}) {
    for (const auto chart : list_in(content, list)) {
      out.charts.push_back(text::cat(string_in(chart, "name"), string_in(chart, "chartName")));
      out.other_files.emplace_back(string_in(chart, "valuesFile"));
      add_strings(out.other_files, chart, "additionalValuesFiles");
    }
  }
}

void read_transformers(json::View content, Kustomization& out) {
  bool relabels = has_any(content, {"commonLabels", "transformers", "namePrefix", "nameSuffix"}) ||
                  has_key_of_pinhole(member_of(content, "commonAnnotations"));
  for (const auto labels : list_in(content, "labels")) {
    relabels = relabels || has_key_of_pinhole(member_of(labels, "pairs"));
    for (const auto option : {"includeSelectors", "includeTemplates"}) {
      const auto flag = member_of(labels, option);
      relabels = relabels || (flag.is_bool() && flag.boolean() == true);
    }
  }
  if (relabels) out.changes.push_back({.of_data = false, .made_by = "kustomize change of names or labels"});
  for (const auto replacement : list_in(content, "replacements")) {
    const auto add = [&](Change change) {
      out.changes.emplace_back(std::move(change)).made_by = "kustomize replacement";
    };
    out.other_files.emplace_back(string_in(replacement, "path"));
    if (member_of(replacement, "path")) add({});
    for (const auto target : list_in(replacement, "targets")) add(change_of(member_of(target, "select")));
  }
  for (const auto list : {"transformers", "generators", "validators", "configurations", "crds"}) {
    add_strings(out.other_files, content, list);
  }
}

// Flux and Argo CD give these settings the names that kustomize does.
Kustomization deployer_of(std::string_view folder, json::View settings) {
  Kustomization out{.resources = {std::string(folder)}};
  add_strings(out.components, settings, "components");
  read_patches(settings, out);
  read_transformers(settings, out);
  return out;
}

Kustomization read_argo_source(json::View source, std::string_view destination) {
  const auto settings = member_of(source, "kustomize");
  auto out = deployer_of(member_of(source, "plugin") ? "" : string_in(source, "path"), settings);
  out.only_lists = !settings;
  out.replaces_ns = !string_in(settings, "namespace").empty();
  out.ns = out.replaces_ns ? string_in(settings, "namespace") : destination;
  return out;
}

// Most patches set replicas, images or resources, and so leave every verdict as it is.
bool may_change_pods(std::string_view patch) {
  constexpr std::string_view words[] = {"label", "pinhole.dev", "secret", "serviceaccount",
                                        "env",   "volume",      "$patch", "remove"};
  const auto lower = text::lower_case(patch);
  return patch.empty() || std::ranges::any_of(words, [&](auto word) { return lower.find(word) != std::string::npos; });
}

}  // namespace

bool is_kustomization_file(const std::filesystem::path& path) {
  return std::ranges::count(kustomization_names, path.filename().native()) > 0;
}

Kustomization read_kustomization(json::View content) {
  Kustomization out{.is_component = string_in(content, "kind") == "Component",
                    .ns = std::string(string_in(content, "namespace"))};
  add_strings(out.resources, content, "resources");
  add_strings(out.resources, content, "bases");
  add_strings(out.components, content, "components");
  read_patches(content, out);
  read_generators(content, out);
  read_transformers(content, out);
  constexpr std::string_view plain_keys[] = {"apiVersion", "kind", "metadata", "resources", "bases", "components"};
  for (const auto [key, value] : (content.is_object() ? content : json::View()).members()) {
    if (value && std::ranges::count(plain_keys, key) == 0) out.only_lists = false;
  }
  return out;
}

std::vector<Kustomization> read_deployer(const Object& object) {
  std::vector<Kustomization> sources;
  if (object.is("kustomize.toolkit.fluxcd.io", "Kustomization")) {
    const auto spec = member_of(object.content, "spec");
    auto& out = sources.emplace_back(deployer_of(string_in(spec, "path"), spec));
    out.ns = string_in(spec, "targetNamespace");
    out.only_lists = !has_any(spec, {"targetNamespace", "patches", "components", "images", "namePrefix", "nameSuffix",
                                     "commonMetadata", "postBuild"});
  } else if (object.is("argoproj.io", "Application")) {
    const auto spec = member_of(object.content, "spec");
    const auto ns = string_in(member_of(spec, "destination"), "namespace");
    for (const auto source : list_in(spec, "sources")) {
      const bool only_lends_values = member_of(source, "ref") && !has_any(source, {"path", "chart"});
      if (!only_lends_values) sources.push_back(read_argo_source(source, ns));
    }
    if (sources.empty()) sources.push_back(read_argo_source(member_of(spec, "source"), ns));
  }
  return sources;
}

std::vector<Change> changes_by(const Kustomization::Patch& patch, std::string text) {
  const bool of_pods = may_change_pods(text);
  std::vector<Change> changes;
  if (patch.target) {
    changes.push_back(*patch.target);
  } else {
    const Source source("patch", std::move(text));
    for (const auto& document : read_documents(source)) {
      const auto content = document ? document->content.view() : json::View();
      if (content)
        changes.push_back(change_of(string_in(content, "kind"), string_in(member_of(content, "metadata"), "name")));
    }
    if (changes.empty()) changes.emplace_back();
  }
  for (auto& change : changes) change.of_pods = of_pods;
  return changes;
}

}  // namespace pinhole::manifest
