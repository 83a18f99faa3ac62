#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "builder.h"
#include "parsers.h"

namespace pinhole::manifest {
namespace {

// While RapidJSON calls the handler, this kind of stream is at the start of a string or a number, and after any other
// token. It does not promise that. tests/unit/manifest/document_test.cpp fails if it changes.
using JsonStream = rapidjson::StringStream;

class JsonEvents : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonEvents> {
 public:
  JsonEvents(Builder& builder, const JsonStream& stream, std::size_t offset)
      : builder_(builder), stream_(stream), base_(offset) {}

  bool Null() { return scalar(json::Value(), "null"); }
  bool Bool(bool value) { return scalar(json::Value(value), value ? "true" : "false"); }
  bool Int(int value) { return Int64(value); }
  bool Uint(unsigned value) { return Int64(value); }
  bool Int64(std::int64_t value) { return scalar(json::Value(value)); }
  bool Uint64(std::uint64_t value) {
    return value <= INT64_MAX ? Int64(static_cast<std::int64_t>(value)) : Double(static_cast<double>(value));
  }
  bool Double(double value) { return scalar(json::Value(value)); }
  bool String(const char* value, rapidjson::SizeType length, bool /*copy*/) {
    builder_.string({value, length}, offset());
    return true;
  }
  bool StartObject() { return open(true); }
  bool StartArray() { return open(false); }
  bool EndObject(rapidjson::SizeType /*count*/) { return close(); }
  bool EndArray(rapidjson::SizeType /*count*/) { return close(); }

 private:
  std::size_t offset() const { return base_ + stream_.Tell(); }
  bool scalar(json::Value value, std::string_view taken = {}) {
    builder_.scalar(std::move(value), offset() - taken.size());
    return true;
  }
  bool open(bool object) {
    builder_.open(object, offset() - 1);
    return true;
  }
  bool close() {
    builder_.close();
    return true;
  }

  Builder& builder_;
  const JsonStream& stream_;
  std::size_t base_;
};

}  // namespace

JsonValue parse_json(const Source& source, std::string_view text, InputBudget& budget) {
  Builder builder(source, budget);
  JsonStream stream(text.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): a Source ends in a NUL.
  JsonEvents events(builder, stream, offset_of(source, text));
  try {
    constexpr auto flags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseFullPrecisionFlag;
    const auto parsed = rapidjson::Reader().Parse<flags>(stream, events);
    if (!parsed.IsError()) {
      auto document = builder.finish(text.substr(0, stream.Tell()));
      document.is_json = true;
      return {std::move(document)};
    }
    return {refuse(offset_of(source, text) + parsed.Offset(), "invalid JSON: ", GetParseError_En(parsed.Code())), true};
  } catch (Problem& problem) {
    return {tl::unexpected(std::move(problem))};
  }
}

}  // namespace pinhole::manifest
