#pragma once

#include <map>
#include <string>
#include <vector>

#include "pinhole/pointer/grants.h"

namespace pinhole::offline {

/// The lines that are missing, each with the reason for a whole Secret.
using Needs = std::map<pointer::Grant, std::string_view>;

/// A workload, or a Pod that no workload made, as `suggest` sees it.
struct Consumer {
  struct Label {
    std::string key;
    std::string value;
    bool lasts = true;   ///< An upgrade will not change its value.
    bool fixed = false;  ///< It is in the workload's own selector, which the API server refuses to change.
  };

  /// Null if it has none of that key.
  const Label* label(std::string_view key) const {
    const auto found = std::ranges::lower_bound(labels, key, {}, &Label::key);
    return found != labels.end() && found->key == key ? &*found : nullptr;
  }
  std::string title() const { return text::cat(kind, '/', name); }

  std::string kind;  ///< For an operator's Pod, its owner's, like the name.
  std::string name;
  std::vector<Label> labels;  ///< Those that a selector may name, sorted.
  std::string account;
  Needs needs;
};

inline constexpr std::string_view job_name_label = "batch.kubernetes.io/job-name";

}  // namespace pinhole::offline
