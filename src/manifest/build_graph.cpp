#include "build_graph.h"

#include "pinhole/manifest/file.h"

namespace pinhole::manifest {
namespace {

constexpr std::string_view check_what_it_applies =
    "check what it applies, as flux build kustomization or argocd app manifests prints it";

// Absolute, and with no final slash.
std::string canonical_name(const std::filesystem::path& path) {
  std::error_code has_no_working_folder;
  auto name = std::filesystem::absolute(path, has_no_working_folder).lexically_normal().string();
  if (name.ends_with('/')) name.pop_back();
  return name;
}

std::filesystem::path folder_of(const std::string& file) {
  return std::filesystem::path(canonical_name(file)).parent_path();
}

// A URL may hold a token.
std::string without_credentials(std::string_view resource) {
  resource = resource.substr(0, resource.find('?'));
  return std::string(resource.substr(resource.rfind('@') + 1));
}

}  // namespace

const BuildGraph::File& BuildGraph::add_file(const std::string& path, bool in_named_folder) {
  return files_.try_emplace(canonical_name(path), File{in_named_folder}).first->second;
}

bool BuildGraph::has(const std::filesystem::path& path) const {
  const auto name = canonical_name(path);
  return files_.contains(name) || std::ranges::any_of(kustomization_names, [&](std::string_view each) {
           return files_.contains(text::cat(name, '/', each));
         });
}

BuildGraph::Node BuildGraph::node_in(const std::filesystem::path& folder, Kustomization content,
                                     const NotJudged& itself, std::vector<NotJudged>& not_judged) {
  const auto note = [&](std::string_view kind, std::string name, std::string_view fix = check_what_kustomize_builds) {
    not_judged.push_back({itself, std::string(kind), std::move(name), fix});
  };
  const auto file_at = [&](const std::string& path) {
    const auto found = files_.find(canonical_name(folder / path));
    return found == files_.end() ? nullptr : &found->second;
  };
  for (auto* paths : {&content.resources, &content.components}) {
    for (auto& path : *paths) {
      const auto written = std::exchange(path, canonical_name(folder / path));
      if (const auto file = files_.find(path); file != files_.end()) {
        file->second.is_resource = true;
      } else if (!has(path) && !has_files_in(path)) {
        note("remote or missing resource", without_credentials(written));
      }
    }
  }
  for (const auto& path : content.other_files) {
    if (auto* file = file_at(path)) file->is_other = true;
  }
  for (const auto& patch : content.patches) {
    auto* file = file_at(patch.path);
    if (file != nullptr) file->is_patch = true;
    auto text = file != nullptr ? read_bytes(canonical_name(folder / patch.path)).value_or("") : patch.text;
    for (auto& change : changes_by(patch, std::move(text))) {
      if (file == nullptr) change.made_by = kustomize_patch;
      content.changes.push_back(std::move(change));
    }
  }
  std::set<std::string_view> noted = {""};
  for (const auto& change : content.changes) {
    if (noted.insert(change.made_by).second) note(change.made_by, itself.name);
  }
  for (const auto& chart : content.charts)
    note("Helm chart", chart, "check what kustomize builds: kustomize build --enable-helm FOLDER | pinhole check -");
  return {canonical_name(folder), std::move(content)};
}

void BuildGraph::add_kustomization(const std::string& path, Kustomization kustomization,
                                   std::vector<NotJudged>& not_judged) {
  auto node = node_in(folder_of(path), std::move(kustomization), {{path}, "", path}, not_judged);
  const auto folder = node.folder;
  kustomizations_.emplace(folder, std::move(node));
}

bool BuildGraph::has_files_in(const std::string& folder) const {
  const auto prefix = folder + '/';
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix); ++file) {
    if (file->second.in_named_folder) return true;
  }
  return false;
}

