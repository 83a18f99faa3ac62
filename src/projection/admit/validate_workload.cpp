#include <algorithm>
#include <set>

#include "admit/guarded.h"
#include "admit/mode.h"
#include "admit/planner.h"
#include "admit/writer_check.h"
#include "pinhole/projection/admit.h"
#include "rules/rules.h"

namespace pinhole::projection {
namespace {

using policy::Freshness;
using policy::Mode;

class WorkloadValidator {
 public:
  WorkloadValidator(const PodTemplate& pod, const PodTemplate* stored, const policy::Request& request,
                    policy::State& state)
      : pod_(pod),
        stored_(stored),
        request_(request),
        state_(state),
        planner_(pod, nullptr, request.scope, state),
        same_guarded_fields_(stored != nullptr && same_guarded_fields(*stored, pod)) {}

  Result<Findings> run() {
    auto checked = !pod_.exempt() && needs_a_plan() ? check_plan() : Findings{};
    if (!checked) return checked;
    auto findings = std::move(*checked);
    // What is denied anyway is worth no access review.
    const auto mode = mode_for(findings);
    if (!mode) return failure(mode);
    if (*mode == Mode::enforce && policy::denies(findings)) return findings;

    auto verdict = check_writer();
    if (!verdict) return failure(verdict);
    std::ranges::move(verdict->findings, std::back_inserter(findings));
    const auto final_mode = mode_for(findings);
    if (!final_mode) return failure(final_mode);
    findings = in_mode(*final_mode, std::move(findings));
    return record_trust(verdict->trust, uid(), findings, request_, state_).map([&] { return std::move(findings); });
  }

 private:
  using Trust = WriterVerdict::Trust;

  // Empty for a kind that makes no Pods, and so needs no trust.
  std::string_view uid() const { return pod_.kind.makes_pods() ? request_.object["metadata"]["uid"].string() : ""; }

  // An entry that is added or removed must take account of one that another replica made a moment ago.
  Result<policy::NamespaceRef> namespace_for_trust() {
    return planner_.namespace_of(request_.proven && !uid().empty() ? Freshness::fresh : Freshness::recent);
  }

  Result<WriterVerdict> check_writer() {
    if (renews_revision(request_) && stored_->node == pod_.node) return trust_of_owner();
    Findings findings;
    if (stored_ == nullptr && request_.object["metadata"]["ownerReferences"]) {
      if (const auto checked = check_owner(findings); !checked) return failure(checked);
    }
    // Kubernetes' controllers only copy a template that was admitted itself.
    const bool is_copy = stored_ == nullptr && request_.user.is_workload_controller();
    if (!is_copy && pod_.exempt()) {
      if (const auto asked = check_exemption(pod_, stored_, request_, state_, findings); !asked) return failure(asked);
    }
    if (policy::denies(findings)) {
      const bool only_restarts = stored_ != nullptr && change_between(*stored_, pod_) == TemplateChange::restart;
      return WriterVerdict{std::move(findings), only_restarts ? Trust::unchanged : Trust::missing};
    }
    if (is_copy) return WriterVerdict{};

    const auto untrusted = may_earn_trust();
    if (!untrusted) return failure(untrusted);
    auto verdict = WriterCheck(pod_, stored_, request_, state_, planner_).run(std::move(plan_), *untrusted);
    if (!verdict) return verdict;
    if (verdict->trust == Trust::earned && !*untrusted) verdict->trust = Trust::unchanged;
    std::ranges::move(findings, std::back_inserter(verdict->findings));
    return verdict;
  }

  Result<WriterVerdict> trust_of_owner() {
    return namespace_for_trust().map([&](const policy::NamespaceRef& ns) {
      const bool earns = ns->untrusted.contains(uid()) && has_trusted_owner(request_.object, *ns);
      return WriterVerdict{.trust = earns ? Trust::earned : Trust::unchanged};
    });
  }

  Result<void> check_owner(Findings& findings) {
    auto ns = namespace_for_trust();
    if (ns && !(*ns)->untrusted.since.empty()) ns = planner_.namespace_of(Freshness::fresh);
    return ns.map([&](const policy::NamespaceRef& known) { check_untrusted_owner(request_.object, *known, findings); });
  }

