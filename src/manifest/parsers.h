#pragma once

#include "pinhole/manifest/document.h"

/// `text` is a part of the Source's, and is valid UTF-8.
namespace pinhole::manifest {

/// One document, between separators.
Parsed<Document> parse_yaml(const Source& source, std::string_view text, InputBudget& budget);

struct JsonValue {
  Parsed<Document> document;
  bool bad_syntax = false;  ///< As opposed to valid JSON that is refused.
};

/// The first value in `text`, which must run to the Source's end.
JsonValue parse_json(const Source& source, std::string_view text, InputBudget& budget);

}  // namespace pinhole::manifest
