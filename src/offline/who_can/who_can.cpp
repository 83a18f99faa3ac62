#include "pinhole/offline/who_can.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "coverage.h"
#include "loaded_input.h"
#include "pinhole/cluster/live_rights.h"
#include "pinhole/cluster/overlap.h"
#include "pinhole/cluster/reads.h"
#include "pinhole/projection/admit.h"
#include "who_can/key_subjects.h"
#include "write.h"

namespace pinhole::offline {
namespace {

// Keeps the first of each entry, in order.
void drop_repeats(std::vector<std::string>& list) {
  std::set<std::string> seen;
  std::erase_if(list, [&](const std::string& entry) { return !seen.insert(entry).second; });
}

// Collects the answer from one namespace's objects, wherever they are read.
class KeySearch {
 public:
  KeySearch(const policy::Config& config, std::string ns, projection::NamespaceState state, ServiceAccounts& accounts,
            const std::string& secret, const std::string& key)
      : config_(config),
        accounts_(accounts),
        state_(std::move(state)),
        secret_(secret),
        key_(key),
        protected_as_(state_.protected_as(secret)),
        guarded_(!projection::is_out_of_reach(config, ns)),
        access_{.ns = std::move(ns)} {
    locations_.secrets.insert(secret);
    for (const auto& pointer : state_.pointers->all()) add_pointer(*pointer);
    const auto mode = state_.ns->mode;
    const auto why_open = !guarded_                       ? "pinhole does not guard this namespace"
                          : protected_as_.empty()         ? text::cat("nothing protects Secret ", text::quoted(secret),
                                                                      " in the namespace ", access_.ns)
                          : mode != policy::Mode::enforce ? text::cat("the namespace's mode is ", name_of(mode))
                                                          : "";
    locations_.open_to_deployers = !why_open.empty();
    if (locations_.open_to_deployers) note(why_open + ", so whoever may deploy there can take any key");
  }

  // `stored` tells an object of a cluster from one that has yet to be admitted. Throws json::TypeError.
  void add_workload(const workload::Kind& kind, json::View object, bool stored) {
    if (!kind.is_pod() && !cluster::makes_pods(config_.workloads, kind, object)) return;
    const workload::PodTemplate pod(kind, object);
    if (const auto source = cluster::template_source_of(pod)) {
      borrowers_.push_back(
          {kind.name, std::string(name_in(object)), place_of(source["kind"].string(), source["name"].string())});
    }
    const auto& pull_secrets = pull_secrets_for(pod);
    if (!pod.asks_for_pointer() && !pull_secrets.adds_to(pod) &&
        std::ranges::none_of(pod.references, [&](const auto& each) { return is_the_secret(each.secret); }))
      return;
    auto assessment = pull_secrets.assess(pod, state_);
    const bool is_patched = guarded_ && patches(state_.ns->mode) && !assessment.exempt;
    KeyAccess::Holder holder{
        .kind = kind.name, .name = std::string(name_in(object)), .account = std::string(pod.service_account())};
    if (!is_patched) {
      for (const auto& use : projection::Plan(pod, state_).has())
        add_key(use.secret, use.key, pod.field(*use.reference), holder);
      for (const auto& held : assessment.keys) {
        if (held.field == pod.field({"spec", "serviceAccountName"})) add_key(held.secret, held.key, held.field, holder);
      }
    } else {
      for (const auto& held : stored || !assessment.violations.empty() ? assessment.keys : assessment.planned_keys)
        add_key(held.secret, held.key, held.field.empty() ? pod.label_field(workload::pointer_label) : held.field,
                holder);
    }
    if (holder.keys.empty()) return;

    drop_repeats(holder.keys);
    drop_repeats(holder.fields);
    std::ranges::sort(holder.keys);
    holder.state = protected_as_.empty() || !guarded_ ? "unprotected"
                   : assessment.exempt                ? "exempt"
                   : !assessment.violations.empty()   ? "violating"
                   : stored && assessment.stale       ? "lagging"
                                                      : "current";
    if (const auto owner = cluster::controller_of(object))
      holder.owner = text::cat(owner["kind"].string(), '/', owner["name"].string());
    if (kind.is_pod()) locations_.pods.insert(holder.name);
    holders_.emplace(place_of(kind.name, name_in(object)), std::move(holder));
  }

  // A custom kind's schema may let anything in, and one such object must not hide the rest.
  void add_stored_workload(const workload::Kind& kind, json::View object) try {
    add_workload(kind, object, true);
  } catch (const json::TypeError& error) {
    note(text::cat(kind.name, '/', name_in(object), " is malformed, and makes no Pods: ", error.what()));
  }

