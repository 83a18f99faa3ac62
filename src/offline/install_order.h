#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "write.h"

namespace pinhole::offline {

/// Helm's hooks, and Argo CD's hooks and sync waves, can create a workload while its pointer does not exist.
class InstallOrder {
 public:
  /// A point in an install at which a workload is written without some of the input's pointers.
  struct Gap {
    std::string cause;  ///< "Helm creates this pre-install hook before pointer "a""
    std::string fix;
    bool certain = true;           ///< Otherwise it concerns only the upgrade that first brings the pointer.
    std::string_view helm_action;  ///< install or upgrade. Empty under Argo CD.
  };

  /// `writes` must outlive it.
  explicit InstallOrder(std::span<const Write* const> writes);

  /// Absent if each of `pointers`, the names of those that bind the workload, is there in time.
  std::optional<Gap> gap_for(const Write& workload, std::span<const std::string> pointers) const;

  /// What is there in a gap of the workload's, as far as its verdict can tell: the Namespace, those of `pointers`, one
  /// pointer that protects each of `secrets`, and one that enrols the namespace.
  std::vector<const Write*> present_in(const Gap& gap, const Write& workload, std::span<const std::string> pointers,
                                       std::span<const std::string_view> secrets);

 private:
  struct InNamespace {
    std::map<std::string_view, const Write*> pointers;
    const Write* itself = nullptr;
    bool is_upgrade = false;  ///< Some of its workloads exist already.
    /// For each Secret, and "" for any, the pointers that name it and may be the first to be there. Filled on demand.
    std::map<std::string_view, std::vector<const Write*>> earliest;

    void find_earliest();
  };
  std::map<std::string_view, InNamespace> namespaces_;
};

}  // namespace pinhole::offline
