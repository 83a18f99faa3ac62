#pragma once

#include "install_order.h"
#include "pinhole/admission/engine.h"
#include "pinhole/offline/outcome.h"
#include "pinhole/projection/binding.h"
#include "simulated_cluster.h"

namespace pinhole::offline {

/// Takes each write through admission as the API server would: mutate, then validate.
class AdmissionChain {
 public:
  AdmissionChain(SimulatedCluster& cluster, const Options& options)
      : cluster_(cluster),
        before_(options.config, cluster.before()),
        after_(options.config, cluster.after()),
        options_(options) {}

  /// An error is for a malformed object, or for state that could not be read.
  using Attempt = tl::expected<ObjectResult, manifest::InputError>;
  /// One for each write, in their order.
  std::vector<Attempt> admit_all(const std::vector<const Write*>& writes) const;

 private:
  Attempt admit(const Write& write, const admission::Engine& engine, policy::State& state) const;
  Attempt mutate_and_validate(const Write& write, const admission::Engine& engine) const;
  void add_pods(ObjectResult& result, const Write& write, const projection::NamespaceState& state) const;
  /// What exists in a gap of an install. The next gap often has the same.
  struct EarlyState {
    std::vector<const Write*> present;
    std::optional<OfflineState> state;
  };
  void add_early_findings(ObjectResult& result, const Write& write, InstallOrder& order, EarlyState& last) const;
  std::vector<const Write*> present_in(const InstallOrder::Gap& gap, const Write& write,
                                       std::vector<std::string> pointers, InstallOrder& order) const;

  SimulatedCluster& cluster_;
  admission::Engine before_;
  admission::Engine after_;
  const Options& options_;
};

}  // namespace pinhole::offline
