#pragma once

#include "build_graph.h"

namespace pinhole::manifest {

/// The local files that the kustomization in the file `path` lists and that `graph` lacks. For a folder that is its
/// kustomization. It points `kustomization` at where links lead, and moves what is excluded from it to `skipped`.
[[gnu::cold]] std::vector<std::string> unread_files_of(Kustomization& kustomization, const std::filesystem::path& path,
                                                       const BuildGraph& graph, std::span<const std::string> excluded,
                                                       std::vector<std::string>& skipped);

}  // namespace pinhole::manifest
