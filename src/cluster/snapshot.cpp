#include "pinhole/cluster/snapshot.h"

#include <algorithm>
#include <mutex>

#include "namespace_table.h"
#include "pinhole/cluster/reads.h"
#include "pinhole/kube/watch.h"
#include "pinhole/pointer/read.h"
#include "pinhole/telemetry/clock.h"

namespace pinhole::cluster {
namespace {

using Clock = std::chrono::steady_clock;
using pointer::Format;

// Proofs cost requests, so they end soon after the reviews do.
constexpr kube::WatchSettings proof_on_demand{.proof_period = std::chrono::seconds(30)};

const policy::NamespaceRef& plain_namespace() {
  static const auto plain = std::make_shared<const policy::Namespace>();
  return plain;
}

const pointer::PointerSetRef& no_pointers() {
  static const auto none = std::make_shared<const pointer::PointerSet>();
  return none;
}

pointer::PointerSetRef share(pointer::PointerSet set) {
  return set.all().empty() ? no_pointers() : std::make_shared<const pointer::PointerSet>(std::move(set));
}

struct Entry {
  // Each watch keeps its own part, since two watches have no common order.
  pointer::PointerSetRef& of(Format format) { return format == Format::native ? native : qinglong; }

  void merge() {
    pointers = native == no_pointers() ? qinglong : native;
    if (native == no_pointers() || qinglong == no_pointers()) return;
    auto all = qinglong->all();
    std::ranges::copy_if(native->all(), std::back_inserter(all),
                         [&](const auto& pointer) { return !qinglong->find(pointer->name); });
    pointers = share(pointer::PointerSet(std::move(all)));
  }

  policy::NamespaceRef ns = plain_namespace();
  pointer::PointerSetRef native = no_pointers();
  pointer::PointerSetRef qinglong = no_pointers();
  pointer::PointerSetRef pointers = no_pointers();
  Time pointers_changed;
  std::map<std::string, Clock::time_point, std::less<>> awaited;  // Until when, by pointer.
};

std::string metadata_of(json::View object, std::string_view key) {
  return std::string(object["metadata"][key].string());
}

}  // namespace

struct Snapshot::Feed {
  explicit Feed(const std::shared_ptr<kube::Client>& client)
      : namespace_watch(client, kube::path(cluster::namespaces), {.metadata_only = true}, namespace_handlers(),
                        proof_on_demand),
        native_watch(client, kube::path(config_maps), {.label_selector = selector_for(Format::native)},
                     pointer_handlers(Format::native), proof_on_demand),
        qinglong_watch(client, kube::path(config_maps), {.label_selector = selector_for(Format::qinglong)},
                       pointer_handlers(Format::qinglong), proof_on_demand) {}

  void edit(const std::string& ns, const std::function<void(Entry&)>& change) {
    const std::lock_guard lock(writing);
    const auto found = table.find(ns);
    const Entry before = found ? *found : Entry{};
    Entry entry = before;
    change(entry);
    std::erase_if(entry.awaited, [now = Clock::now()](const auto& write) { return write.second < now; });
    const bool moved = entry.native->all() != before.native->all() || entry.qinglong->all() != before.qinglong->all();
    if (moved) {
      entry.merge();
      entry.pointers_changed = wall_time();
    }

    const bool blank = *entry.ns == *plain_namespace() && entry.pointers == no_pointers() && entry.awaited.empty();
    const bool changed = moved || *entry.ns != *before.ns;
    if (found || !blank) table.put(ns, blank ? nullptr : std::make_shared<const Entry>(std::move(entry)));
    if (changed && listener) listener(ns);
  }

  // Gives each namespace its part of a list, and an empty part to those that the list left out.
  template <class Part>
  void replace_all(std::map<std::string, Part>& listed, const std::function<void(Entry&, Part&)>& take) {
    for (const auto& ns : table.names()) listed[ns];
    for (auto& part : listed) edit(part.first, [&](Entry& entry) { take(entry, part.second); });
    listed.clear();
  }

