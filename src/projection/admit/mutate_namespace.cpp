// pinhole records protected Secrets in an annotation of its own, and this copies them into the list that users see.
// What a mutating webhook writes has no field manager, so no tool that applies the Namespace conflicts with it.
#include <algorithm>
#include <map>
#include <set>

#include "pinhole/base/names.h"
#include "pinhole/projection/admit.h"

namespace pinhole::projection {
namespace {

// A tool that applies a manifest takes no entry away on purpose: it just does not know of it. Such tools name
// themselves as the field manager, or else replace the whole object and so drop pinhole's annotation.
bool is_deliberate_edit(const policy::Request& request) {
  const auto manager = request.options["fieldManager"].string();
  if (manager.empty())
    return static_cast<bool>(request.object["metadata"]["annotations"][policy::recorded_secrets_annotation]);
  return manager == "pinhole" || manager == "kubectl-annotate" || manager == "kubectl-edit" ||
         manager == "kubectl-patch";
}

// An entry that is no name would protect nothing. One that is stored already stays, so that no tool's apply is stuck.
policy::Findings check_new_entries(json::View list, json::View former_list) {
  const auto former = policy::secrets_in(former_list);
  const std::set<std::string_view> stored(former.begin(), former.end());
  for (const auto entry : policy::secrets_in(list)) {
    if (entry == "*" || text::is_dns_subdomain(entry) || stored.contains(entry)) continue;
    return {{"protected-secret",
             policy::Severity::error,
             {"metadata", "annotations", policy::protected_secrets_annotation},
             text::quoted(entry) + " is no Secret's name, and would protect nothing",
             "list whole names with commas between them, or write * alone for every Secret"}};
  }
  return {};
}

}  // namespace

Mutation mutate_namespace(const policy::Config& config, const policy::Request& request) {
  if (!request.object || !request.subresource.empty()) return {};
  const auto now = request.object["metadata"]["annotations"];
  const auto before = request.old_object["metadata"]["annotations"];
  auto errors =
      check_new_entries(now[policy::protected_secrets_annotation], before[policy::protected_secrets_annotation]);
  if (!errors.empty()) return {.warnings = std::move(errors)};
  const bool deliberate = !request.old_object || is_deliberate_edit(request);

  std::map<std::string_view, std::string> wanted;
  for (const auto key : policy::recorded_annotations) {
    if (const auto value = (deliberate ? now : before)[key]) wanted[key] = value.string();
  }
  const auto record = wanted.find(policy::recorded_secrets_annotation);
  auto list = policy::secrets_in(now[policy::protected_secrets_annotation]);
  const std::set<std::string_view> listed(list.begin(), list.end());
  if (record != wanted.end()) {
    const auto former_list = policy::secrets_in(before[policy::protected_secrets_annotation]);
    const std::set<std::string_view> was_listed(former_list.begin(), former_list.end());
    auto recorded = policy::secrets_in((deliberate ? now : before)[policy::recorded_secrets_annotation]);
    std::erase_if(recorded,
                  [&](auto name) { return deliberate && was_listed.contains(name) && !listed.contains(name); });
    record->second = text::join(recorded, ",");
    std::ranges::copy_if(recorded, std::back_inserter(list), [&](auto name) { return !listed.contains(name); });
    if (list.size() > listed.size()) wanted[policy::protected_secrets_annotation] = text::join(list, ",");
  }

  Mutation mutation;
  if (!now && !wanted.empty()) mutation.patch.add("/metadata/annotations", json::Object());
  for (const auto& [key, value] : wanted) {
    if (!now[key] || now[key].string() != value) mutation.patch.add(json::pointer("/metadata/annotations", key), value);
  }
  // Without the label, no workload that leaves its pointer out would be sent to pinhole.
  const auto labels = request.object["metadata"]["labels"];
  if (!list.empty() && labels && !labels[policy::mode_label] && !is_out_of_reach(config, request.name))
    mutation.patch.add(json::pointer("/metadata/labels", policy::mode_label), name_of(policy::Mode::enforce));
  // The chart's webhooks cannot read annotations, so a label tells them that there are untrusted templates.
  const auto flag = json::pointer("/metadata/labels", policy::untrusted_templates_key);
  const bool is_flagged = static_cast<bool>(labels[policy::untrusted_templates_key]);
  if (labels && is_flagged != wanted.contains(policy::untrusted_templates_key))
    is_flagged ? mutation.patch.remove(flag) : mutation.patch.add(flag, "true");
  return mutation;
}

}  // namespace pinhole::projection
