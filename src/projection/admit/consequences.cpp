#include "admit/consequences.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "files/notes.h"
#include "pinhole/projection/account_pull_secrets.h"
#include "vocabulary.h"

namespace pinhole::projection {
namespace {

constexpr std::size_t most_workloads_named = 10;

// Those of `keys` that are not among `others`. Both are sorted.
std::vector<const HeldKey*> keys_beyond(const std::vector<HeldKey>& keys, const std::vector<HeldKey>& others) {
  using Name = std::pair<std::string_view, std::string_view>;
  const auto has = [&](const Name& name) {
    return std::ranges::binary_search(others, name, {}, [](const HeldKey& key) { return Name(key.secret, key.key); });
  };
  std::vector<const HeldKey*> beyond;
  for (const auto& key : keys) {
    if (!has({key.secret, key.key}) && !has({key.secret, every_key})) beyond.push_back(&key);
  }
  return beyond;
}

// The findings that a write brings to stored workloads, by rule, and the keys that it gives them and takes from them.
class Effects {
 public:
  /// `written` is null for a deletion, and `stored` for a create.
  Effects(const pointer::Pointer* written, const pointer::Pointer* stored, NamespaceState before, NamespaceState after)
      : written_(written), stored_(stored), before_(std::move(before)), after_(std::move(after)) {}

  /// Whether either version may bind the workload, or the write changes what protects one of its Secrets.
  bool concern(const PodTemplate& pod) const {
    if (pod.asks_for_pointer()) return true;
    const pointer::PodIdentity identity(pod);
    for (const auto* version : {written_, stored_}) {
      if (version != nullptr && version->grants && version->grants->binds(identity)) return true;
    }
    return std::ranges::any_of(pod.references, [&](const SecretReference& reference) {
      return before_.protected_as(reference.secret) != after_.protected_as(reference.secret);
    });
  }

  void add(const std::string& workload, const PodTemplate& pod, const AccountPullSecrets& accounts) {
    const auto before = accounts.assess(pod, before_);
    const auto after = accounts.assess(pod, after_);
    std::set<json::Path> known;
    for (const auto& finding : before.violations) known.insert(finding.field);
    for (const auto& finding : after.violations) {
      if (!known.contains(finding.field)) add_harm(workload, finding);
    }
    for (const auto& finding : before.warnings) known.insert(finding.field);
    for (const auto& finding : after.warnings) {
      // Fewer keys are reported below, unless they are what the writer means.
      if (!known.contains(finding.field) && (finding.rule == "file-mode" || finding.rule == "exact-mount"))
        add_harm(workload, finding);
    }
    auto lost = keys_beyond(before.planned_keys, after.planned_keys);
    std::erase_if(lost, [&](const HeldKey* key) { return is_meant(*key, after); });
    if (after.violations.empty()) add_keys(losses_, workload, lost);
    add_keys(gains_, workload, keys_beyond(after.planned_keys, before.planned_keys));
  }

  void report(policy::Mode mode, bool places_files, Findings& findings) const {
    const bool enforced = mode == policy::Mode::enforce;
    for (const auto& [cause, harm] : harms_) {
      const auto& [rule, severity] = cause;
      const bool stops_pods = severity == Severity::error;
      const bool refused = stops_pods && rule == "exact-mount" && places_files && enforced;
      const auto whom = text::listed(harm.workloads, most_workloads_named);
      findings.push_back({rule, refused ? Severity::error : Severity::warning,
                          refused ? json::Path{"data", "mountPath"} : json::Path{"data"},
                          !stops_pods ? text::cat("in ", whom, ", ", harm.first.message)
                                      : text::cat("the next Pods of ", whom, enforced && !refused ? " will" : " would",
                                                  " be denied: in ", text::printable(harm.workloads.front()), ", at ",
                                                  harm.first.field.str(), ", ", harm.first.message),
                          refused ? "choose another mountPath, or first " + harm.first.fix : harm.first.fix});
    }
    for (const auto& [keys, workloads] : losses_) {
      findings.push_back({"not-granted",
                          Severity::warning,
                          {"data"},
                          text::cat("the next Pods of ", text::listed(workloads, most_workloads_named),
                                    patches(mode) ? " will" : " would", " go without ", keys,
                                    patches(mode) ? ", and what can roll does so now" : ""),
                          "if they need that, grant it in a pointer that selects them"});
    }
    for (const auto& [keys, workloads] : gains_) {
      findings.push_back({"pointer-user",
                          Severity::warning,
                          {"data"},
                          text::cat("this gives ", keys, " to ", text::listed(workloads, most_workloads_named),
                                    ", and so to whoever deployed there")});
    }
  }

