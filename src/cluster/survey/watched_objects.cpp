#include "pinhole/cluster/watched_objects.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "pinhole/cluster/reads.h"
#include "pinhole/kube/watch.h"
#include "pinhole/telemetry/clock.h"
#include "reduced_object.h"

namespace pinhole::cluster {
namespace {

struct KeptObject {
  std::string own;
  std::shared_ptr<const std::string> common;
  Time arrived;
};

// One kind's objects in one namespace.
class NamespacedObjects {
 public:
  /// Whether anything changed. Absent removes it.
  bool put(std::string_view name, const std::optional<ReducedObject>& reduced, Time arrived) {
    const auto found = by_name_.find(name);
    const bool known = found != by_name_.end();
    if (!reduced) {
      if (known) by_name_.erase(found);
      return known;
    }
    if (known && found->second->own == reduced->own && *found->second->common == reduced->common) return false;
    by_name_[std::string(name)] = std::make_shared<const KeptObject>(
        KeptObject{reduced->own, shared(reduced->common), known ? found->second->arrived : arrived});
    return true;
  }

  std::vector<std::shared_ptr<const KeptObject>> all() const {
    std::vector<std::shared_ptr<const KeptObject>> objects;
    objects.reserve(by_name_.size());
    for (const auto& [name, object] : by_name_) objects.push_back(object);
    return objects;
  }

  bool listed = false;
  /// While it is being listed: what the watch has brought meanwhile, which the list must not overwrite.
  std::optional<std::set<std::string, std::less<>>> overtaken;

 private:
  std::shared_ptr<const std::string> shared(const std::string& text) {
    if (by_hash_.size() > 2 * by_name_.size())
      std::erase_if(by_hash_, [](const auto& entry) { return entry.second.expired(); });
    auto& slot = by_hash_[std::hash<std::string>()(text)];
    auto common = slot.lock();
    if (!common || *common != text) slot = common = std::make_shared<const std::string>(text);
    return common;
  }

  std::map<std::string, std::shared_ptr<const KeptObject>, std::less<>> by_name_;
  std::map<std::size_t, std::weak_ptr<const std::string>> by_hash_;
};

}  // namespace

// One kind, or the Events of one reason, across the cluster.
class WatchedObjects::Collection {
 public:
  struct Shared {
    std::shared_ptr<kube::Client> client;
    workload::Kinds kinds;
    Listener listener;
    std::stop_token stop;
  };

  Collection(const Shared& shared, const workload::Kind* kind, std::string_view reason)
      : shared_(shared),
        kind_(kind),
        reason_(reason),
        watch_(shared.client, path({}), options(), handlers(), settings()) {}

  Result<void> each(std::string_view ns, const Visit& visit) {
    const auto objects = objects_of(ns);
    if (!objects) return kind_ != nullptr && is_custom(*kind_) ? Result<void>() : failure(objects);
    for (const auto& object : *objects) {
      std::string text;
      text.reserve(object->own.size() + object->common->size() + json::Document::padding);
      const auto parsed = json::Document::parse(std::move(text.append(object->own).append(*object->common)));
      if (!parsed) return failure(parsed);
      visit(parsed->view(), object->arrived);
    }
    return {};
  }

  void forget(std::string_view ns) {
    const std::lock_guard lock(mutex_);
    if (const auto found = namespaces_.find(ns); found != namespaces_.end()) namespaces_.erase(found);
  }

 private:
  std::string path(std::string_view ns) const {
    return kind_ != nullptr ? path_of(*kind_, {.ns = ns}) : kube::path(events, {.ns = ns});
  }

  kube::Options options() const {
    return {.field_selector = kind_ != nullptr ? "" : text::cat("reason=", reason_),
            .unread = is_managed_fields,
            .page_size = 50,
            .timeout = background_timeout,
            .stop = shared_.stop};
  }

  kube::WatchSettings settings() const {
    kube::WatchSettings chosen{.lists_one_object = true, .may_be_absent = true};
    // Events get no bookmarks, so a quiet watch of them loses its place whenever it ends.
    if (kind_ == nullptr) chosen.idle_request = std::chrono::minutes(30);
    return chosen;
  }

  kube::Watch::Handlers handlers() {
    return {.begin_list = [this] { begin_again(); },
            .listed = [this](json::View /*object*/) { listed_any_ = true; },
            .end_list = [this] { drop_all(); },
            .changed = [this](json::View object) { apply(object, true); },
            .removed = [this](json::View object) { apply(object, false); }};
  }

