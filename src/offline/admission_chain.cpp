#include "admission_chain.h"

#include "expected_pods.h"
#include "pinhole/manifest/parallel.h"
#include "pinhole/manifest/yaml.h"
#include "pinhole/projection/admit.h"
#include "place_findings.h"
#include "pointer_slips.h"

namespace pinhole::offline {
namespace {

std::optional<manifest::InputError> lack_of_verdict(const Write& write, const admission::Decision& decision) {
  if (decision.malformed) return write.error_at(decision.malformed->path, decision.malformed->what());
  if (decision.undecided) return write.error_at({}, "cannot decide: " + decision.undecided->message);
  return std::nullopt;
}

// Throws json::TypeError.
std::optional<manifest::InputError> fault_in_template(const Write& write, bool is_enrolled) {
  const workload::PodTemplate pod(*write.workload, write.request.object);
  manifest::require_string_maps(pod.node["metadata"]);
  // Such a name matches no protected Secret, though what it renders may. Where none is protected, that cannot matter.
  for (const auto& reference : pod.references) {
    if (manifest::is_placeholder(reference.secret) && (is_enrolled || !manifest::has_variable(reference.secret)))
      return write.error_at(pod.field(reference), std::string(manifest::unrendered_template));
  }
  return std::nullopt;
}

std::optional<manifest::InputError> variable_in_pointer(const Write& write) {
  const auto data = manifest::member_of(write.request.object, "data");
  if (!write.pointer || !write.pointer->defect || !data.is_object()) return std::nullopt;
  for (const auto [key, value] : data.members()) {
    if (value.is_string() && manifest::has_variable(value.string()))
      return write.error_at({"data", key}, std::string(manifest::unrendered_template));
  }
  return std::nullopt;
}

}  // namespace

std::vector<AdmissionChain::Attempt> AdmissionChain::admit_all(const std::vector<const Write*>& writes) const {
  std::vector<Attempt> attempts(writes.size());
  // A workload's verdict depends on no other's. A NodeClaim's depends on those before it.
  manifest::for_each_index(writes.size(), writes.size() / objects_worth_a_thread, [&](std::size_t index) {
    if (writes[index]->is_workload()) attempts[index] = admit(*writes[index], after_, cluster_.after());
  });
  InstallOrder order(writes);
  EarlyState last;
  for (std::size_t index = 0; index < writes.size(); ++index) {
    const auto& write = *writes[index];
    auto& attempt = attempts[index];
    if (!write.is_workload()) {
      // A pointer is judged against what was there before it.
      attempt = admit(write, write.is_core("ConfigMap") ? before_ : after_, cluster_.after());
    } else if (attempt && attempt->pods && attempt->verdict() != Verdict::denied) {
      add_early_findings(*attempt, write, order, last);
    }
  }
  return attempts;
}

AdmissionChain::Attempt AdmissionChain::admit(const Write& write, const admission::Engine& engine,
                                              policy::State& state) const try {
  if (auto error = variable_in_pointer(write)) return tl::unexpected(std::move(*error));
  if (!write.is_workload() || !write.request.object) return mutate_and_validate(write, engine);

  const auto scope = write.request.scope;
  const auto known = state_of(state, scope);
  // If the state cannot be read, go on: the engine reports that if the verdict depends on it.
  if (auto error = fault_in_template(write, !known || known->ns->enrolled)) return tl::unexpected(std::move(*error));
  auto result = mutate_and_validate(write, engine);
  if (result && known && known->ns->enrolled && patches(known->ns->mode) &&
      !projection::is_out_of_reach(options_.config, scope.ns))
    add_pods(*result, write, *known);
  return result;
} catch (const json::TypeError& error) {
  return tl::unexpected(write.error_at(error.path, error.what()));
}

void AdmissionChain::add_pods(ObjectResult& result, const Write& write, const projection::NamespaceState& state) const {
  const PlannedPods planned(*write.workload, result.subject, state, write.request.scope, cluster_.accounts());
  if (planned.pod().exempt()) return;
  add_findings(result, check_account_pull_secrets(planned), result.subject);
  if (result.verdict() != Verdict::denied) result.pods = expected_pods(planned, options_.with_diffs);
  if (options_.strict) add_findings(result, check_strictly(planned, result.patch), result.subject);
}

// `pointers` bind the workload once the input is applied. Those that bind it now matter too, as they may be replaced.
std::vector<const Write*> AdmissionChain::present_in(const InstallOrder::Gap& gap, const Write& write,
                                                     std::vector<std::string> pointers, InstallOrder& order) const {
  const auto stored = state_of(cluster_.before(), write.request.scope);
  if (!stored) return {};
  const PlannedPods planned(*write.workload, write.request.object, *stored, write.request.scope, cluster_.accounts());
  const auto& binding = planned.plan().binding();
  if (binding.named) pointers.push_back(binding.named->name);
  for (const auto* list : {&binding.candidates, &binding.grants}) {
    for (const auto& pointer : *list) pointers.push_back(pointer->name);
  }
  std::vector<std::string_view> secrets;
  for (const auto& reference : planned.pod().references)
    secrets.insert(secrets.end(), {reference.secret, pointer::generated_from(reference.secret)});
  return order.present_in(gap, write, pointers, secrets);
}

void AdmissionChain::add_early_findings(ObjectResult& result, const Write& write, InstallOrder& order,
                                        EarlyState& last) const {
  const auto bound_by = result.pods ? std::span(result.pods->pointers) : std::span<std::string>();
  const auto found = order.gap_for(write, bound_by);
  if (!found) return;
  const auto& gap = *found;
  auto present = present_in(gap, write, {bound_by.begin(), bound_by.end()}, order);
  if (!last.state || present != last.present) {
    last.state.emplace(&cluster_.before(), cluster_.before().claims());
    for (const auto* each : present) SimulatedCluster::record_policy(*each, *last.state);
    last.present = std::move(present);
  }
  auto& state = *last.state;
  const auto early = admit(write, admission::Engine(options_.config, state), state);
  if (!early) return;

  const auto when = gap.certain ? "" : ", in the upgrade that first brings that pointer";
  policy::Findings findings;
  for (auto [finding, offset] : early->findings) {
    if (finding.severity != policy::Severity::error) continue;
    finding.message += text::cat(", as ", gap.cause, when);
    finding.fix = gap.fix;
    if (!gap.certain) finding.severity = policy::Severity::warning;
    findings.push_back(std::move(finding));
  }
  if (findings.empty() && result.pods && !result.pods->patch.empty() && (!early->pods || early->pods->patch.empty())) {
    findings.push_back({"pointer-missing",
                        policy::Severity::warning,
                        {"metadata", "annotations"},
                        text::cat("its first Pods get more keys than are granted, as ", gap.cause, when),
                        gap.fix});
  }
  add_findings(result, std::move(findings), result.subject);
  if (result.verdict() == Verdict::denied) result.pods.reset();
}

AdmissionChain::Attempt AdmissionChain::mutate_and_validate(const Write& write, const admission::Engine& engine) const {
  auto request = write.request;
  ObjectResult result{write.source, write.object, request.object, request.kind, std::string(request.scope.ns),
                      request.name};
  if (result.name.empty()) {
    const auto metadata = manifest::member_of(request.object ? request.object : request.old_object, "metadata");
    result.name = manifest::string_in(metadata, "name");
    if (result.name.empty()) result.name = manifest::string_in(metadata, "generateName");
  }

  // The engine names the workloads that a pointer would break only in a proven review. A dry run keeps it from writing.
  if (write.is_core("ConfigMap")) request.proven = request.dry_run = true;

  auto mutation = engine.mutate(request);
  if (auto error = lack_of_verdict(write, mutation)) return tl::unexpected(std::move(*error));
  // What pinhole notes on a Namespace belongs in nobody's file.
  if (!write.is_core("Namespace")) result.patch = mutation.patch;
  // The patch that is reported fits the file. The verdict is for what the merge would store.
  if (write.merged) {
    request.object = write.merged->view();
    mutation = engine.mutate(request);
    if (auto error = lack_of_verdict(write, mutation)) return tl::unexpected(std::move(*error));
  }
  add_findings(result, std::move(mutation.findings), request.object);

  std::optional<json::Document> patched;
  if (!mutation.patch.empty()) {
    auto applied = mutation.patch.laid_over(request.object);
    if (!applied) return tl::unexpected(write.error_at({}, applied.error().message));
    request.object = patched.emplace(std::move(*applied)).view();
  }
  auto validation = engine.validate(request);
  if (auto error = lack_of_verdict(write, validation)) return tl::unexpected(std::move(*error));
  add_findings(result, std::move(validation.findings), request.object);
  add_findings(result, cluster_.missing_keys(write), request.object);
  if (write.is_core("ConfigMap") && !write.pointer && !write.object->is_review())
    add_findings(result, check_meant_as_pointer(request.object), request.object);
  if (options_.with_diffs && !result.patch.empty()) {
    const auto as_written = write.merged ? result.admitted() : json::Document();
    if (!as_written) return tl::unexpected(write.error_at({}, as_written.error().message));
    result.diff = manifest::yaml_diff(result.subject, write.merged ? as_written->view() : request.object);
  }
  return result;
}

}  // namespace pinhole::offline
