#include "pinhole/policy/namespace.h"

#include <algorithm>

namespace pinhole::policy {
namespace {

Time time_of_mode(json::View managed_fields) {
  Time last;
  if (!managed_fields.is_array()) return last;
  for (const auto entry : managed_fields.elements()) {
    if (entry["manager"].string() != "pinhole" &&
        entry["fieldsV1"]["f:metadata"]["f:labels"][text::cat("f:", mode_label)])
      last = std::max(last, text::parse_time(entry["time"].string()).value_or(Time{}));
  }
  return last;
}

}  // namespace

bool Namespace::protects(std::string_view secret) const {
  return std::ranges::any_of(protected_secrets, [&](const std::string& name) { return name == secret || name == "*"; });
}

bool Namespace::has_recorded(std::span<const std::string> secrets) const {
  if (!recorded_secrets) return secrets.empty() && protected_secrets.empty();
  return std::ranges::all_of(secrets,
                             [&](const auto& secret) { return std::ranges::binary_search(*recorded_secrets, secret); });
}

std::vector<std::string_view> secrets_in(json::View annotation) {
  constexpr std::string_view separators = ", \t\r\n";
  const auto list = annotation.string();
  std::vector<std::string_view> names;
  for (auto start = list.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = list.find_first_of(separators, start);
    names.push_back(list.substr(start, end - start));
    start = list.find_first_not_of(separators, end);
  }
  return names;
}

Namespace read_namespace(json::View object) {
  const auto label = object["metadata"]["labels"][mode_label];
  const auto annotations = object["metadata"]["annotations"];
  Namespace result{.enrolled = static_cast<bool>(label),
                   .withdrawals = pointer::read_withdrawals(annotations[withdrawals_annotation].string()),
                   .untrusted = UntrustedTemplates::read(annotations[untrusted_templates_key].string()),
                   .record = {static_cast<bool>(object), time_of_mode(object["metadata"]["managedFields"])}};
  for (const auto mode : {Mode::warn, Mode::audit, Mode::off}) {
    if (label.string() == name_of(mode)) result.mode = mode;
  }
  for (const auto key : {protected_secrets_annotation, recorded_secrets_annotation}) {
    auto names = secrets_in(annotations[key]);
    std::ranges::sort(names);
    result.protected_secrets.insert(result.protected_secrets.end(), names.begin(), names.end());
    if (key == recorded_secrets_annotation && annotations[key])
      result.recorded_secrets.emplace(names.begin(), names.end());
  }
  auto& all = result.protected_secrets;
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return result;
}

}  // namespace pinhole::policy
