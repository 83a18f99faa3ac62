#pragma once

#include "pinhole/offline/evaluate.h"
#include "simulated_cluster.h"

namespace pinhole::offline {

/// The files of one run, as writes to a cluster that holds the state. `options` must outlive it.
class LoadedInput {
 public:
  explicit LoadedInput(const Options& options);

  /// Call it once. Bad input goes to `input.errors`. It fails only if the cluster does not answer.
  Result<void> load();
  /// The objects of the state's files.
  std::span<const Write> existing() const { return existing_; }

  const std::string default_namespace;
  manifest::Inputs input;
  SimulatedCluster cluster;
  std::vector<const Write*> writes;  ///< Those of the input that have no error so far.

 private:
  void load_state(manifest::InputBudget& budget);

  const Options& options_;
  json::Document user_info_;
  manifest::Inputs state_;
  std::vector<Write> existing_;
  std::vector<Write> written_;
};

/// Mentions --exclude in each error about a file that was found in a folder.
void offer_exclude(std::vector<manifest::InputError>& errors, const Options& options);

}  // namespace pinhole::offline
