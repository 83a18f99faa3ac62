#include "evictor.h"

#include <algorithm>

#include "pinhole/telemetry/log.h"
#include "pinhole/telemetry/metrics.h"

namespace pinhole::controller {
namespace {

constexpr Duration first_eviction_retry = std::chrono::seconds(1);
constexpr Duration longest_eviction_retry = std::chrono::seconds(30);

const cluster::SurveyedPod* first_pod_with_withdrawn_key(const cluster::SurveyedWorkload& workload) {
  const auto found =
      std::ranges::find_if(workload.pods, [](const auto& pod) { return !pod.assessment.withdrawn.empty(); });
  return found != workload.pods.end() ? &*found : nullptr;
}

}  // namespace

struct Evictor::Pass {
  void warn_of_kept_key(const cluster::SurveyedWorkload& workload, std::string_view why) {
    const auto keys = describe_withdrawn(first_pod_with_withdrawn_key(workload)->assessment.withdrawn);
    warnings.push_back({workload.subject, "WithdrawnKeyMounted", text::cat("A Pod still mounts ", keys, ": ", why)});
  }

  void try_later(const std::string& workload, std::string why) {
    auto& refusal = history.refusals[workload];
    refusal.next_try =
        now + std::min(first_eviction_retry * (1 << std::min(refusal.count++, 8)), longest_eviction_retry);
    refusal.why = std::move(why);
    next.no_later_than(refusal.next_try);
  }

