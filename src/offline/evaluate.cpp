#include "pinhole/offline/evaluate.h"

#include <algorithm>
#include <filesystem>

#include "admission_chain.h"
#include "coverage.h"
#include "loaded_input.h"
#include "uncertain_verdicts.h"

namespace pinhole::offline {
namespace {

bool is_chart(const std::string& path) {
  std::error_code is_no_folder;
  return std::filesystem::exists(path + "/Chart.yaml", is_no_folder);
}

}  // namespace

Result<Outcome> evaluate(const Options& options) {
  LoadedInput loaded(options);
  if (const auto done = loaded.load(); !done) return failure(done);
  auto attempts = AdmissionChain(loaded.cluster, options).admit_all(loaded.writes);

  Outcome outcome{std::move(loaded.input)};
  outcome.has_workloads = std::ranges::any_of(loaded.writes, &Write::is_workload);
  auto& inputs = outcome.inputs;
  outcome.results.reserve(attempts.size());
  const UncertainVerdicts uncertain(loaded.writes, loaded.cluster);
  for (std::size_t index = 0; index < attempts.size(); ++index) {
    auto& attempt = attempts[index];
    if (!attempt) {
      inputs.errors.push_back(std::move(attempt.error()));
    } else if (auto not_judged = uncertain.in_place_of(*attempt, *loaded.writes[index])) {
      inputs.not_judged.push_back(std::move(*not_judged));
    } else {
      outcome.results.push_back(std::move(*attempt));
    }
  }
  for (const auto* write : loaded.cluster.alternatives()) {
    inputs.not_judged.push_back({write->location(), text::cat(write->request.kind, " in several versions"),
                                 std::string(write->request.name), manifest::check_what_kustomize_builds});
  }
  list_unknown_kinds(loaded.writes, inputs);
  offer_exclude(inputs.errors, options);
  // What is not judged fails no run. But whoever names a chart expects that chart to be checked.
  if (outcome.results.empty() && inputs.errors.empty() &&
      (inputs.not_judged.empty() || std::ranges::any_of(options.paths, is_chart))) {
    inputs.errors.emplace_back(manifest::Location(), text::cat("nothing was checked: no Kubernetes object",
                                                               inputs.not_judged.empty() ? "" : " that can be judged",
                                                               " is in ", text::join(options.paths, ", ")));
  }
  return outcome;
}

}  // namespace pinhole::offline
