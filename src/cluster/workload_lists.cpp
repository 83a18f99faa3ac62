#include "pinhole/cluster/workload_lists.h"

#include "pinhole/cluster/reads.h"
#include "pinhole/cluster/shared_read.h"

namespace pinhole::cluster {
namespace {

// This many calls within the lifetime of a list make a burst.
constexpr std::size_t calls_in_a_burst = 20;
constexpr auto list_lifetime = std::chrono::seconds(3);
constexpr std::size_t most_bytes_kept = std::size_t{4} * 1024 * 1024;
// A review is waiting, and the API server gives it ten seconds.
constexpr auto longest_listing = std::chrono::seconds(2);

}  // namespace

Result<void> WorkloadLists::visit(const workload::Kinds& kinds, policy::Scope scope,
                                  const policy::State::Visit& visit) {
  const auto key = read_key(scope);
  std::unique_lock lock(mutex_);
  const auto now = Clock::now();
  latest_calls_.push_back(now);
  if (latest_calls_.size() > calls_in_a_burst) latest_calls_.pop_front();
  const bool in_burst = latest_calls_.size() == calls_in_a_burst && now - latest_calls_.front() < list_lifetime;
  std::erase_if(lists_, [&](const auto& entry) { return !in_burst || now - entry.second->began > list_lifetime; });
  const auto earlier = lists_.contains(key) ? lists_.at(key) : nullptr;
  lock.unlock();

  if (earlier) {
    return json::checked([&]() -> Result<void> {
      for (const auto& [kind, text] : earlier->objects) {
        const auto object = json::Document::parse(text);
        if (!object) return failure(object);
        visit(kinds.all()[kind], object->view());
      }
      return {};
    });
  }

  List kept{now};
  if (auto listed = list(kinds, scope, visit, in_burst ? &kept : nullptr); !listed || !in_burst) return listed;
  lock.lock();
  auto bytes = kept.bytes;
  for (const auto& [other, each] : lists_) bytes += each->bytes;
  if (bytes <= most_bytes_kept) lists_[key] = std::make_shared<const List>(std::move(kept));
  return {};
}

// In a burst, one question about a custom kind spares a list in each namespace.
bool WorkloadLists::was_just_absent(const workload::Kind& kind) {
  if (!is_custom(kind)) return false;
  const auto key = text::cat(kind.api_version, '/', kind.plural);
  std::unique_lock lock(mutex_);
  if (const auto known = discovered_.find(key);
      known != discovered_.end() && Clock::now() - known->second.asked < list_lifetime)
    return known->second.absent;
  lock.unlock();
  const Discovery answer{Clock::now(), is_absent(*client_, kind)};
  lock.lock();
  discovered_[key] = answer;
  return answer.absent;
}

Result<void> WorkloadLists::list(const workload::Kinds& kinds, policy::Scope scope, const policy::State::Visit& visit,
                                 List* kept) {
  const auto deadline = Clock::now() + longest_listing;
  std::stop_source overdue;
  const bool cached = pace_.is_slow();
  Clock::duration slowest{};
  for (std::size_t index = 0; index < kinds.all().size(); ++index) {
    const auto& kind = kinds.all()[index];
    if (!kind.makes_pods() || (kept != nullptr && scope.cluster.empty() && was_just_absent(kind))) continue;
    const auto began = Clock::now();
    const auto listed = list_workloads(
        *client_, kind, scope, {.cached = cached, .timeout = longest_listing, .stop = overdue.get_token()},
        [&](json::View object) {
          if (Clock::now() > deadline) overdue.request_stop();
          if (!makes_pods(kinds, kind, object)) return;
          visit(kind, object);
          if (kept == nullptr || kept->bytes > most_bytes_kept) return;
          const json::Object metadata{{"name", object["metadata"]["name"]}, {"uid", object["metadata"]["uid"]}};
          kept->bytes +=
              kept->objects.emplace_back(index, json::Object{{"metadata", metadata}, {"spec", object["spec"]}}.str())
                  .second.size();
        });
    if (!listed) return failure(listed);
    if (Clock::now() > deadline) return fail("listing the workloads takes too long");
    slowest = std::max(slowest, Clock::now() - began);
  }
  if (!cached) pace_.note(slowest);
  return {};
}

}  // namespace pinhole::cluster
