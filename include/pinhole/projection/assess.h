#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pinhole/projection/plan.h"

namespace pinhole::projection {

/// A key that a Pod has, or that a template gives its Pods.
struct HeldKey {
  std::string secret;
  std::string key;           ///< workload::every_key for a whole Secret.
  std::string protected_as;  ///< See NamespaceState. Empty if the Secret is open.
  json::Path field;          ///< The first reference that takes it. Empty for a volume that is yet to be added.

  /// Whether it is that key, or all of that Secret.
  bool includes(std::string_view its_secret, std::string_view its_key) const {
    return secret == its_secret && (key == its_key || key == workload::every_key);
  }
};

/// A key that a pointer once gave, and that nothing gives now.
struct WithdrawnKey {
  pointer::PointerRef pointer;  ///< As it is today, or as it was when it was deleted.
  std::string secret;
  std::string key;  ///< workload::every_key for whatever a whole Secret has beyond the granted keys.
  /// When its grant was withdrawn. Absent for a file pointer, which keeps no record but the time of its last write.
  std::optional<Time> since;
};

/// How a stored workload or Pod stands against its namespace's pointers. It owns all that it holds.
struct Assessment {
  std::vector<pointer::PointerRef> pointers;  ///< The sound ones that bind it, with the file pointer first.
  bool exempt = false;
  /// The mutator would change the template; or the Pod differs from what a new one would get.
  bool stale = false;
  policy::Findings violations;  ///< What would deny a Pod made from it, even after mutation.
  policy::Findings warnings;

  /// Those that a Pod has, of open Secrets too. For a template, a file pointer's keys are as it stores them, and the
  /// others as its Pods get them. Sorted by Secret and key.
  std::vector<HeldKey> keys;
  /// Those that a new Pod would get, sorted likewise.
  std::vector<HeldKey> planned_keys;
  /// Grounds for evicting a Pod. A key that it was never granted is a violation, and is not among these.
  std::vector<WithdrawnKey> withdrawn;
  /// A replacement would need keys that this one lacks. One of them may be mistyped, so this is a rotation.
  bool lacks_keys = false;
  /// For a template that has a revision from a grant pointer, the digest that its current Pods carry.
  std::string revised_digest;
  /// By grant pointer, the Secrets for which a new revision reaches it. Empty for a Pod whose template is known, since
  /// only the template's keys decide a roll.
  std::map<std::string, std::set<std::string>> revisable;

  /// It has a withdrawn key, and this is no rotation.
  bool keeps_revoked_key() const { return !withdrawn.empty() && !lacks_keys; }
};

/// For a Pod, `owner` is the assessment of the template that it was made from, if that is known.
/// Throws json::TypeError.
Assessment assess(const workload::PodTemplate& pod, const NamespaceState& state, const Assessment* owner = nullptr);

/// Whether the Namespace must go on recording the withdrawal for the sake of this stored template or Pod.
bool depends_on(const workload::PodTemplate& pod, const NamespaceState& state, const pointer::Withdrawal& withdrawal);

}  // namespace pinhole::projection
