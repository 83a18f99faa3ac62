#include "pointer_slips.h"

#include "pinhole/base/distance.h"
#include "pinhole/pointer/read.h"

namespace pinhole::offline {
namespace {

bool differs_if_empty(const Write& write, std::string_view key) {
  const auto& request = write.request;
  json::Document emptied(request.object);
  const json::Value name(rapidjson::StringRef(key.data(), key.size()));
  emptied.root()["data"][name].SetString("");
  const auto without = pointer::read_pointer(request.object, request.scope.ns);
  const auto with = pointer::read_pointer(emptied.view(), request.scope.ns);
  return without.defect || with.defect ? !without.defect || !with.defect : !without.says_the_same(with);
}

bool resembles_label(std::string_view key) {
  if (key.size() > 2 * pointer::native_label.size()) return false;
  const auto lower = text::lower_case(key);
  return (lower.starts_with("pinhole") && lower.ends_with("active")) || text::is_typo_of(lower, pointer::native_label);
}

}  // namespace

void require_plain_data(const Write& pointer) {
  const auto data = pointer.request.object["data"];
  // With more keys it is invalid anyway, and each takes a pass over all.
  constexpr std::size_t most_keys = 16;
  if (!data.is_object() || data.members().size() > most_keys) return;
  for (const auto [key, value] : data.members()) {
    const auto written = pointer.source->text().substr(manifest::locate(*pointer.object, {"data", key}).value);
    if (written.starts_with('!') && !written.starts_with("!!"))
      value.reject("YAML takes a value that starts with ! for a tag; put it in quotes");
    if (value || !differs_if_empty(pointer, key)) continue;
    throw json::TypeError({"data", key},
                          text::cat("it has no value, which some tools send as \"\" and others leave out; ",
                                    key == "grants" || key == "items" ? "write \"\" to revoke everything"
                                                                      : "give it a value, or remove the key"));
  }
}

policy::Findings check_meant_as_pointer(json::View config_map) {
  const auto warning = [](json::Path field, std::string_view cause) -> policy::Findings {
    return {{"pointer-invalid", policy::Severity::warning, std::move(field),
             text::cat("it is no pointer, and protects and grants nothing, as ", cause),
             text::cat("if it is meant as one, give it the label ", pointer::native_label, ": v1")}};
  };
  for (const std::string_view map : {"labels", "annotations"}) {
    for (const auto [key, value] : config_map["metadata"][map].members()) {
      if (!resembles_label(key)) continue;
      return warning({"metadata", map, key}, map == "annotations"           ? "this is an annotation"
                                             : key == pointer::native_label ? "this label has no value"
                                                                            : "this label is misspelt");
    }
  }
  const auto has = [&](std::string_view key) {
    return static_cast<bool>(manifest::member_of(config_map["data"], key));
  };
  if (has("grants") && (has("selector") || has("serviceAccount"))) return warning({"metadata"}, "it lacks the label");
  return {};
}

}  // namespace pinhole::offline
