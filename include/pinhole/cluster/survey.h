#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pinhole/cluster/object_source.h"
#include "pinhole/kube/client.h"
#include "pinhole/policy/request.h"
#include "pinhole/projection/account_pull_secrets.h"

namespace pinhole::cluster {

/// The API server gives up on a write after 34 s, so a Pod is stored within this time of its admission. The rest
/// allows for timestamps in whole seconds.
inline constexpr std::chrono::seconds longest_create{36};

/// A Pod that has not finished.
struct SurveyedPod {
  std::string name;
  std::string uid;
  projection::Assessment assessment;
  Time created;
  Time arrived;  ///< See ObjectSource.
  std::optional<Time> ready_since;
  Duration termination_grace{};
  std::optional<Time> deleted;  ///< When its termination should be over.
  /// Its kubelet has it, and has yet to find the keys for its volumes or its environment.
  bool awaits_keys = false;

  bool current() const { return !assessment.pointers.empty() && !assessment.stale; }
};

/// An object, as an Event or an owner reference names it.
struct Subject {
  std::string api_version;
  std::string kind;
  std::string name;
  std::string uid;

  /// Deployment/web
  std::string label() const { return text::printable(text::cat(kind, '/', name)); }
};

/// `named` is its metadata, or a reference to it.
Subject subject_of(const workload::Kind& kind, json::View named);

/// What makes Pods, with those Pods. A Pod that nothing controls stands for itself.
struct SurveyedWorkload {
  const workload::Kind* kind = nullptr;  ///< Pod, for an owner of a kind that pinhole does not know.
  Subject subject;
  projection::Assessment assessment;  ///< Of its template, or of the one that its `workloadRef` names.
  std::size_t desired_pods = 0;
  std::string_view held;  ///< Why a new template would not replace its Pods; empty if it would.
  Duration min_ready{};
  std::string fingerprint;  ///< Of its template. Empty if only its Pods tell of it.
  Time rolled;              ///< When pinhole last rolled it; long ago if never.

  std::string missing;  ///< What a kubelet could not find for a new Pod: a key, or the Secret.
  std::vector<SurveyedPod> pods;

  /// Its template's; else those that bind its Pods or that took keys from them.
  std::vector<pointer::PointerRef> pointers() const;
  /// Its template's first, else a Pod's; null if there is none.
  const policy::Finding* violation() const;
  /// Its template, or any of its Pods.
  bool exempt() const;
  /// It is bound, exempt, behind or violating. Otherwise it only uses Secrets that nothing protects.
  bool governed() const;
  /// Its template follows its pointers, and has yet to.
  bool awaits_roll() const { return assessment.stale && kind->follows_pointers(); }
  std::size_t lagging_pods() const;
};

/// The workloads of one namespace that are governed or use a Secret. They point into `kinds`. With `accounts`, a
/// template's assessment has the pull secrets of its account.
Result<std::vector<SurveyedWorkload>> survey(ObjectSource& source, const workload::Kinds& kinds, std::string_view ns,
                                             const projection::NamespaceState& state,
                                             const projection::AccountPullSecrets& accounts = {});

/// A key as people know it: alone if it is of the file pointer among `pointers`, and else SECRET/KEY.
std::string key_label(std::string_view secret, std::string_view key, std::span<const pointer::PointerRef> pointers);

}  // namespace pinhole::cluster
