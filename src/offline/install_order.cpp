#include "install_order.h"

#include <algorithm>
#include <filesystem>

#include "pinhole/base/numbers.h"

namespace pinhole::offline {
namespace {

constexpr std::string_view helm_hook = "helm.sh/hook";
constexpr std::string_view helm_weight = "helm.sh/hook-weight";
constexpr std::string_view helm_deletion = "helm.sh/hook-delete-policy";
constexpr std::string_view argo_hook = "argocd.argoproj.io/hook";
constexpr std::string_view argo_wave = "argocd.argoproj.io/sync-wave";

enum class Phase { before, main, after, never };

/// When a tool writes an object. Of two with the same step, a ConfigMap comes first.
struct Step {
  Phase phase = Phase::main;
  std::int64_t weight = 0;
  std::string_view name;  ///< Only Helm's hooks are ordered by it.

  auto operator<=>(const Step&) const = default;
};

std::string_view annotation_of(const Write& write, std::string_view key) {
  return manifest::string_in(manifest::member_of(manifest::member_of(write.request.object, "metadata"), "annotations"),
                             key);
}

bool lists(const Write& write, std::string_view annotation, std::string_view word) {
  const auto words = text::lower_case(annotation_of(write, annotation));
  return std::ranges::count(text::split(words, ','), word) > 0;
}

// Both tools take what is no number for 0.
std::int64_t number_in(std::string_view digits) {
  if (digits.starts_with('+')) digits.remove_prefix(1);
  return text::parse_integer<std::int64_t>(digits).value_or(0);
}

// `action` is install or upgrade.
Step helm_step(const Write& write, std::string_view action) {
  if (annotation_of(write, helm_hook).empty()) return {};
  const auto phase = lists(write, helm_hook, text::cat("pre-", action))    ? Phase::before
                     : lists(write, helm_hook, text::cat("post-", action)) ? Phase::after
                                                                           : Phase::never;
  return {phase, number_in(annotation_of(write, helm_weight)), write.request.name};
}

// Argo CD reads Helm's annotations where an object lacks its own.
Step argo_step(const Write& write) {
  const auto wave = annotation_of(write, argo_wave);
  const auto weight = number_in(wave.empty() ? annotation_of(write, helm_weight) : wave);
  if (annotation_of(write, argo_hook).empty()) {
    return {std::min(helm_step(write, "install").phase, helm_step(write, "upgrade").phase), weight};
  }
  return {lists(write, argo_hook, "presync")    ? Phase::before
          : lists(write, argo_hook, "sync")     ? Phase::main
          : lists(write, argo_hook, "postsync") ? Phase::after
                                                : Phase::never,
          weight};
}

bool has_argo_order(const Write& write) {
  return !annotation_of(write, argo_hook).empty() || !annotation_of(write, argo_wave).empty();
}

std::string_view chart_of(const Write& write) {
  const auto name = write.source->helm_template(write.object->place.start);
  return name.substr(0, name.find('/'));
}

// A pointer from elsewhere is applied on its own, and is taken to be there.
bool are_in_one_release(const Write& one, const Write& other) {
  return chart_of(one) == chart_of(other) && (!chart_of(one).empty() || one.source == other.source);
}

bool are_in_one_application(const Write& one, const Write& other) {
  const auto folder = [](const Write& write) { return std::filesystem::path(write.source->name()).parent_path(); };
  const auto is_piped = [](const Write& write) { return write.source->name() == manifest::standard_input_name; };
  if (!chart_of(one).empty() || !chart_of(other).empty() || is_piped(one) || is_piped(other))
    return are_in_one_release(one, other);
  return one.builds.empty() || other.builds.empty() ? folder(one) == folder(other) : one.is_built_with(other);
}

bool is_deleted_before(const Write& pointer, Step written, Step needed) {
  return written.phase == Phase::before && needed.phase != Phase::before &&
         lists(pointer, helm_deletion, "hook-succeeded");
}

using Absence = std::optional<InstallOrder::Gap>;

Absence absence_under_helm(const Write& pointer, const Write& workload, std::string_view action) {
  const auto needed = helm_step(workload, action);
  const auto written = helm_step(pointer, action);
  if (needed.phase == Phase::never || has_argo_order(pointer) || !are_in_one_release(pointer, workload)) return {};
  const auto which = describe(*pointer.pointer);
  if (is_deleted_before(pointer, written, needed)) {
    return {{.cause = text::cat("Helm deletes ", which, " before it creates this"),
             .fix = "remove hook-succeeded from the pointer's helm.sh/hook-delete-policy"}};
  }
  if (written <= needed) return {};
  const auto what = needed.phase == Phase::main
                        ? "this"
                        : text::cat("this ", needed.phase == Phase::before ? "pre-" : "post-", action, " hook");
  return {{.cause = text::cat("Helm creates ", what, " before ", which),
           .fix = needed.phase == Phase::main ? text::cat("remove the pointer's annotation ", helm_hook)
                                              : text::cat("apply the pointer before the chart, or annotate it with ",
                                                          helm_hook, ": pre-install,pre-upgrade and ", helm_weight,
                                                          ": \"", std::max(needed.weight, INT64_MIN + 1) - 1, '"')}};
}

Absence absence_under_argo(const Write& pointer, const Write& workload) {
  if (!has_argo_order(pointer) && !has_argo_order(workload)) return {};
  const auto needed = argo_step(workload);
  if (needed.phase == Phase::never || argo_step(pointer) <= needed || !are_in_one_application(pointer, workload))
    return {};
  return {{.cause = text::cat("Argo CD syncs this before ", describe(*pointer.pointer)),
           .fix = text::cat("apply the pointer from an Application of its own, or ",
                            needed.phase == Phase::before ? text::cat("annotate it with ", argo_hook, ": PreSync and ")
                                                          : "make it no hook and annotate it with ",
                            argo_wave, ": \"", needed.weight, '"')}};
}

Absence absence_of(const Write& pointer, const Write& workload, std::string_view helm_action) {
  return helm_action.empty() ? absence_under_argo(pointer, workload)
                             : absence_under_helm(pointer, workload, helm_action);
}

// All that decides when a pointer is written, but for its name and its file.
std::string timing_of(const Write& pointer) {
  const auto& file = pointer.source->name();
  auto timing = text::cat(chart_of(pointer), '\n',
                          file == manifest::standard_input_name ? file : file.substr(0, file.rfind('/') + 1));
  for (const auto key : {helm_hook, helm_weight, helm_deletion, argo_hook, argo_wave})
    timing += text::cat('\n', annotation_of(pointer, key));
  for (const auto* build : pointer.builds) timing += text::cat('\n', build->root);
  return timing;
}

}  // namespace

InstallOrder::InstallOrder(std::span<const Write* const> writes) {
  for (const auto* write : writes) {
    const auto& request = write->request;
    if (write->pointer) namespaces_[request.scope.ns].pointers[request.name] = write;
    if (write->is_core("Namespace")) namespaces_[request.name].itself = write;
    if (write->is_workload() && write->merged) namespaces_[request.scope.ns].is_upgrade = true;
  }
}

std::optional<InstallOrder::Gap> InstallOrder::gap_for(const Write& workload,
                                                       std::span<const std::string> pointers) const {
  const auto found = namespaces_.find(workload.request.scope.ns);
  if (found == namespaces_.end() || workload.object->is_review()) return std::nullopt;
  const auto& ns = found->second;

  const auto gap_under = [&](std::string_view helm_action) {
    Absence gap;
    for (const auto& name : pointers) {
      const auto pointer = ns.pointers.find(name);
      if (!gap && pointer != ns.pointers.end()) gap = absence_of(*pointer->second, workload, helm_action);
    }
    if (gap) gap->helm_action = helm_action;
    return gap;
  };
  if (auto gap = gap_under(ns.is_upgrade ? "upgrade" : "install")) return gap;
  if (auto gap = gap_under("")) return gap;
  // Whatever an install creates is there for a later upgrade, unless that upgrade is the first to bring it.
  if (ns.is_upgrade || !lists(workload, helm_hook, "pre-upgrade") || lists(workload, helm_hook, "pre-install"))
    return std::nullopt;
  auto gap = gap_under("upgrade");
  if (gap) gap->certain = false;
  return gap;
}

// Of pointers with one timing, the first by name is written first. Any that is in another file may be in another
// release, so one of those is kept too.
void InstallOrder::InNamespace::find_earliest() {
  std::map<std::string, const manifest::Source*> first_files;  // Null once a second is kept.
  for (const auto& entry : pointers) {
    const auto* pointer = entry.second;
    const auto timing = timing_of(*pointer);
    const auto add = [&](std::string_view secret) {
      const auto [first, is_new] = first_files.try_emplace(text::cat(secret, '\n', timing), pointer->source);
      if (!is_new && (first->second == nullptr || first->second == pointer->source)) return;
      if (!is_new) first->second = nullptr;
      earliest[secret].push_back(pointer);
    };
    add("");
    std::ranges::for_each(pointer->pointer->secrets, add);
  }
}

std::vector<const Write*> InstallOrder::present_in(const Gap& gap, const Write& workload,
                                                   std::span<const std::string> pointers,
                                                   std::span<const std::string_view> secrets) {
  auto& ns = namespaces_.at(workload.request.scope.ns);
  if (ns.earliest.empty()) ns.find_earliest();
  std::vector<const Write*> present;
  const auto add_if_there = [&](const Write* pointer) {
    if (absence_of(*pointer, workload, gap.helm_action)) return false;
    present.push_back(pointer);
    return true;
  };
  const auto add_one_naming = [&](std::string_view secret) {
    const auto naming = ns.earliest.find(secret);
    if (naming == ns.earliest.end()) return;
    for (const auto* pointer : naming->second) {
      if (add_if_there(pointer)) return;
    }
  };
  for (const auto& name : pointers) {
    if (const auto found = ns.pointers.find(name); found != ns.pointers.end()) add_if_there(found->second);
  }
  std::ranges::for_each(secrets, add_one_naming);
  add_one_naming("");
  if (ns.itself != nullptr) present.push_back(ns.itself);
  return present;
}

}  // namespace pinhole::offline
