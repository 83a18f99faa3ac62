#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pinhole/manifest/build.h"
#include "pinhole/manifest/object.h"

namespace pinhole::manifest {

/// What a kustomization.yaml, a Flux Kustomization or an Argo CD Application says about other files.
/// Paths are as it writes them. A field of the wrong type counts as absent: reporting it is that tool's job.
struct Kustomization {
  struct Patch {
    std::string path;  ///< Empty if the patch is inline,
    std::string text;  ///< and then this is it.
    std::optional<Change> target;
  };

  bool is_component = false;
  bool only_lists = true;  ///< It adds nothing to its resources and changes nothing in them, however harmless.
  std::string ns;
  bool replaces_ns = true;
  std::vector<std::string> resources;
  std::vector<std::string> components;
  std::vector<std::string> other_files;  ///< Generators' content, plugins' settings and charts' values.
  std::vector<std::string> charts;       ///< Their names.
  std::vector<Patch> patches;
  std::vector<Change> changes;  ///< Other than by patches.
};

inline constexpr std::string_view kustomization_names[] = {"kustomization.yaml", "kustomization.yml", "Kustomization"};
inline constexpr std::string_view kustomize_patch = "kustomize patch";

// This module is built for speed. What reads builds is marked cold, so that it is built for size instead.

bool is_kustomization_file(const std::filesystem::path& path);
[[gnu::cold]] Kustomization read_kustomization(json::View content);

/// One for a Flux Kustomization, and one for each source of an Argo CD Application. Each has one resource, which starts
/// at the repository's root, or is empty if the source is no folder of manifests.
[[gnu::cold]] std::vector<Kustomization> read_deployer(const Object& object);

/// `text` is the patch itself; empty if it cannot be read.
[[gnu::cold]] std::vector<Change> changes_by(const Kustomization::Patch& patch, std::string text);

}  // namespace pinhole::manifest
