#include "pinhole/admission/engine.h"

#include "pinhole/nodeclaim/rules.h"
#include "pinhole/projection/admit.h"

namespace pinhole::admission {
namespace {

// Null if the request is for no workload that pinhole guards.
const workload::Kind* guarded_kind(const policy::Config& config, const policy::Request& request) {
  if (projection::is_out_of_reach(config, request.scope.ns) || !request.object) return nullptr;
  return config.workloads.find(request.group, request.kind);
}

Decision passed_unchecked(std::string_view consequence, const Error& cause) {
  return {.findings = {{"unavailable",
                        policy::Severity::warning,
                        {},
                        text::cat(consequence, ": ", text::printable(cause.message))}}};
}

Decision decision_of(Result<policy::Findings> findings) {
  return findings ? Decision{.findings = std::move(*findings)} : Decision{.undecided = findings.error()};
}

// Only an enforced namespace refuses what cannot be checked.
Decision decide_on_workload(Result<policy::Findings> findings, const policy::Request& request, policy::State& state) {
  if (findings) return decision_of(std::move(findings));
  const auto ns = state.namespace_of(request.scope, policy::Freshness::last_known);
  if (!ns || (*ns)->mode == policy::Mode::enforce) return decision_of(std::move(findings));
  return (*ns)->mode == policy::Mode::off ? Decision{}
                                          : passed_unchecked("pinhole could not check this", findings.error());
}

Decision decide_on_config_map(const policy::Config& config, const policy::Request& request, policy::State& state) {
  std::optional<pointer::KeyChange> change;
  auto decision = decision_of(projection::validate_pointer(config, request, state, &change));
  if (!decision.allowed() || request.dry_run || !change) return decision;
  if (request.proven) state.record_key_change(request, *change);
  decision.key_change = std::move(change);
  return decision;
}

}  // namespace

Decision Engine::mutate(const policy::Request& request) const try {
  if (request.group.empty() && request.kind == "Namespace") {
    auto [patch, findings] = projection::mutate_namespace(config_, request);
    return {.findings = std::move(findings), .patch = std::move(patch)};
  }
  const auto* kind = guarded_kind(config_, request);
  if (kind == nullptr) return {};
  auto mutation = projection::mutate_workload(*kind, request, state_);
  if (!mutation) return passed_unchecked("pinhole could not read the pointer, and changed nothing", mutation.error());
  return {.findings = std::move(mutation->warnings), .patch = std::move(mutation->patch)};
} catch (const json::TypeError& error) {
  return {.malformed = error};
}

Decision Engine::validate(const policy::Request& request) const try {
  if (request.kind == "Event" && request.object["metadata"]["labels"][policy::probe_label])
    return {.findings = {
                {"unavailable", policy::Severity::error, {}, "the API server has yet to see this namespace's label"}}};
  if (request.group.empty() && request.kind == "ConfigMap") return decide_on_config_map(config_, request, state_);
  if (request.operation == policy::Operation::remove) {
    if (const auto* kind = config_.workloads.find(request.group, request.kind); kind != nullptr && kind->is_pod()) {
      const auto bounded = projection::bound_termination(config_, *kind, request, state_);
      return bounded ? Decision{}
                     : passed_unchecked("pinhole could not limit this Pod's grace period", bounded.error());
    }
  }
  if (projection::writes_revision(request) && !projection::is_out_of_reach(config_, request.scope.ns))
    return decide_on_workload(projection::validate_revision(request, state_), request, state_);
  if (const auto* kind = guarded_kind(config_, request))
    return decide_on_workload(projection::validate_workload(*kind, request, state_), request, state_);
  return decision_of(nodeclaim::validate(config_, request, state_));
} catch (const json::TypeError& error) {
  return {.malformed = error};
}

}  // namespace pinhole::admission
