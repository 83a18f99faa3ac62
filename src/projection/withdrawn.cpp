#include "withdrawn.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "vocabulary.h"

namespace pinhole::projection {
namespace {

// A create that was admitted before a withdrawal can be stored this much later, and clocks differ.
constexpr auto latest_landing = std::chrono::minutes(1);

using pointer::Grants;
using pointer::Withdrawal;
using SecretKey = std::pair<std::string_view, std::string_view>;

bool is_granted(const Binding& binding, std::string_view protected_as, std::string_view key) {
  return std::ranges::any_of(binding.grants,
                             [&](const auto& pointer) { return pointer->grants->covers(protected_as, key); });
}

bool has_any_grant(const Binding& binding, std::string_view protected_as) {
  return std::ranges::any_of(binding.grants,
                             [&](const auto& pointer) { return !pointer->grants->of(protected_as).empty(); });
}

bool had_the_grants(const PodTemplate& pod, const pointer::PodIdentity& identity, const Withdrawal& withdrawal) {
  const auto created = text::parse_time(pod.object["metadata"]["creationTimestamp"].string());
  return withdrawal.files_of.empty() && withdrawal.grants.binds(identity) &&
         (!created || *created < withdrawal.at + latest_landing);
}

// A line may name a generated Secret outright or by its original, whichever of the two protects it today.
std::string_view name_in(const Grants& grants, const KeyUse& use) {
  return grants.of(use.secret).empty() ? pointer::generated_from(use.secret) : use.secret;
}

bool names_its_secret(const Grants& grants, const KeyUse& use) { return !grants.of(name_in(grants, use)).empty(); }

bool gives(const Grants& grants, const KeyUse& use, std::string_view key) {
  const auto secret = name_in(grants, use);
  return grants.covers(secret, key) ||
         (key == use.key && use.reference->way == SecretReference::Way::pull && grants.covers(secret, legacy_pull_key));
}

// The keys of the use that the withdrawal took and that no pointer gives now.
std::vector<std::string_view> keys_taken(const KeyUse& use, const Binding& binding, const Withdrawal& withdrawal) {
  if (use.treatment != Treatment::narrowed && use.treatment != Treatment::denied) return {};
  std::vector<std::string_view> keys;
  if (use.key == every_key) {
    for (const auto& line : withdrawal.grants.of(name_in(withdrawal.grants, use))) keys.emplace_back(line.key);
  } else if (gives(withdrawal.grants, use, use.key)) {
    keys.push_back(use.key);
  }
  std::erase_if(keys, [&](std::string_view key) { return is_granted(binding, use.protected_as, key); });
  return keys;
}

// Deleting a pointer neither revokes a key nor calls a revocation off, so running Pods go by what it said last.
// Null if that is not known, or if it is broken.
pointer::PointerRef last_version(const NamespaceState& state, std::string_view name) {
  if (auto pointer = state.pointers->find(name)) return pointer->defect ? nullptr : pointer;
  const auto records = std::views::reverse(state.ns->withdrawals);
  const auto last = std::ranges::find(records, name, &Withdrawal::pointer);
  if (last == records.end()) return nullptr;
  auto deleted = std::make_shared<pointer::Pointer>();
  deleted->name = name;
  deleted->written = last->at;
  deleted->projection.secret = last->files_of;
  if (last->files_of.empty()) {
    // Deleting an empty pointer leaves no record.
    deleted->grants = last->edited ? Grants{} : last->grants;
  } else {
    for (const auto& line : last->grants.lines) deleted->projection.items.push_back({line.key});
  }
  return deleted;
}

// The named keys that follow a * spare a Pod until the last of them goes.
Time last_withdrawal_from(const KeyUse& use, const pointer::PodIdentity& identity, const Withdrawal& first,
                          const NamespaceState& state) {
  auto at = first.at;
  for (const auto& each : state.ns->withdrawals) {
    if (each.pointer == first.pointer && each.grants.binds(identity) && names_its_secret(each.grants, use))
      at = each.at;
  }
  return at;
}

void find_withdrawn_files(const PodTemplate& pod, const Plan& plan, std::span<const KeyUse> uses,
                          Assessment& assessment) {
  const auto& named = plan.binding().named;
  const auto pointer =
      named || !pod.kind.is_pod() ? named : last_version(plan.state(), pod.labels[pointer_label].string());
  if (!pointer || pointer->grants) return;
  const auto& projection = pointer->projection;
  std::set<SecretKey> given;
  for (const auto& item : projection.items) given.emplace(projection.secret, item.key);
  auto lacking = given;
  std::set<SecretKey> withdrawn;
  for (const auto& use : uses) {
    const bool was_projected = !named && use.secret == projection.secret && use.reference->is_secret_volume() &&
                               use.treatment != Treatment::open && use.treatment != Treatment::granted;
    if (use.treatment != Treatment::projected && !was_projected) continue;
    lacking.erase({use.secret, use.key});
    if (!given.contains({use.secret, use.key})) withdrawn.emplace(use.secret, use.key);
  }
  for (const auto& [secret, key] : withdrawn)
    assessment.withdrawn.push_back({pointer, std::string(secret), std::string(key)});
  assessment.lacks_keys = !lacking.empty() && (named || !withdrawn.empty());
}

void find_withdrawn_grants(const PodTemplate& pod, const Plan& plan, std::span<const KeyUse> uses, bool has_owner,
                           Assessment& assessment) {
  const auto& state = plan.state();
  const pointer::PodIdentity identity(pod);
  const Grants none;
  std::map<SecretKey, WithdrawnKey> withdrawn;
  std::set<json::Path> explained;
  std::optional<Time> first_revocation;
  for (const auto& withdrawal : state.ns->withdrawals) {
    const auto pointer = had_the_grants(pod, identity, withdrawal) ? last_version(state, withdrawal.pointer) : nullptr;
    if (!pointer) continue;
    const Grants& kept = pointer->grants && pointer->grants->binds(identity) ? *pointer->grants : none;
    const bool deleted = !state.pointers->find(withdrawal.pointer);
    for (const auto& use : uses) {
      for (const auto key : keys_taken(use, plan.binding(), withdrawal)) {
        if (gives(kept, use, key)) continue;
        // Records are in the order of time, so a key that came back and went again counts from the last.
        withdrawn[{use.secret, key}] = {pointer, std::string(use.secret), std::string(key), withdrawal.at};
        explained.insert(pod.field(*use.reference));
        const bool had_every_key = gives(withdrawal.grants, use, every_key);
        const bool names_keys = names_its_secret(kept, use);
        if ((had_every_key && names_keys) || (key == every_key && has_any_grant(plan.binding(), use.protected_as)))
          continue;
        // An owner's template shows whether a replacement needs the new keys, for as long as the pointer exists.
        if (withdrawal.rotation && (!has_owner || (deleted && names_keys))) continue;
        const auto revoked = had_every_key ? last_withdrawal_from(use, identity, withdrawal, state) : withdrawal.at;
        first_revocation = std::min(first_revocation.value_or(revoked), revoked);
      }
    }
  }
  // A rotation that spares the Pod does not shield it from a revocation, which then has a grace of its own.
  assessment.lacks_keys = assessment.lacks_keys || (!withdrawn.empty() && !first_revocation);
  for (auto& [name, key] : withdrawn) {
    key.since = std::max(key.since, first_revocation);
    assessment.withdrawn.push_back(std::move(key));
  }
  std::erase_if(assessment.violations, [&](const Finding& finding) {
    return explained.contains(finding.field) ||
           (finding.rule == "not-granted" && !explained.empty() && finding.field.steps().back().key == "subPath");
  });
}

// Whether the template gives its Pods a granted key that this one lacks.
bool lacks_owners_keys(const Assessment& pod, const Assessment& owner) {
  std::set<SecretKey> held;
  for (const auto& key : pod.keys) held.emplace(key.secret, key.key);
  return std::ranges::any_of(owner.planned_keys, [&](const HeldKey& key) {
    return !key.protected_as.empty() && !held.contains({key.secret, key.key}) &&
           !held.contains({key.secret, every_key});
  });
}

}  // namespace

void find_withdrawn_keys(const PodTemplate& pod, const Plan& plan, const Assessment* owner, Assessment& assessment) {
  if (plan.binding().broken()) return;
  const auto uses = plan.has();
  find_withdrawn_files(pod, plan, uses, assessment);
  if (!pod.kind.is_pod()) return;
  find_withdrawn_grants(pod, plan, uses, owner != nullptr, assessment);
  if (owner != nullptr && !owner->pointers.empty() && lacks_owners_keys(assessment, *owner))
    assessment.lacks_keys = true;
}

bool depends_on(const PodTemplate& pod, const NamespaceState& state, const pointer::Withdrawal& withdrawal) {
  if (!withdrawal.lock.empty())
    return !pod.labels[pointer_label] && pod.annotations[lock_annotation].string() == withdrawal.lock;
  if (!pod.kind.is_pod() || pod.exempt()) return false;
  if (!withdrawal.files_of.empty())
    return pod.labels[pointer_label].string() == withdrawal.pointer && !state.pointers->find(withdrawal.pointer);
  if (!had_the_grants(pod, pointer::PodIdentity(pod), withdrawal)) return false;
  const Plan plan(pod, state);
  // A pointer's later records of a Secret tell what became of an earlier rotation.
  return std::ranges::any_of(plan.has(), [&](const KeyUse& use) {
    return names_its_secret(withdrawal.grants, use) &&
           std::ranges::any_of(state.ns->withdrawals, [&](const auto& each) {
             return each.pointer == withdrawal.pointer && !keys_taken(use, plan.binding(), each).empty();
           });
  });
}

}  // namespace pinhole::projection
