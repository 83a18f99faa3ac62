#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pinhole/json/patch.h"
#include "pinhole/policy/finding.h"
#include "pinhole/projection/binding.h"

namespace pinhole::projection {

/// What becomes of one reference to a Secret.
enum class Treatment {
  open,       ///< Nothing protects the Secret.
  projected,  ///< It is a volume that the file pointer fills.
  granted,    ///< It takes only what is granted, and stays as it is.
  narrowed,   ///< In a Pod it is cut down to the granted keys, or left out.
  denied,
};

/// One key that a pod spec takes. It points into the template and the pointers.
struct KeyUse {
  std::string_view secret;
  std::string_view key;           ///< workload::every_key for a whole Secret.
  std::string_view protected_as;  ///< See NamespaceState. Empty if the Secret is open.
  /// Null for a file pointer's volume that is yet to be added.
  const workload::SecretReference* reference = nullptr;
  Treatment treatment = Treatment::open;

  /// For a key that a Pod gets: whether this grant pointer's revision is therefore part of the grants digest.
  bool follows_revision_of(const pointer::Pointer& pointer) const {
    return treatment != Treatment::projected && pointer.grants->covers(protected_as, key);
  }
};

struct Mutation {
  json::Patch patch;
  policy::Findings warnings;
};

/// The most containers, volumes, mounts and references, taken together, in a template that concerns pinhole.
/// It bounds the work, the findings and the patch.
inline constexpr std::size_t max_template_entries = 10'000;

struct PlanParts;

/// What each of a pod template's references to Secrets is now, and what it must be. The patch, the findings, the
/// digest and every report are read from this, and nothing else works it out. It knows nothing of exemption or modes.
///
/// It points into the templates. Every method may throw json::TypeError.
class Plan {
 public:
  /// On UPDATE, `stored` keeps the mutation from starting a rollout for nothing.
  Plan(const workload::PodTemplate& pod, NamespaceState state, const workload::PodTemplate* stored = nullptr);
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;
  ~Plan();

  const NamespaceState& state() const;
  const Binding& binding() const;
  /// One for each of the template's references, in their order.
  const std::vector<Treatment>& treatments() const;
  bool any(Treatment treatment) const;

  /// The keys that the pod spec takes as it is written, those of open Secrets too.
  std::vector<KeyUse> has() const;
  /// The keys that a new Pod would get. A denied reference gives none.
  std::vector<KeyUse> gets() const;

  /// What the mutator does to this object. A template keeps its references, and a Pod is narrowed.
  Mutation mutation() const;
  /// The same, but giving a file pointer's files its mode even where the author's is stricter. Absent if none is.
  std::optional<Mutation> mutation_at_pointers_mode() const;
  /// The narrowing that a Pod of this template gets. Its paths lead from the object's root, through the template.
  json::Patch pod_patch() const;
  /// Of that narrowing and of any revision. Empty if there is neither.
  std::string grants_digest() const;

  /// What the rules say of the object as it is.
  policy::Findings findings() const;
  /// What they would say once it had `patch`, which is mutation().patch.
  policy::Findings findings_after(const json::Patch& patch) const;

 private:
  std::unique_ptr<PlanParts> parts_;
};

}  // namespace pinhole::projection
