#include "gone.h"

#include <algorithm>
#include <cstdio>

#include "columns.h"
#include "commands.h"
#include "connection.h"
#include "overview.h"
#include "pinhole/base/names.h"
#include "pinhole/cluster/reads.h"
#include "pinhole/projection/admit.h"
#include "waiting.h"

namespace pinhole::cli {
namespace {

/// Something that has the key, or can hand it out.
struct Holder {
  std::string kind;
  std::string name;
  std::string reason;
};

// A Job or a ReplicaSet makes Pods from its own copy of its owner's template, which may be an earlier one.
bool may_make_pods(const workload::Kinds& kinds, const workload::Kind& kind, json::View object) {
  if (cluster::makes_pods(kinds, kind, object)) return true;
  if (object["metadata"]["deletionTimestamp"]) return false;
  if (kind.role == workload::Kind::Role::copies) return object["spec"]["replicas"].integer() > 0;
  return !cluster::has_ended(object);
}

class KeySearch {
 public:
  KeySearch(const ClusterConnection& connection, pointer::Grant wanted, bool out_of_reach)
      : connection_(connection), wanted_(std::move(wanted)), out_of_reach_(out_of_reach) {}

  // The time is read first and the Pods last, so the list has every Pod that was stored by that time.
  Result<WaitProgress> poll() {
    const auto now = cluster::cluster_time(*connection_.client);
    const auto state = cluster::read_namespace_state(*connection_.client, {.ns = connection_.ns});
    if (!state) return failure(state);
    // A mistyped namespace has no Pods either.
    if (!polled_ && !state->ns->record.exists) return fail("namespace ", text::quoted(connection_.ns), " not found");
    holders_.clear();
    protected_ = !state->protected_as(wanted_.secret).empty();
    mode_ = out_of_reach_ ? policy::Mode::off : state->ns->mode;
    find_pointers(*state);
    cluster::ListedObjects source(*connection_.client);
    if (const auto noted = note_deleted_pointers(source, *state); !noted) return failure(noted);
    accounts_ = {};
    if (is_wanted_key(workload::pull_key)) {
      if (const auto read = source.read_accounts(connection_.ns, accounts_); !read) return failure(read);
    }
    for (const auto& kind : connection_.kinds.all()) {
      if (kind.is_pod()) note_last_source(*state, now);
      if (!kind.is_pod() && !kind.makes_pods()) continue;
      const auto listed = source.each_object(kind, connection_.ns, [&](json::View object, Time /*arrived*/) {
        if (kind.is_pod()) return check_pod(object, *state);
        // A custom kind's schema may let anything in, and a template that cannot be read makes no Pods.
        static_cast<void>(json::checked([&]() -> Result<void> {
          check_template(kind, object, *state);
          return {};
        }));
      });
      if (!listed) return failure(listed);
    }
    creates_may_land_ = now < last_source_ + cluster::longest_create;

    WaitProgress progress{holders_.empty() && !creates_may_land_, verdict()};
    for (const auto& [kind, name, reason] : holders_) progress.pending[text::cat(kind, '/', name)] = reason;
    return progress;
  }

  // Any create may bring the key of a Secret that is not protected, or in a namespace that is not enforced. A mistyped
  // name looks the same, and waiting mends none of these.
  bool is_gone(const WaitProgress& progress) const { return progress.done && protected_ && enforced(); }

  std::string as_table(const WaitProgress& progress) const {
    std::vector<Row> rows = {{"NAMESPACE", "OBJECT", "REASON"}};
    for (const auto& [name, reason] : progress.pending) rows.push_back({connection_.ns, text::printable(name), reason});
    return text::cat(rows.size() > 1 ? aligned(rows) : "", progress.headline, '\n');
  }

  std::string as_json(const WaitProgress& progress) const {
    json::Array holders;
    for (const auto& [kind, name, reason] : holders_)
      holders.add(json::Object{{"kind", kind}, {"name", name}, {"reason", reason}});
    return json::Object{{"namespace", connection_.ns},         {"secret", wanted_.secret}, {"key", wanted_.key},
                        {"gone", is_gone(progress)},           {"protected", protected_},  {"holders", holders},
                        {"createsMayLand", creates_may_land_}, {"enforced", enforced()}}
               .str() +
           '\n';
  }

 private:
  bool enforced() const { return mode_ == policy::Mode::enforce; }

  // A Secret that kustomize generated from it counts, even where a pointer names that one outright.
  bool is_wanted_secret(std::string_view secret) const {
    return secret == wanted_.secret || pointer::generated_from(secret) == wanted_.secret;
  }

  bool is_wanted_key(std::string_view key) const {
    const auto is_for_pulls = [](std::string_view each) {
      return each == workload::pull_key || each == workload::legacy_pull_key;
    };
    return key == wanted_.key || key == workload::every_key || wanted_.key == workload::every_key ||
           (is_for_pulls(key) && is_for_pulls(wanted_.key));
  }

  bool is_wanted(const projection::KeyUse& use) const { return is_wanted_secret(use.secret) && is_wanted_key(use.key); }

  void find_pointers(const projection::NamespaceState& state) {
    const auto secret = state.protected_as(wanted_.secret);
    for (const auto& pointer : state.pointers->all()) {
      const auto gives_it = [&](const pointer::Grant& line) {
        return (line.secret == secret || is_wanted_secret(line.secret)) && is_wanted_key(line.key);
      };
      if (!pointer->defect && std::ranges::any_of(pointer->keys(), gives_it))
        holders_.push_back({"ConfigMap", pointer->name, "is a pointer that still grants it"});
    }
  }

