#include "pinhole/projection/assess.h"

#include <algorithm>

#include "rules/rules.h"
#include "vocabulary.h"
#include "withdrawn.h"

namespace pinhole::projection {
namespace {

std::vector<HeldKey> distinct_keys(const PodTemplate& pod, std::vector<KeyUse> uses) {
  const auto name = [](const KeyUse& use) { return std::pair(use.secret, use.key); };
  std::ranges::stable_sort(uses, {}, name);
  uses.erase(std::ranges::unique(uses, {}, name).begin(), uses.end());
  std::vector<HeldKey> keys;
  keys.reserve(uses.size());
  for (const auto& use : uses) {
    keys.push_back({std::string(use.secret), std::string(use.key), std::string(use.protected_as),
                    use.reference != nullptr ? pod.field(*use.reference) : json::Path()});
  }
  return keys;
}

// A template stores a file pointer's items, but leaves grants to its Pods.
std::vector<KeyUse> keys_of_template(const Plan& plan) {
  const auto is_as_stored = [](const KeyUse& use) {
    return use.treatment == Treatment::projected || use.treatment == Treatment::denied;
  };
  auto uses = plan.gets();
  std::erase_if(uses, is_as_stored);
  std::ranges::copy_if(plan.has(), std::back_inserter(uses), is_as_stored);
  return uses;
}

// A Pod may outlive its template's exemption, its pointers, its grants or their revision.
bool lags_behind(const PodTemplate& pod, const Assessment& assessment, const Assessment& owner) {
  if (owner.pointers.empty()) return false;
  const auto file_pointer = [](const Assessment& of) {
    return of.pointers.empty() || of.pointers.front()->grants ? nullptr : of.pointers.front();
  };
  if (assessment.exempt || (file_pointer(assessment) && file_pointer(assessment) != file_pointer(owner))) return true;
  return !owner.revised_digest.empty() && pod.annotations[grants_digest_annotation].string() != owner.revised_digest;
}

}  // namespace

Assessment assess(const PodTemplate& pod, const NamespaceState& state, const Assessment* owner) {
  const Plan plan(pod, state, &pod);
  Assessment assessment{.exempt = pod.exempt()};
  assessment.keys = distinct_keys(pod, pod.kind.is_pod() || assessment.exempt ? plan.has() : keys_of_template(plan));
  check_untrusted_template(pod, *state.ns, assessment.violations);
  if (!assessment.exempt) {
    assessment.pointers = plan.binding().sound();
    const auto planned = plan.gets();
    assessment.planned_keys = distinct_keys(pod, planned);
    for (const auto& pointer : plan.binding().grants) {
      for (const auto& use : planned) {
        if (owner == nullptr && use.follows_revision_of(*pointer))
          assessment.revisable[pointer->name].emplace(use.protected_as);
      }
    }
    const auto patch = plan.mutation().patch;
    for (auto& finding : plan.findings_after(patch))
      (finding.severity == Severity::error ? assessment.violations : assessment.warnings).push_back(std::move(finding));
    find_withdrawn_keys(pod, plan, owner, assessment);
    assessment.stale =
        !patch.empty() || (pod.kind.is_pod() && (!assessment.withdrawn.empty() || assessment.lacks_keys));
    const auto has_revision = [](const pointer::PointerRef& pointer) { return !pointer->revision.empty(); };
    if (pod.kind.role == Kind::Role::rolls && std::ranges::any_of(plan.binding().grants, has_revision))
      assessment.revised_digest = plan.grants_digest();
  }
  assessment.stale = assessment.stale || (owner != nullptr && lags_behind(pod, assessment, *owner));
  return assessment;
}

}  // namespace pinhole::projection