  void begin_again() {
    const std::lock_guard lock(mutex_);
    listed_any_ = false;
    ++lists_begun_;
    changed_.notify_all();
  }

  // The watch goes on from a new place, and what happened before that is unknown.
  void drop_all() {
    std::unique_lock lock(mutex_);
    watching_ = true;
    is_empty_ = !listed_any_;
    const auto dropped = std::exchange(namespaces_, {});
    changed_.notify_all();
    lock.unlock();
    for (const auto& [ns, objects] : dropped) shared_.listener(ns, kind_);
  }

  std::optional<ReducedObject> reduce(json::View object) const {
    return kind_ != nullptr ? reduce_object(shared_.kinds, *kind_, object) : reduce_event(object);
  }

  void apply(json::View object, bool exists) {
    const auto name = object["metadata"]["name"].string();
    std::unique_lock lock(mutex_);
    is_empty_ = false;
    const auto found = namespaces_.find(object["metadata"]["namespace"].string());
    if (found == namespaces_.end()) return;
    auto& objects = *found->second;
    if (objects.overtaken) objects.overtaken->emplace(name);
    if (!objects.put(name, exists ? reduce(object) : std::nullopt, wall_time())) return;
    const auto ns = found->first;
    lock.unlock();
    shared_.listener(ns, kind_);
  }

  Result<std::vector<std::shared_ptr<const KeptObject>>> objects_of(std::string_view ns) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, shared_.stop, background_timeout, [&] { return watching_ || lists_begun_ > 1; });
    // Even without a watch, the entry has the listener called once there is one.
    auto& entry = namespaces_[std::string(ns)];
    if (!entry) entry = std::make_shared<NamespacedObjects>();
    const auto objects = entry;
    if (!watching_) return fail("cannot watch ", path({}));
    if (!changed_.wait(lock, shared_.stop, [&] { return !objects->overtaken; })) return fail("stopped");
    objects->listed = objects->listed || is_empty_;
    if (objects->listed) return objects->all();

    objects->overtaken.emplace();
    lock.unlock();
    const auto listed = shared_.client->list(path(ns), options(), [&](json::View object) {
      const auto name = object["metadata"]["name"].string();
      const auto reduced = reduce(object);
      const std::lock_guard each_lock(mutex_);
      if (!objects->overtaken->contains(name)) objects->put(name, reduced, {});
    });
    lock.lock();
    objects->overtaken.reset();
    objects->listed = listed.has_value();
    changed_.notify_all();
    if (!listed) return failure(listed);
    return objects->all();
  }

  const Shared& shared_;
  const workload::Kind* kind_;
  std::string reason_;
  bool listed_any_ = false;  // Only the watch's thread uses it.

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t lists_begun_ = 0;
  bool watching_ = false;
  bool is_empty_ = false;  // The whole cluster has none, so no namespace needs a list.
  std::map<std::string, std::shared_ptr<NamespacedObjects>, std::less<>> namespaces_;
  kube::Watch watch_;  // Last, so that its thread starts after the rest exists and ends before it goes.
};

struct WatchedObjects::Collections {
  Collection& of(const workload::Kind* kind, std::string_view reason) {
    const std::lock_guard lock(mutex);
    return all.try_emplace({kind, std::string(reason)}, shared, kind, reason).first->second;
  }

  Collection::Shared shared;
  std::mutex mutex;
  std::map<std::pair<const workload::Kind*, std::string>, Collection> all;
};

WatchedObjects::WatchedObjects(std::shared_ptr<kube::Client> client, workload::Kinds kinds, Listener listener,
                               std::stop_token stop)
    : collections_(new Collections{{std::move(client), std::move(kinds), std::move(listener), std::move(stop)}}) {}

WatchedObjects::~WatchedObjects() = default;

Result<void> WatchedObjects::each_object(const workload::Kind& kind, std::string_view ns, const Visit& visit) {
  return collections_->of(&kind, "").each(ns, visit);
}

Result<void> WatchedObjects::each_event(std::string_view reason, std::string_view ns, const Visit& visit) {
  return collections_->of(nullptr, reason).each(ns, visit);
}

void WatchedObjects::forget(std::string_view ns) {
  const std::lock_guard lock(collections_->mutex);
  for (auto& [key, collection] : collections_->all) collection.forget(ns);
}

}  // namespace pinhole::cluster
