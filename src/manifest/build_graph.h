#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "kustomization.h"
#include "pinhole/manifest/inputs.h"

namespace pinhole::manifest {

/// Which kustomizations, Flux Kustomizations and Argo CD Applications lead to which files of the input.
/// Add every file, then the kustomizations, then the deployers, and then call resolve(). It follows no path
/// that leaves the input.
class BuildGraph {
 public:
  struct File {
    bool in_named_folder = false;  ///< Otherwise only a kustomization led to it.
    bool is_resource = false;
    bool is_patch = false;
    bool is_other = false;  ///< One of some kustomization's `other_files`.
    bool in_unused_component = false;
    bool unlisted = false;  ///< Nothing builds it, though a kustomization is in its folder or above.
    std::vector<Build> builds;

    bool is_manifest() const { return (is_resource || (!is_patch && !is_other)) && !in_unused_component; }
  };

  /// The result lives as long as the graph, and is complete after resolve().
  const File& add_file(const std::string& path, bool in_named_folder);
  /// Whether it has that file, or the kustomization of that folder.
  bool has(const std::filesystem::path& path) const;

  /// Both add to `not_judged` what no verdict will cover, but for the patches that are files of the input.
  [[gnu::cold]] void add_kustomization(const std::string& path, Kustomization kustomization,
                                       std::vector<NotJudged>& not_judged);
  /// Returns whether its folder is part of the input. `where` and `name` are those of the object.
  [[gnu::cold]] bool add_deployer(const Location& where, std::string_view name, Kustomization deployer,
                                  std::vector<NotJudged>& not_judged);
  void resolve();

 private:
  struct Node {
    std::string folder;
    Kustomization content;  ///< Its paths are absolute, and its `changes` include those by patches.
  };
  using Visited = std::set<std::pair<const Node*, std::string>>;

  [[gnu::cold]] Node node_in(const std::filesystem::path& folder, Kustomization content, const NotJudged& itself,
                             std::vector<NotJudged>& not_judged);
  void mark_unbuilt(const std::set<const Node*>& reached);
  bool has_files_in(const std::string& folder) const;
  void visit(const Node& node, Build build, Visited& visited);
  void visit_path(const std::string& path, const Build& build, Visited& visited);

  std::map<std::string, File> files_;           ///< By absolute path.
  std::map<std::string, Node> kustomizations_;  ///< By absolute folder.
  std::vector<Node> deployers_;
};

}  // namespace pinhole::manifest