 private:
  struct Harm {
    Finding first;
    std::vector<std::string> workloads;
  };

  void add_harm(const std::string& workload, const Finding& finding) {
    auto& harm = harms_.try_emplace({finding.rule, finding.severity}, Harm{finding}).first->second;
    if (harm.workloads.empty() || harm.workloads.back() != workload) harm.workloads.push_back(workload);
  }

  using WorkloadsByKeys = std::map<std::string, std::vector<std::string>>;

  static void add_keys(WorkloadsByKeys& to, const std::string& workload, const std::vector<const HeldKey*>& keys) {
    std::vector<std::string> names;
    names.reserve(keys.size());
    for (const auto* key : keys) names.push_back(text::cat(key->secret, '/', key->key));
    if (!names.empty()) to[text::listed(names)].push_back(workload);
  }

  // The writer took the key out of the pointer, or narrows a whole Secret for a workload that the pointer binds.
  bool is_meant(const HeldKey& lost, const Assessment& after) const {
    if (written_ == nullptr) return false;
    const auto is_written = [&](const pointer::PointerRef& pointer) { return pointer->name == written_->name; };
    return lost.protected_as == after_.protected_as(lost.secret) ||
           (lost.key == every_key && std::ranges::any_of(after.pointers, is_written));
  }

  const pointer::Pointer* written_;
  const pointer::Pointer* stored_;
  NamespaceState before_;
  NamespaceState after_;
  std::map<std::pair<std::string_view, Severity>, Harm> harms_;
  WorkloadsByKeys gains_;
  WorkloadsByKeys losses_;
};

// Under a grant pointer, the items that a file pointer wrote would pass for the author's, who requires each of them.
bool keeps_file_pointers_items(const PodTemplate& pod, const pointer::Pointer* pointer,
                               const pointer::Pointer* stored) {
  if (pointer == nullptr || !pointer->grants || pod.labels[pointer_label].string() != pointer->name || pod.exempt())
    return false;
  return stored != nullptr ? !stored->grants && !stored->defect : !Notes(pod).digest.empty();
}

Finding change_of_kind(const pointer::Pointer& pointer, const std::vector<std::string>& workloads, policy::Mode mode) {
  return {"pointer-succession",
          mode == policy::Mode::enforce ? Severity::error : Severity::warning,
          {"data", "grants"},
          text::cat("as a file pointer it wrote its items into ", text::listed(workloads, most_workloads_named),
                    ", and grants could not take those back"),
          text::cat("give the grant pointer another name, `kubectl replace` each workload without those items and "
                    "the label ",
                    pointer_label, ": ", pointer.name, ", and then delete the file pointer")};
}

bool places_files_anew(const pointer::Pointer* pointer, const pointer::Pointer* stored) {
  if (pointer == nullptr || pointer->projection.items.empty()) return false;
  return stored == nullptr || stored->projection.items.empty() ||
         stored->projection.mount_path != pointer->projection.mount_path;
}

// A file pointer that only loses keys harms nobody, and a revocation should not wait for a list of workloads.
bool may_affect_workloads(const pointer::Pointer* pointer, const pointer::Pointer* stored) {
  if (pointer == nullptr || stored == nullptr) return true;
  if (pointer->grants || stored->grants) return pointer->grants != stored->grants;
  const auto& after = pointer->projection;
  const auto& before = stored->projection;
  return after.mode != before.mode || after.mount_path != before.mount_path || after.secret != before.secret ||
         !std::ranges::includes(stored->keys(), pointer->keys());
}

bool is_pull_key(std::string_view key) { return key == pull_key || key == legacy_pull_key; }

// It takes a line that allows pulls from some Pods, or protects a pull secret for the first time.
bool may_stop_pulls(const pointer::Pointer* pointer, const pointer::Pointer* stored, const NamespaceState& known) {
  const pointer::Grants none;
  const auto& after = pointer != nullptr && pointer->grants ? *pointer->grants : none;
  const auto& before = stored != nullptr && stored->grants ? *stored->grants : none;
  const bool binds_the_same = after.selector == before.selector && after.service_account == before.service_account;
  const auto is_withdrawn = [&](const pointer::Grant& line) {
    return (is_pull_key(line.key) || line.key == every_key) && !(binds_the_same && after.covers(line.secret, line.key));
  };
  const auto protects = [&](const pointer::Grant& line) {
    return is_pull_key(line.key) && known.protected_as(line.secret).empty();
  };
  return std::ranges::any_of(before.lines, is_withdrawn) || std::ranges::any_of(after.lines, protects);
}

// Only of the Secrets that either version names.
AccountPullSecrets pull_secrets_named_by(const pointer::Pointer* pointer, const pointer::Pointer* stored,
                                         policy::Scope scope, policy::State& state) {
  const auto is_named = [&](std::string_view secret) {
    return std::ranges::any_of(std::array{pointer, stored}, [&](const auto* version) {
      return version != nullptr && (version->names(secret) || version->names(pointer::generated_from(secret)));
    });
  };
  AccountPullSecrets accounts;
  state.each_service_account(scope, [&](json::View account) { accounts.add(account, is_named); });
  return accounts;
}

}  // namespace

Result<void> check_consequences(const Kinds& kinds, const pointer::Pointer* pointer, const pointer::Pointer* stored,
                                const policy::Request& request, policy::State& state, Findings& findings) {
  const auto ns = state.namespace_of(request.scope, policy::Freshness::last_known);
  const auto known = state.pointers(request.scope, policy::Freshness::last_known);
  if (!ns || !known || (*ns)->mode == policy::Mode::off || !may_affect_workloads(pointer, stored)) return {};

  const auto& name = (pointer != nullptr ? pointer : stored)->name;
  const auto with = [&](const pointer::Pointer* version, policy::NamespaceRef settings) {
    // Indexing the pointers anew is dear, and one of the two versions is usually the known one.
    const auto present = (*known)->find(name);
    if (present && version != nullptr ? present->grants && present->says_the_same(*version)
                                      : !present && version == nullptr)
      return NamespaceState{std::move(settings), *known};
    auto shared = version != nullptr ? std::make_shared<const pointer::Pointer>(*version) : nullptr;
    return NamespaceState{std::move(settings),
                          std::make_shared<const pointer::PointerSet>((*known)->with(name, std::move(shared)))};
  };
  const auto accounts = may_stop_pulls(pointer, stored, {*ns, *known})
                            ? pull_secrets_named_by(pointer, stored, request.scope, state)
                            : AccountPullSecrets();
  // Often no stored workload uses a Secret, and then neither state is needed.
  std::optional<Effects> effects;
  const auto add_effects = [&](const std::string& label, const PodTemplate& pod) {
    if (!effects) {
      auto recorded = std::make_shared<policy::Namespace>(**ns);
      if (stored != nullptr) std::ranges::copy(stored->secrets, std::back_inserter(recorded->protected_secrets));
      effects.emplace(pointer, stored, with(stored, *ns), with(pointer, std::move(recorded)));
    }
    if (effects->concern(pod) || accounts.adds_to(pod)) effects->add(label, pod, accounts);
  };

  std::vector<std::string> with_items;
  std::string unread;
  const auto listed = state.each_workload(kinds, request.scope, [&](const Kind& kind, json::View object) {
    const auto label = text::cat(kind.name, '/', object["metadata"]["name"].string());
    try {
      const PodTemplate pod(kind, object);
      if (keeps_file_pointers_items(pod, pointer, stored)) {
        with_items.push_back(label);
      } else if (pod.asks_for_pointer() || !pod.references.empty() || accounts.adds_to(pod)) {
        add_effects(label, pod);
      }
    } catch (const json::TypeError& error) {
      unread = text::cat(label, " is malformed: ", error.what());
    }
  });

  const bool places_files = places_files_anew(pointer, stored);
  const auto mode =
      places_files || !with_items.empty() ? state.namespace_of(request.scope, policy::Freshness::recent) : ns;
  if (!mode) return failure(mode);
  if (!with_items.empty()) findings.push_back(change_of_kind(*pointer, with_items, (*mode)->mode));
  if (effects) effects->report((*mode)->mode, places_files, findings);
  if (!listed) unread = listed.error().message;
  if (!unread.empty()) {
    findings.push_back({"unavailable",
                        Severity::warning,
                        {"data"},
                        "this write may affect workloads that could not be read: " + text::printable(unread)});
  }
  return {};
}

}  // namespace pinhole::projection