  // Whether the write changes an untrusted template, in a review that may record the outcome.
  Result<bool> may_earn_trust() {
    if (!request_.proven || uid().empty() || stored_ == nullptr || stored_->node == pod_.node) return false;
    return namespace_for_trust().map(
        [&](const policy::NamespaceRef& ns) { return ns->untrusted.since.contains(uid()); });
  }

  bool needs_a_plan() const {
    if (pod_.references.empty() && !pod_.asks_for_pointer()) return false;
    return !same_guarded_fields_ || !same_identity(*stored_, pod_);
  }

  Result<Findings> check_plan() {
    // A new Pod is where keys are handed out, so the snapshot never speaks for one.
    if (!pod_.kind.is_pod() || stored_ != nullptr) {
      auto plan = planner_.recent();
      if (!plan) return failure(plan);
      auto findings = findings_of(plan_.emplace(std::move(*plan)));
      if (!policy::denies(findings) && (plan_->binding().named || !pod_.asks_for_pointer())) return findings;
    }
    auto plan = planner_.fresh(pod_.kind.is_pod() ? Freshness::cached : Freshness::recent);
    if (!plan) return failure(plan);
    auto findings = findings_of(plan_.emplace(std::move(*plan)));
    if (!policy::denies(findings)) return findings;

    // A denial rests on the mode as it is now, and the mode decides whether the mutator has run.
    const auto ns = planner_.namespace_of(Freshness::fresh);
    if (!ns) return failure(ns);
    return **ns == *plan_->state().ns ? findings : findings_of(Plan(pod_, {*ns, plan_->state().pointers}));
  }

  Findings findings_of(const Plan& plan) const {
    auto findings = findings_for(pod_, plan);
    // A running Pod cannot mend its volumes, and a change of labels alone need not mend a template. Such an update
    // answers only for what it brings.
    const bool answers_for_all =
        stored_ == nullptr || !(pod_.kind.is_pod() ? same_binding(*stored_, pod_) : same_guarded_fields_);
    if (answers_for_all || findings.empty()) return findings;
    std::set<std::pair<json::Path, std::string>> known;
    for (auto& finding : findings_for(*stored_, Plan(*stored_, plan.state())))
      known.emplace(std::move(finding.field), std::move(finding.message));
    std::erase_if(findings, [&](const Finding& finding) { return known.contains({finding.field, finding.message}); });
    return findings;
  }

  // Where the mutator has not run, what counts is how the Pods would fare once it had.
  static Findings findings_for(const PodTemplate& pod, const Plan& plan) {
    const bool audits = !patches(plan.state().ns->mode);
    if (pod.kind.mutated_on_create() && !audits) return plan.findings();
    auto mutation = plan.mutation();
    auto findings = plan.findings_after(mutation.patch);
    if (audits) std::ranges::move(mutation.warnings, std::back_inserter(findings));
    return findings;
  }

  // A denial rests on the mode as it is now.
  Result<Mode> mode_for(const Findings& findings) {
    if (findings.empty()) return Mode::enforce;
    const auto ns = planner_.namespace_of(policy::denies(findings) ? Freshness::fresh : Freshness::last_known);
    return ns.map([](const policy::NamespaceRef& known) { return known->mode; });
  }

  const PodTemplate& pod_;
  const PodTemplate* stored_;
  const policy::Request& request_;
  policy::State& state_;
  Planner planner_;
  std::optional<Plan> plan_;  // The last that check_plan made.
  bool same_guarded_fields_;
};

}  // namespace

Result<Findings> validate_workload(const Kind& kind, const policy::Request& request, policy::State& state) {
  // A Pod's status may carry labels and annotations too.
  const auto part = request.subresource;
  if (!request.object || !(part.empty() || part == "ephemeralcontainers" || (part == "status" && kind.is_pod())))
    return Findings{};
  const PodTemplate pod(kind, request.object);
  std::optional<PodTemplate> stored;
  if (request.old_object) stored.emplace(kind, request.old_object);
  return WorkloadValidator(pod, stored ? &*stored : nullptr, request, state).run();
}

}  // namespace pinhole::projection