  // In enforce mode only a pointer hands out a protected key, and those were checked.
  void check_template(const workload::Kind& kind, json::View object, const projection::NamespaceState& state) {
    const auto owner = cluster::controller_of(object);
    const auto is_its_owner = [&](const Holder& each) {
      return each.kind == owner["kind"].string() && each.name == owner["name"].string();
    };
    if (!may_make_pods(connection_.kinds, kind, object) || std::ranges::any_of(holders_, is_its_owner)) return;
    const auto completed = accounts_.added_to(workload::PodTemplate(kind, object));
    const workload::PodTemplate pod(kind, completed ? completed->view() : object);
    const auto passes = [&](const projection::KeyUse& use) {
      return is_wanted(use) && (pod.exempt() || !patches(mode_) || use.treatment == projection::Treatment::open ||
                                (mode_ == policy::Mode::warn && use.treatment == projection::Treatment::denied));
    };
    if (std::ranges::any_of(projection::Plan(pod, state).has(), passes)) {
      holders_.push_back({kind.name, std::string(object["metadata"]["name"].string()),
                          text::cat("gives it to its new Pods", pod.exempt() ? ", and is exempt" : "")});
    }
  }

  void check_pod(json::View object, const projection::NamespaceState& state) {
    if (cluster::has_finished(object)) return;
    const workload::PodTemplate pod(connection_.kinds.pod(), object);
    const auto uses = projection::Plan(pod, state).has();
    const auto use = std::ranges::find_if(uses, [&](const projection::KeyUse& each) { return is_wanted(each); });
    if (use == uses.end()) return;
    const auto metadata = object["metadata"];
    holders_.push_back({"Pod", std::string(metadata["name"].string()),
                        text::cat("has it by ", pod.field(*use->reference).str(), pod.exempt() ? ", and is exempt" : "",
                                  metadata["deletionTimestamp"] ? ", and is terminating" : "")});
  }

  // Only its Event tells when a file pointer was deleted.
  Result<void> note_deleted_pointers(cluster::ObjectSource& source, const projection::NamespaceState& state) {
    if (polled_ || !protected_) return {};
    return source.each_event("KeysChanged", connection_.ns, [&](json::View event, Time /*arrived*/) {
      if (!state.pointers->find(event["involvedObject"]["name"].string()))
        last_source_ = std::max(last_source_, cluster::time_in(event["lastTimestamp"]).value_or(Time{}));
    });
  }

  // The last time at which a Pod could have been admitted with the key. The first poll takes it from the times of past
  // writes.
  void note_last_source(const projection::NamespaceState& state, Time now) {
    const bool has_source = !holders_.empty();
    if (has_source || had_source_) {
      last_source_ = now;
    } else if (!polled_ && protected_) {
      for (const auto& pointer : state.pointers->all())
        last_source_ = std::max(last_source_, pointer->written.value_or(Time{}));
      for (const auto& withdrawal : state.ns->withdrawals) last_source_ = std::max(last_source_, withdrawal.at);
      // Until the namespace was enforced, any Pod could be admitted with the key. pinhole itself sets the mode only at
      // a pointer's write, which is counted anyway.
      last_source_ = std::min(std::max(last_source_, state.ns->record.mode_set), now);
    }
    had_source_ = has_source;
    polled_ = true;
  }

  std::string verdict() const {
    const auto key = text::printable(wanted_.str());
    const auto pods = static_cast<std::size_t>(std::ranges::count(holders_, "Pod", &Holder::kind));
    if (pods > 0) return text::cat(key, " is not gone: ", count_of(pods, "Pod has", "Pods have"), " it.");
    if (!holders_.empty()) return key + " is not gone: no Pod has it, but a new one could.";
    if (creates_may_land_)
      return key + " is not gone yet: no Pod has it, but one that was admitted just before could still be stored.";
    if (protected_ && enforced()) return key + " is gone: no Pod has it.";
    const auto doubt =
        !protected_     ? "nothing there protects that Secret. Check its name, and --namespace."
        : out_of_reach_ ? "pinhole sees no workload there, so a new Pod could take it."
                        : text::cat("its mode is ", name_of(mode_), ", so a new Pod could take it. Enforce it first.");
    return text::cat(key, " is not known to be gone: no Pod in the namespace ", connection_.ns, " has it, but ", doubt);
  }

  const ClusterConnection& connection_;
  pointer::Grant wanted_;
  projection::AccountPullSecrets accounts_;
  bool out_of_reach_;
  std::vector<Holder> holders_;
  bool protected_ = false;
  policy::Mode mode_ = policy::Mode::off;
  bool polled_ = false;
  bool had_source_ = false;
  Time last_source_;
  bool creates_may_land_ = false;
};

}  // namespace

int show_whether_gone(const StatusOptions& options, std::string_view secret_key) {
  const auto slash = secret_key.find('/');
  const auto secret = secret_key.substr(0, slash);
  const auto key = slash == std::string_view::npos ? "" : secret_key.substr(slash + 1);
  if (!text::is_dns_subdomain(secret) || (key != workload::every_key && !pointer::is_secret_key(key)))
    return complain(
        {text::cat("--gone: ", text::quoted(secret_key), " is not SECRET/KEY; write SECRET/* for any key")});
  const auto connection = connect_to_cluster(options);
  if (!connection) return complain(connection.error());

  KeySearch search(*connection, {std::string(secret), std::string(key)},
                   projection::is_out_of_reach({.own_namespace = options.own_namespace}, connection->ns));
  const auto progress = wait_until_done(connection->timeout, [&] { return search.poll(); });
  if (!progress) return complain(progress.error());
  std::fputs((options.output == "json" ? search.as_json(*progress) : search.as_table(*progress)).c_str(), stdout);
  return search.is_gone(*progress) ? exit_ok : exit_denied;
}

}  // namespace pinhole::cli