  const std::string& ns;
  const WatchedState& state;
  NamespaceHistory& history;
  Time now;
  NextPass next;
  std::vector<Event> warnings;
};

Evictor::~Evictor() {
  for (auto& [ns, history] : histories_) report(history, 0, 0);
}

NextPass Evictor::pass(const std::string& ns) {
  const auto state = access_.watched_state(ns);
  NamespaceHistory& history = histories_[ns];
  const bool off = state.ns->mode == policy::Mode::off;
  if (state.ns->mode != policy::Mode::enforce) {
    history.schedule.reset();
    history.seen_unenforced = true;
  }
  if (!state.guarded() || off) {
    report(history, 0, 0);
    if (state.ns->withdrawals.empty() && state.ns->untrusted.since.empty()) {
      if (!off) histories_.erase(ns);
      access_.stop_watching(ns);
      return {};
    }
  }

  Pass pass{ns, state, history, access_.now()};
  auto done = off ? Result<void>() : survey_and_evict(pass);
  if (done) done = history.pruner.prune(access_, config_.workloads, ns, state, pass.next);
  history.failures = done ? 0 : history.failures + 1;
  if (!done) {
    log::warn("cannot survey Pods", {{"namespace", ns}, {"error", done.error().message}});
    pass.next.no_later_than(access_.now() + retry_delay(history.failures));
  }
  return pass.next;
}

Result<void> Evictor::survey_and_evict(Pass& pass) {
  const auto workloads = cluster::survey(access_.watched_objects(), config_.workloads, pass.ns, pass.state);
  if (!workloads) return failure(workloads);
  NamespaceHistory& history = pass.history;
  const auto mode = pass.state.ns->mode;
  const bool evicts = mode == policy::Mode::enforce && config_.revocation_grace;
  if (evicts && !history.schedule) {
    // A new leader did not see the mode change, so it goes by the label's last write, which is in whole seconds.
    const auto recorded = pass.state.ns->record.mode_set + std::chrono::seconds(1);
    history.schedule.emplace(*config_.revocation_grace,
                             history.seen_unenforced ? pass.now : std::min(recorded, pass.now));
  }
  if (history.schedule) history.schedule->observe(*workloads, pass.state.pointers_changed, pass.now);

  std::size_t lagging_pods = 0;
  std::size_t violators = 0;
  std::set<std::string> evictable;
  auto refusals = std::exchange(history.refusals, {});
  for (const auto& workload : *workloads) {
    std::ranges::move(warnings_about(workload, mode), std::back_inserter(pass.warnings));
    lagging_pods += workload.lagging_pods();
    violators += workload.violation() != nullptr ? 1 : 0;
    if (first_pod_with_withdrawn_key(workload) == nullptr) continue;
    history.refusals.insert(refusals.extract(workload.subject.label()));
    if (!evicts && !workload.held.empty())
      pass.warn_of_kept_key(workload, text::cat(workload.held, ", and eviction is off"));
    if (evicts && may_evict_from(workload, pass)) evictable.insert(workload.subject.label());
  }
  report(history, lagging_pods, violators);
  auto evicted = evictable.empty() ? Result<void>() : confirm_and_evict(evictable, pass);
  history.warnings.record(access_, pass.ns, pass.warnings, pass.next);
  return evicted;
}

// A dry run comes first, so that a Pod which a budget protects for days costs no lists.
bool Evictor::may_evict_from(const cluster::SurveyedWorkload& workload, Pass& pass) {
  const auto due = pass.history.schedule->due(workload, pass.now, pass.next);
  if (!due.spared.empty()) pass.warn_of_kept_key(workload, due.spared);
  if (due.pods.empty()) return false;

  const auto& refusal = pass.history.refusals[workload.subject.label()];
  auto request = due.pods.front().request;
  request.dry_run = true;
  if (pass.now >= refusal.next_try && evict(workload, request, pass)) return true;
  pass.next.no_later_than(refusal.next_try);
  if (!refusal.why.empty()) pass.warn_of_kept_key(workload, refusal.why);
  return false;
}

// An eviction cannot be taken back, so it is decided again on fresh lists.
Result<void> Evictor::confirm_and_evict(const std::set<std::string>& workloads, Pass& pass) {
  static auto& evictions = metrics::counter("pinhole_evictions_total", "Pods evicted for keeping a withdrawn key.");
  const auto state = access_.listed_state(pass.ns);
  if (!state) return failure(state);
  const auto listed = cluster::survey(access_.listed_objects(), config_.workloads, pass.ns, *state);
  if (!listed) return failure(listed);
  const auto now = access_.now();
  auto schedule = *pass.history.schedule;
  schedule.observe(*listed, now, now);

  // The watch normally triggers the next pass. Schedule a retry too, in case it has stalled.
  for (const auto& label : workloads) pass.try_later(label, "");
  for (const auto& workload : *listed) {
    const auto label = workload.subject.label();
    if (state->ns->mode != policy::Mode::enforce || !workloads.contains(label)) continue;
    for (const auto& [request, message, replaces_rollout] : schedule.due(workload, now, pass.next).pods) {
      if (!evict(workload, request, pass)) break;
      evictions.add();
      pass.history.refusals.erase(label);
      pass.next.no_later_than(now + first_eviction_retry);
      if (replaces_rollout) pass.history.schedule->note_eviction(workload);
      access_.record_action(pass.ns, {workload.subject, "Evicted", message});
    }
  }
  return {};
}

bool Evictor::evict(const cluster::SurveyedWorkload& workload, const EvictionRequest& request, Pass& pass) {
  const auto evicted = access_.evict(pass.ns, request);
  if (evicted == Eviction::done) return true;
  if (evicted) {
    pass.try_later(workload.subject.label(), "a disruption budget forbids its eviction");
    return false;
  }
  const auto& [message, status] = evicted.error();
  // The Pod is gone, and the watch has yet to say so. Fresh lists show what is next.
  if (status == 404 || status == 409) return request.dry_run;
  if (pass.history.refusals[workload.subject.label()].count <= 1)
    log::warn("cannot evict", {{"namespace", pass.ns}, {"pod", request.pod}, {"error", message}});
  const bool is_transient = status == 0 || status == 429 || status > 500;
  pass.try_later(workload.subject.label(), is_transient ? "" : "the cluster refuses its eviction: " + message);
  return false;
}

void Evictor::report(NamespaceHistory& history, std::size_t lagging_pods, std::size_t violators) {
  const auto update = [](metrics::Number& total, std::size_t& share, std::size_t now) {
    total.add(static_cast<double>(now) - static_cast<double>(std::exchange(share, now)));
  };
  update(metrics::gauge("pinhole_lagging_pods", "Pods that differ from their pointer. Only the leader counts them."),
         history.lagging_pods, lagging_pods);
  update(
      metrics::gauge("pinhole_violating_workloads", "Stored workloads that break a rule. Only the leader counts them."),
      history.violators, violators);
}

}  // namespace pinhole::controller
