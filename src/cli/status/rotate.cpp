#include <algorithm>
#include <cstdio>

#include "commands.h"
#include "overview.h"
#include "pinhole/base/names.h"
#include "pinhole/cluster/reads.h"
#include "pinhole/controller/rotation.h"
#include "pinhole/pointer/read.h"
#include "pinhole/telemetry/clock.h"
#include "status.h"
#include "waiting.h"

namespace pinhole::cli {
namespace {

constexpr int most_revision_attempts = 5;

/// What is rotated.
struct RotationTargets {
  std::set<std::string> pointers;
  std::string secret;  ///< The name that protects it. Empty for all of the pointers' Secrets.

  bool concern(const projection::Assessment& assessment) const {
    return std::ranges::any_of(assessment.pointers, [&](const pointer::PointerRef& pointer) {
      if (!pointers.contains(pointer->name)) return false;
      const auto reached = assessment.revisable.find(pointer->name);
      return !pointer->grants ||
             (reached != assessment.revisable.end() && (secret.empty() || reached->second.contains(secret)));
    });
  }
};

Result<RotationTargets> choose_targets(const RotateOptions& options, const NamespaceOverview& ns) {
  const auto& all = ns.state.pointers->all();
  RotationTargets targets{{options.pointers.begin(), options.pointers.end()},
                          std::string(ns.state.protected_as(options.secret))};
  if (options.secret.empty()) targets.secret.clear();
  for (const auto& pointer : all) {
    if (pointer->format == pointer::Format::native && pointer->names(targets.secret))
      targets.pointers.insert(pointer->name);
  }
  if (targets.pointers.empty()) {
    return fail("no pointer in namespace ", ns.name, " names Secret ", text::quoted(options.secret),
                ns.state.pointers->naming(targets.secret) ? " but QingLong's, which take no revision" : "");
  }
  for (const auto& name : targets.pointers) {
    const auto pointer = ns.state.pointers->find(name);
    if (pointer ? pointer->format == pointer::Format::qinglong : !ns.state.pointers->known_as(name).empty())
      return fail("pointer ", text::quoted(name), " is QingLong's, and takes no revision");
    if (!pointer) {
      std::vector<std::string_view> names;
      names.reserve(all.size());
      for (const auto& each : all) names.emplace_back(each->name);
      const auto near = text::nearest(name, names);
      return fail("namespace ", ns.name, " has no pointer ", text::quoted(name),
                  near.empty() ? "" : text::cat("; did you mean ", text::quoted(near), '?'));
    }
    if (pointer->defect) return fail(describe(*pointer), " is broken: ", pointer->defect->sentence());
  }
  if (ns.out_of_reach) return fail("pinhole sees no workload of namespace ", ns.name);
  if (!patches(ns.state.ns->mode))
    return fail("namespace ", ns.name, " is in mode ", name_of(ns.state.ns->mode), ", so nothing would roll");
  return targets;
}

// The revision may hold other rotations' lines, so it is written only over the version that was read.
Result<void> write_revision(kube::Client& client, const std::string& ns, pointer::Pointer pointer,
                            const controller::Rotation& rotation, std::string_view secret) {
  const auto path = kube::path(cluster::config_maps, {.ns = ns, .name = pointer.name});
  const kube::Options options{.timeout = cluster::background_timeout};
  for (int attempt = 1;; ++attempt) {
    const json::Object patch{
        {"metadata", json::Object{{"resourceVersion", pointer.version}}},
        {"data", json::Object{{"revision", controller::next_revision(pointer, rotation, secret)}}}};
    const auto written = client.merge_patch(path, patch, options);
    if (written) return {};
    if (written.error().status != 409 || attempt == most_revision_attempts) return failure(written);
    const auto stored = client.get(path, options);
    if (!stored) return failure(stored);
    pointer = pointer::read_pointer(stored->view(), ns);
  }
}

// Empty once the workload runs on new Pods alone.
std::string why_not_rotated(const cluster::SurveyedWorkload& workload, const NamespaceOverview& ns,
                            const std::set<std::string>& old_pods) {
  if (const auto condition = condition_of(workload, ns, wall_time()); !condition.settled())
    return "is " + condition.str();
  const auto old = std::ranges::count_if(workload.pods, [&](const auto& pod) { return old_pods.contains(pod.uid); });
  if (old > 0)
    return text::cat("has ", count_of(old, "old Pod", "old Pods"), workload.held.empty() ? "" : ": ", workload.held);
  const std::size_t ready =
      std::ranges::count_if(workload.pods, [](const auto& pod) { return pod.ready_since && !pod.deleted; });
  return ready < workload.desired_pods ? text::cat("has ", ready, " of ", workload.desired_pods, " Pods ready") : "";
}

WaitProgress rotation_progress(const NamespaceOverview& ns, const RotationTargets& targets,
                               const std::set<std::string>& old_pods) {
  WaitProgress progress;
  std::size_t concerned = 0;
  for (const auto& workload : ns.workloads) {
    if (!targets.concern(workload.assessment) &&
        std::ranges::none_of(workload.pods, [&](const auto& pod) { return targets.concern(pod.assessment); }))
      continue;
    ++concerned;
    if (auto why = why_not_rotated(workload, ns, old_pods); !why.empty())
      progress.pending[workload.subject.label()] = std::move(why);
  }
  progress.done = progress.pending.empty();
  progress.headline = text::cat(concerned - progress.pending.size(), " of ",
                                count_of(concerned, "workload has", "workloads have"), " the new values.");
  return progress;
}

// The Pods that must be replaced. Prints those that use the Secret, and that no rotation reaches.
std::set<std::string> pods_to_replace(const NamespaceOverview& ns, const RotationTargets& targets) {
  std::set<std::string> uids;
  for (const auto& workload : ns.workloads) {
    bool unreached = false;
    for (const auto& pod : workload.pods) {
      if (targets.concern(workload.assessment) || targets.concern(pod.assessment)) {
        uids.insert(pod.uid);
      } else if (!targets.secret.empty()) {
        unreached = unreached ||
                    std::ranges::count(pod.assessment.keys, targets.secret, &projection::HeldKey::protected_as) > 0;
      }
    }
    if (unreached)
      std::fputs(text::cat("pinhole: ", workload.subject.label(),
                           " uses the Secret, but no revision reaches it, so restart it yourself\n")
                     .c_str(),
                 stderr);
  }
  return uids;
}

}  // namespace

int rotate(const RotateOptions& options) {
  if (options.pointers.empty() && options.secret.empty())
    return complain({"name the pointers to rotate, or give --secret NAME"});
  const auto connection = connect_to_cluster(options);
  if (!connection) return complain(connection.error());
  auto found = find_namespaces(*connection, options.own_namespace);
  if (!found) return complain(found.error());
  auto& ns = found->front();
  const auto targets = choose_targets(options, ns);
  if (!targets) return complain(targets.error());
  // Without --wait, the right to the pointers is enough.
  if (const auto read = read_workloads(*connection, ns); !read && (options.wait || read.error().status != 403))
    return complain(read.error());
  const auto old_pods = pods_to_replace(ns, *targets);

  const controller::Rotation rotation{wall_time(), targets->pointers.size()};
  for (const auto& name : targets->pointers) {
    const auto written =
        write_revision(*connection->client, ns.name, *ns.state.pointers->find(name), rotation, targets->secret);
    if (!written) return complain({text::cat("pointer ", text::quoted(name), ": ", written.error().message)});
    std::fputs(text::cat("pointer ", text::quoted(name), " rotated\n").c_str(), stdout);
  }
  if (!options.wait) return exit_ok;
  std::fflush(stdout);

  const auto progress = wait_until_done(connection->timeout, [&] {
    return read_again(*connection, ns).map([&] { return rotation_progress(ns, *targets, old_pods); });
  });
  if (!progress) return complain(progress.error());
  for (const auto& [name, why] : progress->pending)
    std::fputs((text::printable(text::cat(name, ' ', why)) + '\n').c_str(), stdout);
  std::fputs((progress->headline + '\n').c_str(), stdout);
  return progress->done ? exit_ok : exit_denied;
}

}  // namespace pinhole::cli
