#pragma once

#include <map>
#include <set>
#include <span>

#include "pinhole/offline/outcome.h"
#include "simulated_cluster.h"

namespace pinhole::offline {

/// Files that kustomize or Flux will change or leave out are not what the cluster gets, so a verdict may be false.
class UncertainVerdicts {
 public:
  UncertainVerdicts(std::span<const Write* const> writes, SimulatedCluster& cluster);

  /// What to report in place of `result`. Absent if it is certain.
  std::optional<manifest::NotJudged> in_place_of(const ObjectResult& result, const Write& write) const;

 private:
  std::string_view doubt_about(const ObjectResult& result, const Write& write) const;
  bool some_build_lacks(std::string_view pointer, const Write& workload) const;

  policy::State& state_;
  std::set<std::string_view> namespaces_;  ///< Where the pointers or the Namespace will differ from the files.
  /// The builds that have some version of a pointer or a workload. None for one that is unlisted.
  std::map<Write::Identity, std::set<std::size_t>> roots_;
  std::set<const manifest::Document*> documents_with_variables_;
  bool pointer_has_variable_ = false;
};

}  // namespace pinhole::offline
