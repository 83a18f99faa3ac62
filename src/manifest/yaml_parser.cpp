#include <yaml.h>

#include <algorithm>

#include "builder.h"
#include "parsers.h"
#include "pinhole/base/encoding.h"
#include "scalar.h"
#include "yaml_memory.h"

namespace pinhole::manifest {
namespace {

std::string_view view_of(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Joined Windows files have a mark in each document. kubectl drops one that comes first, and no other.
std::string_view without_first_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

class YamlParser {
 public:
  YamlParser(const Source& source, std::string_view text, InputBudget& budget)
      : builder_(source, budget), document_(text), text_(without_first_mark(text)), base_(offset_of(source, text_)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()), text_.size());
    char all_bits = 0;
    for (const char c : text_) all_bits = static_cast<char>(all_bits | c);
    is_ascii_ = (all_bits & 0x80) == 0;
  }
  YamlParser(const YamlParser&) = delete;
  ~YamlParser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Document parse() {
    if (!is_ascii_) refuse_marks_that_start_a_line();
    do {
      yaml_event_delete(&event_);
      if (yaml_parser_parse(&parser_, &event_) == 0) throw syntax_error();
      handle(offset(event_.start_mark));
    } while (event_.type != YAML_STREAM_END_EVENT);
    return builder_.finish(document_);
  }

 private:
  // libyaml counts characters. Marks come nearly in order, so walking from the last one is linear.
  std::size_t offset(const yaml_mark_t& mark) {
    if (is_ascii_) return base_ + mark.index;
    const auto continues = [&] { return byte_ < text_.size() && (text_[byte_] & 0xC0) == 0x80; };
    for (; character_ < mark.index && byte_ < text_.size(); ++character_) {
      for (++byte_; continues();) ++byte_;
    }
    for (; character_ > mark.index; --character_) {
      for (--byte_; byte_ > 0 && continues();) --byte_;
    }
    return base_ + byte_;
  }

  // libyaml skips a byte order mark at the start of a line, but kubectl takes it for text.
  void refuse_marks_that_start_a_line() const {
    for (auto at = text_.find(byte_order_mark); at != text_.npos; at = text_.find(byte_order_mark, at + 1)) {
      for (const auto line_end : {"\n", "\r", "\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9"}) {
        if (at != 0 && !text_.substr(0, at).ends_with(line_end)) continue;
        throw Problem{base_ + at, "kubectl would take this byte order mark for text; remove it"};
      }
    }
  }

  // kubectl's parser descends from an older libyaml, so refuse the syntax that only the newer one reads.
  void refuse_newer_syntax(std::string_view value, std::size_t at) {
    const auto& scalar = event_.data.scalar;
    const bool in_brackets = flow_depth_ > 0 && scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (in_brackets && value.find('?') != value.npos) {
      throw Problem{at, "kubectl reads no ? in unquoted text inside brackets; put the text in quotes"};
    }
    if (scalar.style != YAML_DOUBLE_QUOTED_SCALAR_STYLE && !(in_brackets && scalar.tag != nullptr)) return;
    const auto end = offset(event_.end_mark);
    if (in_brackets) {
      if (value.empty() && text_[end - base_] == ',') throw Problem{at, "kubectl needs a space after this tag"};
      return;
    }
    const auto written = text_.substr(at - base_, end - at);
    for (auto escape = written.find('\\'); escape != written.npos; escape = written.find('\\', escape + 2)) {
      if (written[escape + 1] == '/') throw Problem{at + escape, "kubectl reads no \\/ in YAML; drop the backslash"};
    }
  }

  void open(bool object, bool flow, const yaml_char_t* anchor, std::size_t at) {
    if (flow) ++flow_depth_;
    builder_.open(object, at, view_of(anchor));
  }

  Problem dropped(std::size_t at) const {
    const bool after_bare_cr = at > base_ && text_[at - base_ - 1] == '\r';
    return {at, after_bare_cr
                    ? "kubectl would drop this, as it takes a bare CR for no line end; save it with LF or CRLF"
                    : "kubectl would drop this, as the document has ended; start the next with a line of ---"};
  }