  // For an object of another namespace, which may be the one that the user meant. Throws json::TypeError.
  bool names_the_secret(const Write& write) const {
    if (!write.is_workload()) return write.pointer && write.pointer->names(secret_);
    return std::ranges::any_of(workload::PodTemplate(*write.workload, write.request.object).references,
                               [&](const auto& each) { return each.secret == secret_; });
  }

  // A list that is refused leaves the rest of the answer standing.
  Result<void> unless_refused(const Result<void>& listed) {
    if (listed || listed.error().status != 403) return listed;
    note("this answer is incomplete: " + listed.error().message);
    access_.complete = false;
    return {};
  }

  void note(std::string_view line) { access_.notes.push_back(text::printable(line)); }

  KeyAccess finish(const rbac::Policy& roles) && {
    for (const auto& borrower : borrowers_) add_borrower(borrower);
    find_subjects(roles, config_.workloads, locations_, access_);
    for (auto& [place, holder] : holders_) access_.holders.push_back(std::move(holder));
    return std::move(access_);
  }

 private:
  // An Argo Rollout that takes its template from another workload.
  struct Borrower {
    std::string kind;
    std::string name;
    std::string source;  // Its place.
  };

  // Orders the answer: by kind and then name, with Pods last.
  static std::string place_of(std::string_view kind, std::string_view name) {
    return text::cat(kind == "Pod" ? '1' : '0', kind, ' ', name);
  }

  // Stored Pods show their pull secrets, so the answer stands without the accounts.
  const projection::AccountPullSecrets& pull_secrets_for(const workload::PodTemplate& pod) {
    const auto known = accounts_.pull_secrets({.ns = access_.ns}, pod);
    if (known) return **known;
    if (!without_accounts_) note("a workload's pull secrets from its account are left out: " + known.error().message);
    return without_accounts_.emplace();
  }

  void add_borrower(const Borrower& borrower) {
    const auto source = holders_.find(borrower.source);
    if (source == holders_.end()) return;
    auto holder = source->second;
    holder.kind = borrower.kind;
    holder.name = borrower.name;
    holder.owner.clear();
    holder.fields = {"spec.workloadRef"};
    holders_.emplace(place_of(borrower.kind, borrower.name), std::move(holder));
  }

  bool is_the_secret(std::string_view name) const { return name == secret_ || state_.protected_as(name) == secret_; }
  bool is_the_key(std::string_view name) const {
    return name != workload::none_key && (key_.empty() || name == key_ || name == workload::every_key);
  }

  void add_pointer(const pointer::Pointer& pointer) {
    if (!pointer.names(protected_as_)) return;
    locations_.naming_pointers.insert(pointer.name);
    KeyAccess::Pointer entry{pointer.name};
    for (auto& grant : pointer.keys()) {
      if (grant.secret == (pointer.grants ? protected_as_ : secret_) && is_the_key(grant.key))
        entry.keys.push_back(std::move(grant.key));
    }
    if (entry.keys.empty() || pointer.defect) return;
    locations_.granting_pointers.insert(pointer.name);
    access_.pointers.push_back(std::move(entry));
  }

  void add_key(std::string_view secret, std::string_view key, const json::Path& field, KeyAccess::Holder& holder) {
    if (!is_the_secret(secret) || !is_the_key(key)) return;
    locations_.secrets.emplace(secret);
    holder.keys.emplace_back(key);
    holder.fields.push_back(field.str());
  }

