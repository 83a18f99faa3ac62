#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pinhole/json/document.h"
#include "pinhole/json/text.h"

namespace pinhole::json {

/// A JSON Patch (RFC 6902). Paths are JSON Pointers: build them with `pointer`.
class Patch {
 public:
  struct Operation {
    std::string_view op;
    std::string path;
    std::string from;
    Text value;
  };

  /// Sets an object's member, present or not, or inserts into a list.
  void add(std::string path, Text value) { operations_.push_back({"add", std::move(path), {}, std::move(value)}); }
  void remove(std::string path) { operations_.push_back({"remove", std::move(path)}); }
  void move(std::string from, std::string path) { operations_.push_back({"move", std::move(path), std::move(from)}); }

  bool empty() const { return operations_.empty(); }
  const std::vector<Operation>& operations() const { return operations_; }
  Text text() const;

  /// A patched copy of `value`.
  Result<Document> applied_to(View value) const;
  /// The same, but it shares unchanged parts with `value`, whose Document must outlive it. It must not be changed.
  Result<Document> laid_over(View value) const;

 private:
  std::vector<Operation> operations_;
};

/// Appends one key to a JSON Pointer, escaped.
std::string pointer(std::string_view parent, std::string_view key);

}  // namespace pinhole::json