bool BuildGraph::add_deployer(const Location& where, std::string_view name, Kustomization deployer,
                              std::vector<NotJudged>& not_judged) {
  const auto wanted = std::filesystem::path(deployer.resources.at(0)).relative_path().lexically_normal();
  // Every repository has a root, so that path says nothing of which one is meant.
  if (wanted.empty() || wanted == ".") return false;
  for (auto root = folder_of(where.file); root.has_relative_path(); root = root.parent_path()) {
    const auto folder = canonical_name(root / wanted);
    if (!kustomizations_.contains(folder) && !has_files_in(folder)) continue;
    deployer.resources = {"."};
    const auto first = not_judged.size();
    deployers_.push_back(node_in(folder, std::move(deployer), {where, "", std::string(name)}, not_judged));
    for (auto& each : std::span(not_judged).subspan(first)) each.fix = check_what_it_applies;
    return true;
  }
  return false;
}

void BuildGraph::visit(const Node& node, Build build, Visited& visited) {
  if (!visited.emplace(&node, build.ns).second) return;
  // kustomize applies the outermost namespace last, so that one wins.
  if (!node.content.ns.empty() && !build.replaces_ns) {
    build.ns = node.content.ns;
    build.replaces_ns = node.content.replaces_ns;
  }
  // A component changes the resources of whatever lists it.
  auto changes = node.content.changes;
  for (const auto& path : node.content.components) {
    const auto component = kustomizations_.find(path);
    if (component != kustomizations_.end())
      std::ranges::copy(component->second.content.changes, std::back_inserter(changes));
  }
  if (!changes.empty()) {
    std::ranges::copy(*build.changes, std::back_inserter(changes));
    build.changes = std::make_shared<const std::vector<Change>>(std::move(changes));
  }
  for (const auto* paths : {&node.content.resources, &node.content.components}) {
    for (const auto& path : *paths) visit_path(path, build, visited);
  }
}

void BuildGraph::visit_path(const std::string& path, const Build& build, Visited& visited) {
  if (const auto file = files_.find(path); file != files_.end()) return file->second.builds.push_back(build);
  if (const auto node = kustomizations_.find(path); node != kustomizations_.end())
    return visit(node->second, build, visited);
  // Flux and Argo CD take all that is in a folder without a kustomization.
  const auto prefix = path + '/';
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix);) {
    const auto child = file->first.substr(0, file->first.find('/', prefix.size()));
    visit_path(child, build, visited);
    file = child == file->first ? std::next(file) : files_.lower_bound(child + char{'/' + 1});
  }
}

void BuildGraph::resolve() {
  std::set<std::string_view> listed;
  const auto note_listed = [&](const Node& node) {
    listed.insert(node.content.resources.begin(), node.content.resources.end());
    listed.insert(node.content.components.begin(), node.content.components.end());
  };
  for (const auto& deployer : deployers_) note_listed(deployer);
  for (const auto& [folder, node] : kustomizations_) note_listed(node);

  Build root{.changes = std::make_shared<const std::vector<Change>>()};
  std::set<const Node*> reached;
  const auto start_at = [&](const Node& node) {
    Visited visited;
    visit(node, root, visited);
    for (const auto& each : visited) reached.insert(each.first);
    ++root.root;
  };
  for (const auto& deployer : deployers_) start_at(deployer);
  for (const auto& [folder, node] : kustomizations_) {
    if (!node.content.is_component && !listed.contains(folder) && !reached.contains(&node)) start_at(node);
  }
  mark_unbuilt(reached);
}

void BuildGraph::mark_unbuilt(const std::set<const Node*>& reached) {
  for (const auto& [folder, node] : kustomizations_) {
    if (!node.content.is_component || reached.contains(&node)) continue;
    for (const auto& path : node.content.resources) {
      const auto file = files_.find(path);
      if (file != files_.end() && file->second.builds.empty()) file->second.in_unused_component = true;
    }
  }
  if (kustomizations_.empty()) return;
  for (auto& [path, file] : files_) {
    if (!file.builds.empty()) continue;
    for (auto end = path.find('/'); end != std::string::npos && !file.unlisted; end = path.find('/', end + 1))
      file.unlisted = kustomizations_.contains(path.substr(0, end));
  }
}

}  // namespace pinhole::manifest