  const policy::Config& config_;
  ServiceAccounts& accounts_;
  std::optional<projection::AccountPullSecrets> without_accounts_;  // None, once they could not be listed.
  projection::NamespaceState state_;
  std::string_view secret_;
  std::string_view key_;
  std::string_view protected_as_;
  bool guarded_;
  KeyAccess access_;
  KeyLocations locations_;
  std::multimap<std::string, KeyAccess::Holder> holders_;  // By place.
  std::vector<Borrower> borrowers_;
};

// Pods far outnumber the rest, so they come in long pages, without those that have finished.
Result<void> list_live_pods(kube::Client& client, const workload::Kind& kind, policy::Scope scope, KeySearch& search) {
  const kube::Options options{.field_selector = "status.phase!=Succeeded,status.phase!=Failed",
                              .unread = [](std::string_view key) { return key == "managedFields" || key == "status"; },
                              .page_size = 1000,
                              .timeout = cluster::background_timeout};
  return client
      .list(cluster::path_of(kind, {scope.cluster, scope.ns}), options,
            [&](json::View pod) { search.add_workload(kind, pod.as_root(), true); })
      .map([](const std::string&) {});
}

Result<KeyAccess> search_cluster(const Options& options, LoadedInput& loaded, const std::string& secret,
                                 const std::string& key) {
  auto& client = *options.cluster;
  const auto& ns = loaded.default_namespace;
  const policy::Scope scope{.ns = ns};
  const kube::Options unhurried{.timeout = cluster::background_timeout};
  rbac::Policy roles;
  std::array<Result<void>, 2> roles_listed;
  auto listing_roles = cluster::in_background([&] {
    roles_listed = {cluster::list_roles(client, {}, unhurried, roles),
                    cluster::list_roles(client, scope, unhurried, roles)};
  });
  auto state = cluster::read_namespace_state(client, scope);
  if (!state) return failure(state);
  // A mistyped name would look like a namespace in which nobody has the key.
  if (!state->ns->record.exists) return fail("namespace ", text::quoted(ns), " not found");

  KeySearch search(options.config, ns, std::move(*state), loaded.cluster.accounts(), secret, key);
  for (const auto& kind : options.config.workloads.all()) {
    if (!kind.is_pod() && !kind.makes_pods()) continue;
    const auto listed = search.unless_refused(
        kind.is_pod() ? list_live_pods(client, kind, scope, search)
                      : cluster::list_workloads(client, kind, scope, unhurried,
                                                [&](json::View object) { search.add_stored_workload(kind, object); }));
    if (!listed) return failure(listed);
  }
  listing_roles.get();
  for (const auto& listed : roles_listed) {
    if (const auto usable = search.unless_refused(listed); !usable) return failure(usable);
  }
  search.note(
      "only RBAC was read: another authorizer, such as a cloud's IAM, may allow more, and so may access to a node or "
      "to etcd");
  return std::move(search).finish(roles);
}

Result<KeyAccess> search_files(const Options& options, LoadedInput& loaded, const std::string& secret,
                               const std::string& key) {
  if (const auto done = loaded.load(); !done) return failure(done);
  const policy::Scope scope{.ns = loaded.default_namespace};
  auto ns = loaded.cluster.after().namespace_of(scope, policy::Freshness::fresh);
  if (!ns) return failure(ns);
  auto pointers = loaded.cluster.after().pointers(scope, policy::Freshness::fresh);
  if (!pointers) return failure(pointers);

  KeySearch search(options.config, loaded.default_namespace, {std::move(*ns), std::move(*pointers)},
                   loaded.cluster.accounts(), secret, key);
  rbac::Policy roles;
  auto& input = loaded.input;
  std::vector<std::string> elsewhere;
  for (const auto* write : loaded.writes) try {
      const auto& request = write->request;
      if (request.group == rbac::api_group) roles.add(request.kind, request.scope.ns, request.object);
      if (request.scope.ns != scope.ns && search.names_the_secret(*write)) elsewhere.emplace_back(request.scope.ns);
      if (!write->is_workload() || request.scope.ns != scope.ns || cluster::has_finished(request.object)) continue;
      search.add_workload(*write->workload, request.object, static_cast<bool>(request.object["metadata"]["uid"]));
    } catch (const json::TypeError& error) {
      input.errors.push_back(write->error_at(error.path, error.what()));
    }
  roles.complete();
  list_unknown_kinds(loaded.writes, input);
  offer_exclude(input.errors, options);
  if (loaded.writes.empty() && input.errors.empty())
    input.errors.emplace_back(manifest::Location(), "no Kubernetes object is in " + text::join(options.paths, ", "));

  drop_repeats(elsewhere);
  if (!elsewhere.empty()) {
    search.note(text::cat("this answer is for the namespace ", scope.ns, "; these files also name such a Secret in ",
                          text::listed(elsewhere), ", which -n chooses"));
  }
  search.note("only these files were read: the cluster has more bindings, and may have more pointers and workloads");
  auto access = input.errors.empty() ? std::move(search).finish(roles) : KeyAccess{};
  access.inputs = std::move(input);
  return access;
}

}  // namespace

Result<KeyAccess> who_can(const Options& options, const std::string& secret, const std::string& key) {
  LoadedInput loaded(options);
  return options.cluster ? search_cluster(options, loaded, secret, key) : search_files(options, loaded, secret, key);
}

}  // namespace pinhole::offline
