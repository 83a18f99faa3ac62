#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pinhole::manifest {

inline constexpr std::string_view check_what_kustomize_builds =
    "check what kustomize builds: kustomize build FOLDER | pinhole check -";

/// The objects that a patch, a generator or added labels may change. An empty kind or name stands for any.
struct Change {
  std::string kind;
  std::string name;
  bool of_pods = true;  ///< It may change a pod template's labels, account or references to Secrets.
  bool of_data = true;  ///< It may change more than labels.
  /// What to name as not judged, as a string literal. Empty for a patch that is named as a file, and for a
  /// generator, which matters only if it meets a pointer.
  std::string_view made_by;
  bool by_generator = false;
};

/// One way by which kustomize, Flux or Argo CD takes a file to a cluster.
struct Build {
  std::size_t root = 0;                                ///< The same for all files that are built together.
  std::string ns;                                      ///< Empty if nothing on the way sets one.
  bool replaces_ns = false;                            ///< Otherwise `ns` is only for objects that name none.
  std::shared_ptr<const std::vector<Change>> changes;  ///< Never null.
};

}  // namespace pinhole::manifest
