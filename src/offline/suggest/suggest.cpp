#include "pinhole/offline/suggest.h"

#include <algorithm>

#include "coverage.h"
#include "loaded_input.h"
#include "pinhole/projection/admit.h"
#include "suggest/consumers.h"
#include "suggest/pointer_yaml.h"
#include "suggest/privileged_accounts.h"

namespace pinhole::offline {
namespace {

std::string why_broken(const pointer::Pointer& pointer) {
  return text::cat("pointer ", text::quoted(pointer.name), " is broken: ", pointer.defect->sentence());
}

class Suggester {
 public:
  Suggester(const Options& options, const SuggestOptions& wanted)
      : options_(options), wanted_(wanted), loaded_(options) {}

  Result<Suggestion> run() {
    if (const auto read = read_namespaces(); !read) return failure(read);
    for (auto& [name, contents] : namespaces_) {
      if (const auto added = add_pointers_for(contents); !added) return failure(added);
    }
    for (const auto& secret : wanted_.secrets) {
      if (!granted_secrets_.contains(secret)) note("no workload lacks a grant of Secret ", text::quoted(secret));
    }
    auto& input = loaded_.input;
    list_unknown_kinds(loaded_.writes, input);
    offer_exclude(input.errors, options_);
    if (loaded_.writes.empty() && !options_.cluster && input.errors.empty())
      input.errors.emplace_back(manifest::Location(), "no Kubernetes object is in " + text::join(options_.paths, ", "));
    if (!input.errors.empty()) suggestion_ = {};
    suggestion_.inputs = std::move(input);
    return std::move(suggestion_);
  }

 private:
  template <class... Parts>
  void note(const Parts&... parts) {
    suggestion_.notes.push_back(text::printable(text::cat(parts...)));
  }

  Result<void> read_namespaces() {
    if (auto done = loaded_.load(); !done) return done;
    for (const auto* write : loaded_.writes) {
      namespaces_[{write->request.scope.cluster, write->request.scope.ns}].add(*write);
      if (const auto& pointer = write->pointer; pointer && pointer->defect)
        loaded_.input.errors.push_back(write->error_at(pointer->defect->field, why_broken(*pointer)));
    }
    if (auto listed = read_cluster(); !listed) return listed;
    for (auto& [name, contents] : namespaces_) {
      if (!contents.workloads.empty()) contents.add_others_from(loaded_.existing());
    }
    return {};
  }

  Result<void> read_cluster() {
    if (!options_.cluster) return {};
    auto& live = namespaces_[{"", loaded_.default_namespace}];
    live.scope.ns = loaded_.default_namespace;
    // A mistyped name would look like a namespace that lacks nothing. Files may be for one that is yet to be made.
    if (loaded_.writes.empty() && loaded_.input.errors.empty()) {
      const auto ns = loaded_.cluster.before().namespace_of(live.scope, policy::Freshness::fresh);
      if (!ns) return fail("cannot read from the cluster: ", ns.error().message);
      if (!(*ns)->record.exists) return fail("namespace ", text::quoted(live.scope.ns), " not found");
    }
    for (auto& [name, contents] : namespaces_) {
      // Files may name other namespaces, and their pointers must suit what runs there too.
      if (&contents != &live && contents.workloads.empty()) continue;
      if (auto listed = contents.add_from(*options_.cluster, options_.config.workloads); !listed) return listed;
    }
    const auto is_helms = [](const auto& each) {
      return static_cast<bool>(each.object["metadata"]["annotations"]["meta.helm.sh/release-name"]);
    };
    if (options_.paths.empty() && std::ranges::any_of(live.workloads, is_helms))
      note(
          "Helm may have deleted hooks that need keys; to include them: helm get hooks RELEASE | pinhole suggest "
          "--cluster -");
    return {};
  }

