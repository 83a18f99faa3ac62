#include "record_pruner.h"

#include <algorithm>
#include <ranges>

#include "pinhole/cluster/reads.h"

namespace pinhole::controller {
namespace {

using pointer::Withdrawal;

// By then every Pod that was admitted before the withdrawal has been stored.
constexpr auto shortest_record = std::chrono::minutes(2);
// A deleted file pointer's record only carries on a revocation that running Pods show, and many may be deleted at once.
constexpr auto shortest_record_of_files = std::chrono::seconds(10);
constexpr auto relist_interval = std::chrono::minutes(30);

Result<void> drop_those_needed(cluster::ObjectSource& source, const workload::Kind& kind, const std::string& ns,
                               const projection::NamespaceState& state, std::vector<Withdrawal>& withdrawals) {
  if (withdrawals.empty()) return {};
  return source.each_object(kind, ns, [&](json::View object, Time /*arrived*/) {
    // A template that cannot be read makes no Pods.
    static_cast<void>(json::checked([&]() -> Result<void> {
      if (kind.is_pod() && cluster::has_finished(object)) return {};
      const workload::PodTemplate pod(kind, object);
      std::erase_if(withdrawals, [&](const Withdrawal& each) { return projection::depends_on(pod, state, each); });
      return {};
    }));
  });
}

}  // namespace

Result<void> RecordPruner::prune(ClusterAccess& access, const workload::Kinds& kinds, const std::string& ns,
                                 const projection::NamespaceState& state, NextPass& next) {
  // An entry whose template is gone only takes up room, so a rare look is enough.
  if (const auto& entries = state.ns->untrusted.since; !entries.empty()) {
    const auto now = access.now();
    const auto oldest = std::ranges::min(entries | std::views::values);
    auto due = std::max(oldest + shortest_record + std::chrono::seconds(1), untrusted_pruned_ + relist_interval);
    if (due <= now) {
      if (auto pruned = access.prune_untrusted(ns, kinds); !pruned) return pruned;
      untrusted_pruned_ = now;
      due = now + relist_interval;
    }
    next.no_later_than(due);
  }
  return prune_withdrawals(access, kinds, ns, state, next);
}

Result<void> RecordPruner::prune_withdrawals(ClusterAccess& access, const workload::Kinds& kinds, const std::string& ns,
                                             const projection::NamespaceState& state, NextPass& next) {
  const auto now = access.now();
  std::vector<Withdrawal> done;
  for (const auto& each : state.ns->withdrawals) {
    const Duration shortest = each.files_of.empty() ? shortest_record : shortest_record_of_files;
    const auto due = std::max(each.at + shortest, std::ranges::count(checked_, each) > 0 ? next_list_ : Time{});
    due <= now ? done.push_back(each) : next.no_later_than(due);
  }
  if (auto read = drop_those_needed(access.watched_objects(), kinds.pod(), ns, state, done); !read || done.empty())
    return read;

  // Forgetting cannot be taken back, so it rests on fresh lists.
  auto candidates = done;
  const auto listed = access.listed_state(ns);
  if (!listed) return failure(listed);
  for (const auto& kind : kinds.all()) {
    if (auto read = drop_those_needed(access.listed_objects(), kind, ns, *listed, done); !read) return read;
  }
  if (!done.empty()) {
    if (auto forgotten = access.forget_withdrawals(ns, done); !forgotten) return forgotten;
  }
  // Remember the removed ones as checked too, or a lagging watch that still shows them would cause another list.
  std::erase_if(checked_, [&](const Withdrawal& each) {
    return std::ranges::count(state.ns->withdrawals, each) == 0 || std::ranges::count(candidates, each) > 0;
  });
  std::ranges::move(candidates, std::back_inserter(checked_));
  next_list_ = now + relist_interval;
  next.no_later_than(next_list_);
  return {};
}

}  // namespace pinhole::controller
