#include "admit/planner.h"

#include <algorithm>
#include <set>

#include "pinhole/base/names.h"
#include "vocabulary.h"

namespace pinhole::projection {
namespace {

using policy::Freshness;

// Up to this many pointers, a list costs about as much as one read. Past it, the snapshot speaks for those that do not
// bind the Pod. One that it has yet to see can only add keys or protect a new Secret, so no revocation is missed.
constexpr std::size_t most_pointers_to_list = 32;

// Otherwise the pointers that bind it already grant all that it takes, and no other could change that.
bool depends_on_other_pointers(const Plan& plan) {
  return plan.any(Treatment::open) || plan.any(Treatment::narrowed) || plan.any(Treatment::denied);
}

bool is_enforced(const Plan& plan) { return plan.state().ns->mode == policy::Mode::enforce; }

std::set<std::string> names_of(const Binding& binding) {
  std::set<std::string> names;
  if (binding.named) names.insert(binding.named->name);
  for (const auto& pointer : binding.grants) names.insert(pointer->name);
  return names;
}

}  // namespace

Result<policy::NamespaceRef> Planner::namespace_of(Freshness freshness) {
  if (fresh_namespace_) return fresh_namespace_;
  auto ns = state_.namespace_of(scope_, freshness);
  if (ns && freshness == Freshness::fresh) fresh_namespace_ = *ns;
  return ns;
}

Result<NamespaceState> Planner::read(Freshness freshness) {
  auto ns = namespace_of(freshness);
  if (!ns) return failure(ns);
  return state_.pointers(scope_, freshness).map([&](auto pointers) {
    return NamespaceState{*ns, std::move(pointers)};
  });
}

void Planner::revise(Plan& plan, NamespaceState state) const {
  const auto& known = plan.state();
  if (state.pointers != known.pointers || (state.ns != known.ns && *state.ns != *known.ns))
    plan = Plan(pod_, std::move(state), stored_);
}

bool Planner::lacks_a_pointer(const Plan& plan) const {
  return plan.any(Treatment::denied) || (pod_.asks_for_pointer() && !plan.binding().named);
}

Result<Plan> Planner::recent() {
  return read(Freshness::recent).map([&](NamespaceState state) { return Plan(pod_, std::move(state), stored_); });
}

Result<Plan> Planner::fresh(Freshness others) {
  auto known = read(Freshness::last_known);
  if (!known) return failure(known);
  Plan plan(pod_, std::move(*known), stored_);
  const bool few_pointers = plan.state().pointers->all().size() <= most_pointers_to_list;
  const bool denied = plan.any(Treatment::denied);
  const bool lists = denied || (others == Freshness::cached && few_pointers && depends_on_other_pointers(plan));
  // A fresh list needs no read by name after it. Only a denial is worth a slow one.
  const bool lists_afresh = lists && (state_.lists_quickly() || (denied && is_enforced(plan)));
  const auto confirmed = lists_afresh ? false : confirm_bound_pointers(plan, lists);
  if (!confirmed) return failure(confirmed);
  if (!*confirmed) {
    if (const auto listed = list_pointers(plan, Freshness::fresh); !listed) return failure(listed);
  }
  return plan;
}

// Reads each pointer that binds it by name, once the cache or the snapshot has said which they are. False if that was
// not enough.
Result<bool> Planner::confirm_bound_pointers(Plan& plan, bool lists_cache) {
  const bool knows_others = depends_on_other_pointers(plan);
  if (lists_cache) {
    if (const auto listed = list_pointers(plan, Freshness::cached); !listed) return failure(listed);
  } else if (knows_others) {
    auto recent = read(Freshness::recent);
    if (!recent) return failure(recent);
    revise(plan, std::move(*recent));
  }
  auto names = names_of(plan.binding());
  if (const auto label = pod_.labels[pointer_label].string(); text::is_dns_subdomain(label)) names.emplace(label);
  if (names.size() > most_pointers_to_list) return false;

  auto state = plan.state();
  for (const auto& name : names) {
    auto pointer = state_.pointer(scope_, name, Freshness::fresh);
    if (!pointer) return failure(pointer);
    if (*pointer != state.pointers->find(name))
      state.pointers = std::make_shared<const pointer::PointerSet>(state.pointers->with(name, std::move(*pointer)));
  }
  // A write that the snapshot missed may have left a Secret that only the Namespace's record protects.
  const bool vouches_for_others = knows_others && state.pointers == plan.state().pointers;
  revise(plan, std::move(state));
  return std::ranges::includes(names, names_of(plan.binding())) && !(is_enforced(plan) && lacks_a_pointer(plan)) &&
         (vouches_for_others || !depends_on_other_pointers(plan));
}

Result<void> Planner::list_pointers(Plan& plan, Freshness freshness) {
  const auto& named = plan.binding().named;
  const bool needs_qinglong = pod_.asks_for_pointer() && (!named || named->format == pointer::Format::qinglong);
  const auto pointers = needs_qinglong ? state_.pointers(scope_, freshness) : state_.native_pointers(scope_, freshness);
  if (!pointers) return failure(pointers);
  // Where the snapshot has missed a pointer's write, it has missed what the Namespace recorded of it too.
  const auto known = state_.pointers(scope_, Freshness::last_known);
  const bool is_behind = !known || (*pointers)->all() != (*known)->all();
  const auto ns = namespace_of(is_behind || lacks_a_pointer(plan) ? Freshness::fresh : Freshness::recent);
  if (!ns) return failure(ns);
  revise(plan, {*ns, *pointers});
  return {};
}

}  // namespace pinhole::projection
