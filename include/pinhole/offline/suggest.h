#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "pinhole/offline/evaluate.h"

namespace pinhole::offline {

struct SuggestOptions {
  std::vector<std::string> secrets;  ///< Empty for all that the workloads use.
  bool pin_keys = false;             ///< Grant the keys that a Secret has in the files, rather than all.

  bool includes(std::string_view secret) const { return secrets.empty() || std::ranges::count(secrets, secret) > 0; }
};

struct Suggestion {
  manifest::Inputs inputs;  ///< If it has errors, nothing else is set.
  std::size_t workloads = 0;
  std::vector<std::string> pointers;  ///< YAML documents. They hold no Secret's value.
  std::vector<std::string> notes;     ///< Printable lines.
};

/// The least grant pointers that the workloads lack to run unchanged. The workloads are those of the input and, with
/// a cluster, those in the default namespace there. Those that the state has in the same namespaces count too.
/// The order of the input does not matter. Fails only if the cluster cannot be read, or lacks the namespace.
Result<Suggestion> suggest(const Options& options, const SuggestOptions& wanted);

}  // namespace pinhole::offline
