#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "pinhole/json/view.h"

namespace pinhole::json {

/// The deepest nesting of objects and lists that is read.
inline constexpr std::size_t max_depth = 256;

/// Says whether the object, list or string of embedded JSON under `key` may stay unparsed.
using Unread = bool (*)(std::string_view key);

/// A copy that points to the same text or children, so neither may be changed. A pool allocator frees nothing by
/// itself, so both may live in one Document.
inline Value shared(const Value& value) {
  Value copy;
  std::memcpy(static_cast<void*>(&copy), static_cast<const void*>(&value), sizeof copy);
  return copy;
}

/// Owns a JSON value and the text that it points into. Moving it keeps its Views valid.
class Document {
 public:
  using Allocator = Value::AllocatorType;

  /// Spare capacity that saves `parse` a copy of its input.
  static constexpr std::size_t padding = 64;

  /// Null.
  Document();
  /// A deep copy.
  explicit Document(View value);
  Document(Document&&) noexcept;
  Document& operator=(Document&&) noexcept;
  ~Document();

  /// Parses in place. Refuses invalid UTF-8, repeated keys, trailing text and nesting past max_depth, naming the
  /// byte. What `unread` picks is only checked for encoding, depth and balance, and becomes a string
  /// that holds its text, so it can still be compared. `max_values` bounds the memory: keys count too.
  static Result<Document> parse(std::string text, Unread unread = nullptr, std::size_t max_values = SIZE_MAX);

  View view() const;
  View operator[](std::string_view key) const { return view()[key]; }

  /// For readers that build values themselves. They must keep to max_depth and to distinct keys.
  Value& root();
  Allocator& allocator();

 private:
  struct Storage;
  explicit Document(std::unique_ptr<Storage> storage);
  std::unique_ptr<Storage> storage_;
};

}  // namespace pinhole::json
