#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "pinhole/offline/evaluate.h"
#include "write.h"

namespace pinhole::offline {

/// What `suggest` reads of one namespace, from files and from a cluster.
struct NamespaceContents {
  struct Workload {
    const workload::Kind* kind = nullptr;
    json::View object;
    const Write* write = nullptr;  ///< Null if it is from the cluster or the state.
  };

  /// `write` must outlive it.
  void add(const Write& write);
  Result<void> add_from(kube::Client& cluster, const workload::Kinds& kinds);
  /// Adds those of the state's workloads that are in this namespace and that it has no version of. They must outlive
  /// it.
  void add_others_from(std::span<const Write> existing);

  policy::Scope scope;
  bool is_named = false;  ///< Otherwise it is only the default, which kubectl's -n may replace.
  std::vector<Workload> workloads;
  std::set<std::string, std::less<>> config_maps;
  std::deque<json::Document> fetched;
};

}  // namespace pinhole::offline
