#include "expected_pods.h"

#include <algorithm>

#include "pinhole/manifest/yaml.h"

namespace pinhole::offline {
namespace {

// The same operations, with paths that start at the Pod.
json::Patch from_the_pod(const json::Patch& patch, const workload::Kind& kind) {
  const auto prefix = kind.template_path.pointer().size();
  json::Patch moved;
  for (const auto& [op, path, from, value] : patch.operations()) {
    op == "add"      ? moved.add(path.substr(prefix), value)
    : op == "remove" ? moved.remove(path.substr(prefix))
                     : moved.move(from.substr(prefix), path.substr(prefix));
  }
  return moved;
}

}  // namespace

std::optional<ExpectedPods> expected_pods(const PlannedPods& planned, bool with_diff) {
  const auto& plan = planned.plan();
  ExpectedPods pods{.has_grants = !plan.binding().grants.empty()};
  for (const auto& pointer : plan.binding().sound()) pods.pointers.push_back(pointer->name);
  if (pods.pointers.empty()) return std::nullopt;
  for (const auto& use : plan.gets()) {
    if (!use.protected_as.empty()) pods.keys.push_back(text::cat(use.secret, '/', use.key));
  }
  std::ranges::sort(pods.keys);
  pods.keys.erase(std::ranges::unique(pods.keys).begin(), pods.keys.end());
  if (!pods.has_grants) return pods;

  const auto& pod = planned.pod();
  pods.patch = from_the_pod(plan.pod_patch(), pod.kind);
  if (with_diff && !pods.patch.empty() && !pod.kind.is_pod()) {
    const auto narrowed = pods.patch.laid_over(pod.node);
    if (!narrowed) pod.node.reject(narrowed.error().message);
    pods.diff = manifest::yaml_diff(pod.node, narrowed->view());
  }
  return pods;
}

policy::Findings check_account_pull_secrets(const PlannedPods& planned) {
  const auto& pod = planned.pod();
  const auto field = pod.field({"spec", "serviceAccountName"});
  policy::Findings findings;
  if (const auto& error = planned.account_error()) {
    findings.push_back({"protected-secret", policy::Severity::note, field,
                        "its account's pull secrets are not checked: " + text::printable(error->message)});
  }
  // The cluster admits such a template, and denies only its Pods.
  const bool denies = pod.kind.is_pod() && planned.plan().state().ns->mode == policy::Mode::enforce;
  for (std::size_t index = 0; index < pod.references.size(); ++index) {
    const auto& reference = pod.references[index];
    if (!planned.is_from_account(reference) || planned.plan().treatments()[index] != projection::Treatment::denied)
      continue;
    findings.push_back(
        {"protected-secret", denies ? policy::Severity::error : policy::Severity::warning, field,
         text::cat("ServiceAccount ", text::quoted(pod.service_account()), " gives its Pods the protected pull secret ",
                   text::quoted(reference.secret), ", for which they are denied"),
         text::cat("grant this workload ", text::printable(planned.plan().state().protected_as(reference.secret)), '/',
                   workload::pull_key)});
  }
  return findings;
}

policy::Findings check_strictly(const PlannedPods& planned, const json::Patch& patch) {
  const auto& pod = planned.pod();
  policy::Findings findings;
  for (std::size_t index = 0; index < pod.references.size(); ++index) {
    if (planned.plan().treatments()[index] != projection::Treatment::narrowed) continue;
    const auto& reference = pod.references[index];
    findings.push_back({"not-granted", policy::Severity::error, pod.field(reference),
                        text::cat("its Pods would get less of Secret ", text::quoted(reference.secret),
                                  " than this takes, which --strict denies"),
                        "refer only to the granted keys, by name"});
  }
  // Without a file pointer the patch only adds the digest, which no author is expected to write.
  if (planned.plan().binding().projection() != nullptr && !patch.empty() && findings.empty()) {
    findings.push_back({"exact-items", policy::Severity::error, pod.field({"spec", "volumes"}),
                        "it would need a patch, which --strict denies", "write it as `pinhole render` prints it"});
  }
  return findings;
}

}  // namespace pinhole::offline
