#include "pinhole/cluster/live_pointers.h"

#include <map>

#include "pinhole/base/names.h"
#include "pinhole/cluster/reads.h"
#include "pinhole/pointer/read.h"

namespace pinhole::cluster {
namespace {

using policy::Freshness;

// Without a name, a path would lead to the whole cluster's objects.
tl::unexpected<Error> no_namespace(policy::Scope scope) {
  return fail(text::quoted(scope.ns), " is no namespace's name");
}

// A namespace that sends requests yet looks empty may have got its first pointer a moment ago, through another replica.
bool speaks_for_pointers(const Snapshot::Known& seen) {
  return seen.recent && (!seen.pointers->all().empty() || !seen.ns->protected_secrets.empty());
}

}  // namespace

Snapshot::Known LivePointers::known(policy::Scope scope) const {
  if (const auto* snapshot = snapshot_for(scope)) return snapshot->find(scope.ns);
  return {std::make_shared<const policy::Namespace>(), std::make_shared<const pointer::PointerSet>()};
}

Result<policy::NamespaceRef> LivePointers::namespace_of(policy::Scope scope, Freshness freshness) {
  if (freshness != Freshness::fresh) {
    // A namespace that sends requests yet looks unenrolled may have been enrolled a moment ago.
    auto seen = known(scope);
    if (freshness == Freshness::last_known || (seen.recent && seen.ns->enrolled)) return std::move(seen.ns);
  }
  if (!text::is_dns_label(scope.ns)) return no_namespace(scope);
  return namespace_reads_.get(read_key(scope),
                              [&] { return read_namespace(*client_, scope, {.unread = is_managed_fields}); });
}

Result<pointer::PointerSetRef> LivePointers::pointers(policy::Scope scope, Freshness freshness) {
  auto seen = known(scope);
  if (freshness == Freshness::last_known || (freshness == Freshness::recent && speaks_for_pointers(seen)))
    return std::move(seen.pointers);
  return list(scope, false, freshness);
}

Result<pointer::PointerSetRef> LivePointers::native_pointers(policy::Scope scope, Freshness freshness) {
  return list(scope, speaks_for_pointers(known(scope)), freshness);
}

Result<pointer::PointerSetRef> LivePointers::list(policy::Scope scope, bool native_only, Freshness freshness) {
  if (!text::is_dns_label(scope.ns)) return no_namespace(scope);
  const bool cached = freshness != Freshness::fresh && pace_.is_slow() && !known(scope).awaits_write;
  const auto key = read_key(scope, text::cat(native_only ? "native " : "", cached ? "cached" : ""));
  return list_reads_.get(key, [&]() -> Result<pointer::PointerSetRef> {
    const auto formats = std::span<const pointer::Format>(pointer_formats).first(native_only ? 1 : 2);
    auto seen = known(scope).pointers;
    const auto began = ListPace::Clock::now();
    const auto current = snapshot_for(scope) != nullptr ? are_current(*client_, scope, formats, *seen, cached) : false;
    if (!cached) pace_.note(ListPace::Clock::now() - began);
    if (!current) return failure(current);
    if (*current) return seen;

    // The cache may be the one that is behind, so this list is consistent.
    std::map<std::string_view, pointer::PointerRef> by_name;
    for (const auto& pointer : seen->all()) {
      if (native_only && pointer->format == pointer::Format::qinglong) by_name.emplace(pointer->name, pointer);
    }
    const auto listed = list_pointers(*client_, scope, formats, [&](json::View item) {
      auto pointer = reuse_or_read(item, scope.ns, *seen);
      by_name.erase(pointer->name);
      by_name.emplace(pointer->name, pointer);
    });
    if (!listed) return failure(listed);
    std::vector<pointer::PointerRef> all;
    all.reserve(by_name.size());
    for (auto& [name, pointer] : by_name) all.push_back(std::move(pointer));
    return all == seen->all() ? seen : std::make_shared<const pointer::PointerSet>(std::move(all));
  });
}

Result<pointer::PointerRef> LivePointers::pointer(policy::Scope scope, std::string_view name, Freshness freshness) {
  const auto seen = known(scope);
  if (freshness == Freshness::last_known || (freshness == Freshness::recent && seen.recent))
    return seen.pointers->find(name);
  if (!text::is_dns_label(scope.ns)) return no_namespace(scope);
  return pointer_reads_.get(read_key(scope, name), [&]() -> Result<pointer::PointerRef> {
    const auto found =
        client_->find(kube::path(config_maps, {scope.cluster, scope.ns, name}), {.unread = is_managed_fields});
    if (!found) return failure(found);
    if (!*found || !pointer::is_pointer((*found)->view())) return nullptr;
    return reuse_or_read((*found)->view(), scope.ns, *seen.pointers);
  });
}

}  // namespace pinhole::cluster
