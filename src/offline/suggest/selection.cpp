#include "suggest/selection.h"

#include <algorithm>
#include <optional>

namespace pinhole::offline {
namespace {

using Conditions = std::vector<Condition>;
using Test = Condition::Test;

// These bound the search, and keep a selector within its limit.
constexpr std::size_t most_values = 8;
constexpr std::size_t most_conditions = 20;

// Those that name the application come first, as a chart that is installed later is least likely to share them.
constexpr std::string_view well_known_keys[] = {
    "app.kubernetes.io/name",      "app",      "k8s-app", "name", "app.kubernetes.io/instance", "release",
    "app.kubernetes.io/component", "component"};

// Lower is better. A label that says who installed a workload comes last.
std::ptrdiff_t rank_of(std::string_view key) {
  const bool names_a_tool = key == "heritage" || key == "app.kubernetes.io/managed-by";
  return std::ranges::find(well_known_keys, key) - std::begin(well_known_keys) + (names_a_tool ? 1 : 0);
}

// Of any other label, it is only a guess that it lasts.
bool is_dependable(const Consumer::Label& label) {
  return label.fixed || rank_of(label.key) < std::ssize(well_known_keys);
}

bool is_positive(const Condition& condition) {
  return condition.test != Test::absent && condition.test != Test::differs;
}

bool names_the_job(const Condition& condition) {
  return condition.test == Test::equals && condition.key == job_name_label;
}

std::optional<Condition> condition_against(const Consumer& own, const Consumer& other) {
  for (const auto& label : other.labels) {
    if (own.label(label.key) == nullptr) return {{Test::absent, label.key}};
  }
  for (const auto& label : own.labels) {
    if (other.label(label.key) == nullptr) return {{Test::exists, label.key}};
  }
  // A changing value could come to equal the other's, but two Jobs never have one name.
  const auto* job = other.label(job_name_label);
  if (job != nullptr && job->lasts && own.label(job_name_label)->value != job->value)
    return {{Test::differs, job->key, job->value}};
  return std::nullopt;
}

// The first `size` of `pool` that suffice, added to `chosen`.
template <class Suffices>
bool extend(Conditions& chosen, std::span<const Condition> pool, std::size_t size, Suffices suffices) {
  if (size == 0) return suffices(chosen);
  for (std::size_t at = 0; at + size <= pool.size(); ++at) {
    chosen.push_back(pool[at]);
    if (extend(chosen, pool.subspan(at + 1), size - 1, suffices)) return true;
    chosen.pop_back();
  }
  return false;
}

// All of `pool` suffices. Up to three conditions the search is exhaustive; beyond, none of the result can be spared.
template <class Suffices>
Conditions fewest_of(Conditions pool, Suffices suffices) {
  for (std::size_t size = 1; size <= 3; ++size) {
    if (Conditions chosen; extend(chosen, pool, size, suffices)) return chosen;
  }
  for (auto at = pool.size(); at-- > 0;) {
    auto without = pool;
    without.erase(without.begin() + static_cast<std::ptrdiff_t>(at));
    if (!without.empty() && suffices(without)) pool = std::move(without);
  }
  return pool;
}

}  // namespace

bool Condition::holds_for(const Consumer& consumer) const {
  if (test == Test::account) return consumer.account == value;
  const auto* label = consumer.label(key);
  if (test == Test::exists || test == Test::absent) return (label != nullptr) == (test == Test::exists);
  return (label != nullptr && label->value == value) == (test == Test::equals);
}

SelectorSearch::SelectorSearch(std::span<const Consumer> consumers, std::span<const std::size_t> needs_ids)
    : consumers_(consumers), needs_ids_(needs_ids) {
  for (std::size_t index = 0; index < consumers.size(); ++index) {
    holders_[{Test::account, "", consumers[index].account}].push_back(index);
    for (const auto& label : consumers[index].labels) {
      holders_[{Test::equals, label.key, label.value}].push_back(index);
      holders_[{Test::exists, label.key, ""}].push_back(index);
    }
  }
}

const SelectorSearch::Indexes& SelectorSearch::holders_of(const Condition& condition) const {
  return holders_.at({condition.test, condition.key, condition.value});
}

// The consumers that meet the rarest positive condition. Only they can match, so the work does not grow with the
// namespace.
const SelectorSearch::Indexes& SelectorSearch::candidates_for(std::span<const Condition> conditions) const {
  return holders_of(*std::ranges::min_element(conditions, {}, [&](const Condition& condition) {
    return is_positive(condition) ? holders_of(condition).size() : SIZE_MAX;
  }));
}

bool SelectorSearch::selects(std::span<const Condition> conditions, std::size_t index) const {
  return std::ranges::all_of(conditions, [&](const Condition& each) { return each.holds_for(consumers_[index]); });
}

std::vector<std::size_t> SelectorSearch::matching(std::span<const Condition> conditions) const {
  auto found = candidates_for(conditions);
  std::erase_if(found, [&](std::size_t index) { return !selects(conditions, index); });
  return found;
}

// The best first.
Conditions SelectorSearch::positive_conditions(const Consumer& consumer, bool dependable_only) const {
  Conditions conditions;
  for (const auto& label : consumer.labels) {
    if (label.lasts && label.key != job_name_label && (!dependable_only || is_dependable(label)))
      conditions.push_back({Test::equals, label.key, label.value});
  }
  // The rarest tell the most apart.
  std::ranges::stable_sort(
      conditions, {}, [&](const Condition& each) { return std::pair(holders_of(each).size(), rank_of(each.key)); });
  conditions.resize(std::min(conditions.size(), most_values));
  std::ranges::stable_sort(conditions, {}, [](const Condition& each) { return rank_of(each.key); });
  const auto* job = consumer.label(job_name_label);
  if (job != nullptr && job->lasts && !dependable_only) conditions.push_back({Test::equals, job->key, job->value});
  conditions.push_back({Test::account, "", consumer.account});
  return conditions;
}

// Adds conditions against other consumers. Returns, in order, those with other needs that it cannot rule out.
SelectorSearch::Indexes SelectorSearch::rule_out_others(std::size_t index, Conditions& conditions) const {
  // A rare key rules out many at once, whatever becomes of its value.
  for (const auto& label : consumers_[index].labels) {
    const Condition has_key{Test::exists, label.key};
    if (conditions.size() < most_conditions && holders_of(has_key).size() < candidates_for(conditions).size())
      conditions.push_back(has_key);
  }
  Indexes remaining;
  for (const auto other : candidates_for(conditions)) {
    if (needs_ids_[other] == needs_ids_[index] || !selects(conditions, other)) continue;
    const auto against = condition_against(consumers_[index], consumers_[other]);
    against&& conditions.size() < most_conditions ? conditions.push_back(*against) : remaining.push_back(other);
  }
  std::erase_if(remaining, [&](std::size_t other) { return !selects(conditions, other); });
  return remaining;
}

Conditions SelectorSearch::shortest_for(std::size_t index) const {
  auto pool = positive_conditions(consumers_[index], false);
  const auto unavoidable = rule_out_others(index, pool);
  const auto first_test = pool.front().test;
  const auto suffices = [&](const Conditions& chosen) {
    // An account alone would do only where no label can.
    return chosen.front().test == first_test && std::ranges::none_of(candidates_for(chosen), [&](std::size_t other) {
             return needs_ids_[other] != needs_ids_[index] && selects(chosen, other) &&
                    !std::ranges::binary_search(unavoidable, other);
           });
  };
  // Labels that are sure to last come first, then all labels. A Job's name is the likeliest to change.
  auto dependable = positive_conditions(consumers_[index], true);
  auto by_labels = pool;
  std::erase_if(by_labels, names_the_job);
  for (auto* preferred : {&dependable, &by_labels}) {
    const bool is_job = consumers_[index].label(job_name_label) != nullptr;
    preferred->push_back({is_job ? Test::exists : Test::absent, job_name_label});
    if (suffices(*preferred)) return fewest_of(std::move(*preferred), suffices);
  }
  return fewest_of(std::move(pool), suffices);
}

}  // namespace pinhole::offline