  kube::Watch::Handlers namespace_handlers() {
    const auto listed = std::make_shared<std::map<std::string, policy::Namespace>>();
    const auto take = [](Entry& entry, const policy::Namespace& ns) {
      entry.ns = std::make_shared<const policy::Namespace>(ns);
    };
    const auto put = [=, this](json::View object, const policy::Namespace& ns) {
      edit(metadata_of(object, "name"), [&](Entry& entry) { take(entry, ns); });
    };
    return {.begin_list = [=] { listed->clear(); },
            .listed =
                [=](json::View object) {
                  if (auto ns = policy::read_namespace(object); ns != *plain_namespace())
                    (*listed)[metadata_of(object, "name")] = std::move(ns);
                },
            .end_list = [=, this] { replace_all<policy::Namespace>(*listed, take); },
            .changed = [=](json::View object) { put(object, policy::read_namespace(object)); },
            .removed = [=](json::View object) { put(object, {}); }};
  }

  kube::Watch::Handlers pointer_handlers(Format format) {
    using Pointers = std::vector<pointer::PointerRef>;
    const auto listed = std::make_shared<std::map<std::string, Pointers>>();
    const auto take = [=](Entry& entry, Pointers& pointers) {
      entry.of(format) = share(pointer::PointerSet(std::move(pointers)));
    };
    const auto read = [this](json::View object) {
      const auto ns = object["metadata"]["namespace"].string();
      const auto entry = table.find(ns);
      return reuse_or_read(object, ns, entry ? *entry->pointers : *no_pointers());
    };
    const auto put = [=, this](json::View object, const pointer::PointerRef& pointer) {
      const auto name = metadata_of(object, "name");
      edit(metadata_of(object, "namespace"), [&](Entry& entry) {
        entry.of(format) = share(entry.of(format)->with(name, pointer));
        entry.awaited.erase(name);
      });
    };
    return {.begin_list = [=] { listed->clear(); },
            .listed = [=](json::View object) { (*listed)[metadata_of(object, "namespace")].push_back(read(object)); },
            .end_list = [=, this] { replace_all<Pointers>(*listed, take); },
            .changed = [=](json::View object) { put(object, read(object)); },
            .removed = [=](json::View object) { put(object, nullptr); }};
  }

  NamespaceTable<Entry> table;
  std::mutex writing;
  std::function<void(const std::string&)> listener;
  // Last, so that their threads start after the rest exists and end before it goes.
  kube::Watch namespace_watch;
  kube::Watch native_watch;
  kube::Watch qinglong_watch;
};

Snapshot::Snapshot(const std::shared_ptr<kube::Client>& client) : feed_(std::make_unique<Feed>(client)) {}
Snapshot::~Snapshot() = default;

bool Snapshot::synced() const {
  return feed_->namespace_watch.synced() && feed_->native_watch.synced() && feed_->qinglong_watch.synced();
}

Clock::duration Snapshot::age() const {
  return std::max({feed_->namespace_watch.lag(), feed_->native_watch.lag(), feed_->qinglong_watch.lag()});
}

Snapshot::Known Snapshot::find(std::string_view ns) const {
  // The age comes first: it vouches only for what the table held by then.
  const bool young =
      std::max({feed_->namespace_watch.age(), feed_->native_watch.age(), feed_->qinglong_watch.age()}) < max_age;
  const auto entry = feed_->table.find(ns);
  if (!entry) return {plain_namespace(), no_pointers(), young};
  const bool awaiting =
      std::ranges::any_of(entry->awaited, [](const auto& write) { return write.second > Clock::now(); });
  return {entry->ns, entry->pointers, young && !awaiting, entry->pointers_changed, awaiting};
}

Snapshot::Known Snapshot::last_known(std::string_view ns) const {
  const auto entry = feed_->table.find(ns);
  if (!entry) return {plain_namespace(), no_pointers()};
  return {entry->ns, entry->pointers, false, entry->pointers_changed};
}

std::vector<std::string> Snapshot::namespaces() const { return feed_->table.names(); }

void Snapshot::expect_write(std::string_view ns, std::string_view name) {
  // A write that failed never arrives. By then a watch that missed a real one is too old anyway.
  feed_->edit(std::string(ns), [&](Entry& entry) { entry.awaited[std::string(name)] = Clock::now() + max_age; });
}

void Snapshot::on_change(std::function<void(const std::string&)> listener) {
  const std::lock_guard lock(feed_->writing);
  feed_->listener = std::move(listener);
}

}  // namespace pinhole::cluster
