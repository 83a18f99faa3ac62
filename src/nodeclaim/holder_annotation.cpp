#include "holder_annotation.h"

#include <optional>
#include <string>

#include "pinhole/json/unread.h"

namespace pinhole::nodeclaim {
namespace {

std::string_view holder_annotation_of(json::View claim) {
  return claim["metadata"]["annotations"][holder_annotation].string();
}

/// When the manager last applied the annotation. A server-side apply owns exactly the fields that it sent. Any other
/// write that sets a part of `spec` comes to own it under the operation Update, which rules out an earlier apply by a
/// manager of the same name.
std::optional<std::string> time_of_apply(json::View claim, std::string_view manager) {
  json::Document storage;
  std::optional<std::string> applied;
  for (const json::View entry : json::parse_if_unread(claim["metadata"]["managedFields"], storage).elements()) {
    if (entry["manager"].string() != manager || !entry["subresource"].string().empty()) continue;
    const json::View fields = entry["fieldsV1"];
    if (entry["operation"].string() != "Apply") {
      if (fields["f:spec"]) return std::nullopt;
    } else if (fields["f:metadata"]["f:annotations"][text::cat("f:", holder_annotation)]) {
      applied = entry["time"].string();
    }
  }
  return applied;
}

/// Whether `next` has a value that `stored` lacks.
bool adds_to(json::View next, json::View stored) {
  if (next.is_object() && stored.is_object()) {
    for (const auto [key, value] : next.members()) {
      if (adds_to(value, stored[key])) return true;
    }
    return false;
  }
  if (next.is_array() && stored.is_array() && next.elements().size() < stored.elements().size()) return false;
  return next && next != stored;
}

}  // namespace

HolderAnnotation::HolderAnnotation(const policy::Request& request)
    : request_(request), value_(holder_annotation_of(request.object)) {}

bool HolderAnnotation::names(std::string_view holder) const {
  return value_.starts_with(holder) && (value_.size() == holder.size() || value_[holder.size()] == '#');
}

bool HolderAnnotation::is_unchanged() const { return value_ == holder_annotation_of(request_.old_object); }

bool HolderAnnotation::was_sent() const {
  if (!is_unchanged()) return true;
  const std::string_view manager = request_.options["fieldManager"].string();
  const auto applied = manager.empty() ? std::nullopt : time_of_apply(request_.object, manager);
  if (!applied) return false;
  // A patch that only removes comes to own nothing. It differs from an apply only in leaving that time alone.
  return adds_to(request_.object["spec"], request_.old_object["spec"]) ||
         applied != time_of_apply(request_.old_object, manager);
}

}  // namespace pinhole::nodeclaim