  Problem syntax_error() {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      return {base_ + parser_.problem_offset, text::cat("invalid YAML: ", parser_.problem)};
    }
    const auto at = offset(parser_.problem_mark);
    if (ended_) return dropped(at);
    if (text_.substr(at - base_).starts_with('\t')) return {at, "invalid YAML: a tab cannot indent; use spaces"};
    const std::string_view context = parser_.context == nullptr ? "" : parser_.context;
    // A quote, a bracket or a key that is never finished is to be mended where it starts.
    const bool unfinished = at - base_ >= text_.size() || context.ends_with("simple key");
    return {unfinished && !context.empty() ? offset(parser_.context_mark) : at,
            text::cat("invalid YAML: ", parser_.problem, context.empty() ? "" : " ", context)};
  }

  void handle(std::size_t at) {
    switch (event_.type) {
      case YAML_SCALAR_EVENT:
        return scalar(at);
      case YAML_MAPPING_START_EVENT:
        return open(true, event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE, event_.data.mapping_start.anchor,
                    at);
      case YAML_SEQUENCE_START_EVENT:
        return open(false, event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE,
                    event_.data.sequence_start.anchor, at);
      case YAML_MAPPING_END_EVENT:
      case YAML_SEQUENCE_END_EVENT:
        if (flow_depth_ > 0) --flow_depth_;
        return builder_.close();
      case YAML_ALIAS_EVENT:
        return builder_.alias(view_of(event_.data.alias.anchor), at);
      case YAML_DOCUMENT_START_EVENT:
        if (ended_) throw dropped(at);
        return;
      case YAML_DOCUMENT_END_EVENT:
        ended_ = true;
        return;
      default:
        return;
    }
  }

  void scalar(std::size_t at) {
    const auto& scalar = event_.data.scalar;
    const std::string_view value(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const auto anchor = view_of(scalar.anchor);
    const auto tag = view_of(scalar.tag);
    refuse_newer_syntax(value, at);
    if (value == "<<" && (scalar.plain_implicit != 0 || tag == "tag:yaml.org,2002:merge") && builder_.expects_key()) {
      return builder_.merge_key(at);
    }
    if (!tag.empty()) return tagged(tag, value, at, anchor);
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE) {
      if (auto resolved = resolve(value)) return builder_.scalar(std::move(*resolved), at, anchor);
    }
    builder_.string(value, at, anchor);
  }

  void tagged(std::string_view tag, std::string_view value, std::size_t at, std::string_view anchor) {
    if (tag == "tag:yaml.org,2002:binary") {
      const auto bytes = text::from_base64(value);
      if (!bytes || text::valid_utf8_prefix(*bytes) != bytes->size()) {
        throw Problem{at, "!!binary must be base64 of UTF-8 text, or kubectl would change it; drop the tag"};
      }
      return builder_.string(*bytes, at, anchor);
    }
    if (tag == YAML_TIMESTAMP_TAG) throw Problem{at, "JSON has no timestamps, only text; drop the tag"};
    if (tag != YAML_NULL_TAG && tag != YAML_BOOL_TAG && tag != YAML_INT_TAG && tag != YAML_FLOAT_TAG) {
      return builder_.string(value, at, anchor);
    }
    auto resolved = resolve(value);
    const bool fits = resolved && (tag == YAML_NULL_TAG   ? resolved->IsNull()
                                   : tag == YAML_BOOL_TAG ? resolved->IsBool()
                                   : tag == YAML_INT_TAG  ? resolved->IsInt64()
                                                          : resolved->IsNumber());
    if (!fits) throw Problem{at, "this value is not of the type that its tag names"};
    builder_.scalar(std::move(*resolved), at, anchor);
  }

  Builder builder_;
  std::string_view document_;
  std::string_view text_;
  std::size_t base_;
  YamlMemory memory_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  bool is_ascii_ = false;
  bool ended_ = false;
  std::size_t flow_depth_ = 0;
  std::size_t character_ = 0;
  std::size_t byte_ = 0;
};

}  // namespace

Parsed<Document> parse_yaml(const Source& source, std::string_view text, InputBudget& budget) {
  try {
    return YamlParser(source, text, budget).parse();
  } catch (Problem& problem) {
    return tl::unexpected(std::move(problem));
  }
}

}  // namespace pinhole::manifest