  Result<void> add_pointers_for(NamespaceContents& contents) {
    const auto scope = contents.scope;
    if (contents.workloads.empty()) return {};
    if (projection::is_out_of_reach(options_.config, scope.ns)) {
      note("pinhole does not guard the namespace ", scope.ns, ", so its workloads need no pointer");
      return {};
    }
    const auto state = state_of(loaded_.cluster.after(), scope);
    if (!state) return fail("cannot read from the cluster: ", state.error().message);
    const NeedsReader reader{wanted_, loaded_.cluster.secret_keys(), scope};
    const auto consumers = consumers_in(contents, *state, reader, loaded_.cluster.accounts(), loaded_.input.errors);
    if (!consumers) return failure(consumers);
    suggestion_.workloads += consumers->size();

    const bool names_namespace = contents.is_named || scope.ns != "default" || !options_.ns.empty() || options_.cluster;
    for (const auto& existing : state->pointers->all()) {
      contents.config_maps.insert(existing->name);
      note_on_existing(*existing);
    }
    std::set<std::string, std::less<>> secrets;
    for (const auto& pointer : least_pointers(*consumers)) {
      const auto name = take_name(*pointer.named_after, contents.config_maps);
      suggestion_.pointers.push_back(pointer_yaml(pointer, name, names_namespace ? scope.ns : "", *consumers));
      note_on(pointer, name, *consumers);
      for (const auto& [line, reason] : pointer.lines) secrets.insert(line.secret);
    }
    granted_secrets_.insert(secrets.begin(), secrets.end());
    std::ranges::move(privileged_accounts_.notes_for(scope, *consumers, secrets),
                      std::back_inserter(suggestion_.notes));
    return {};
  }

  void note_on_existing(const pointer::Pointer& pointer) {
    if (pointer.defect) return note(why_broken(pointer));
    if (!wanted_.pin_keys || !pointer.grants) return;
    std::vector<std::string> whole;
    for (const auto& line : pointer.grants->lines) {
      if (line.key == workload::every_key && wanted_.includes(line.secret)) whole.push_back(line.secret);
    }
    if (whole.empty()) return;
    note("pointer ", pointer.name, " already grants * of ", text::listed(whole),
         ", and --pin-keys rewrites no pointer; put the keys there in place of *");
  }

  void note_on(const SuggestedPointer& pointer, std::string_view name, std::span<const Consumer> consumers) {
    // The Pods of one owner count as one workload.
    std::map<std::string, Needs> by_title;
    for (const auto index : pointer.bound)
      by_title[consumers[index].title()].insert(consumers[index].needs.begin(), consumers[index].needs.end());
    std::vector<std::string> spare;
    std::vector<std::string> unpinned;
    for (const auto& [line, reason] : pointer.lines) {
      if (!std::ranges::all_of(by_title, [&](const auto& each) { return covers(each.second, line); }))
        spare.push_back(line.str());
      if (wanted_.pin_keys && line.key == workload::every_key) unpinned.push_back(line.secret);
    }
    if (!spare.empty()) {
      note("no lasting label or account tells ", titles_of(consumers, pointer.bound), " apart, so pointer ", name,
           " gives each ", text::listed(spare), ", which not all need; give them labels of their own");
    }
    const auto& owner = *pointer.named_after;
    if (owner.account == "default" &&
        std::ranges::count(pointer.conditions, Condition::Test::equals, &Condition::test) == 0) {
      note(owner.title(), " has no lasting label or account of its own, so pointer ", name,
           " would also bind other Pods that are added later; give it a label");
    }
    if (!unpinned.empty()) {
      note("pointer ", name, " keeps * for ", text::listed(unpinned),
           ", whose keys are not in the input or are read by a volume's driver");
    }
  }

  const Options& options_;
  const SuggestOptions& wanted_;
  LoadedInput loaded_;
  PrivilegedAccounts privileged_accounts_{loaded_.writes, options_.cluster.get()};
  std::map<std::pair<std::string_view, std::string_view>, NamespaceContents> namespaces_;
  std::set<std::string> granted_secrets_;
  Suggestion suggestion_;
};

}  // namespace

Result<Suggestion> suggest(const Options& options, const SuggestOptions& wanted) {
  return Suggester(options, wanted).run();
}

}  // namespace pinhole::offline
