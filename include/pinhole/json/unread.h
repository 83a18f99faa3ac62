#pragma once

#include "pinhole/json/document.h"

namespace pinhole::json {

/// An object or a list that `Unread` may have left as text, which is then parsed into `storage`. Absent if that text
/// is not JSON.
inline View parse_if_unread(View value, Document& storage) {
  if (!value.is_string()) return value;
  auto parsed = Document::parse(std::string(value.string()));
  if (!parsed) return {};
  storage = std::move(*parsed);
  return storage.view();
}

}  // namespace pinhole::json
