#include "pinhole/manifest/source.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>

#include "pinhole/json/document.h"

namespace pinhole::manifest {
namespace {

constexpr std::size_t bytes_between_positions = 1024;

template <class Utf16>
std::string from_utf16(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::EncodedInputStream<Utf16, rapidjson::MemoryStream> in(memory);
  rapidjson::StringBuffer out;
  bool valid = bytes.size() % 2 == 0;
  while (valid && (memory.Tell() < bytes.size() || in.Peek() != 0)) {
    valid = rapidjson::Transcoder<Utf16, rapidjson::UTF8<>>::Transcode(in, out);
  }
  if (!valid) out.Put('\xFF');  // No UTF-8 has this byte, so the text is refused where it broke.
  return {out.GetString(), out.GetSize()};
}

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16<rapidjson::UTF16LE<>>(bytes);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16<rapidjson::UTF16BE<>>(bytes);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace

Source::Source(std::string name, std::string bytes) : name_(std::move(name)), text_(to_utf8(std::move(bytes))) {
  if (!text_.ends_with('\n')) text_ += '\n';
  text_.reserve(text_.size() + json::Document::padding);  // RapidJSON reads whole blocks.
  known_positions_.emplace_back();
  for (std::size_t to = bytes_between_positions; to <= text_.size(); to += bytes_between_positions) {
    known_positions_.push_back(advanced(known_positions_.back(), to - bytes_between_positions, to));
  }
  find_helm_documents();
}

void Source::find_helm_documents() {
  constexpr std::string_view comment = "# Source: ";
  const std::string_view text = text_;
  for (auto at = text.find(comment); at != std::string_view::npos; at = text.find(comment, at + 1)) {
    const auto before = text.substr(0, at);
    if (!before.empty() && before != "---\n" && before != "---\r\n" && !before.ends_with("\n---\n") &&
        !before.ends_with("\n---\r\n")) {
      continue;
    }
    helm_documents_.push_back({at + comment.size(), text.find("\n---", at)});
  }
}

std::string_view Source::helm_template(std::size_t offset) const {
  const auto found = std::ranges::lower_bound(helm_documents_, offset, {}, &HelmDocument::end);
  if (found == helm_documents_.end() || offset < found->name) return "";
  constexpr std::size_t longest_path = 4096;
  const auto rest = text().substr(found->name, longest_path);
  const auto name = rest.substr(0, rest.find_first_of("\r\n"));
  // People write such comments too, so only a path inside a chart counts as Helm's.
  const bool is_helms =
      name.find("/templates/") != std::string_view::npos || name.find("/crds/") != std::string_view::npos;
  return is_helms && name.find("://") == std::string_view::npos ? name : "";
}

Location Source::location(std::size_t offset) const {
  return {name_, position(offset), std::string(helm_template(offset))};
}

Position Source::position(std::size_t offset) const {
  offset = std::min(offset, text_.size() - 1);
  return advanced(known_positions_[offset / bytes_between_positions], offset - offset % bytes_between_positions,
                  offset);
}

Position Source::advanced(Position start, std::size_t from, std::size_t to) const {
  const char* text = text_.c_str();
  // Free of branches, so that the count is vectorised.
  const auto line_ends = [text](std::size_t at) {
    return static_cast<int>(text[at] == '\n') | (static_cast<int>(text[at] == '\r') & (text[at + 1] != '\n' ? 1 : 0));
  };
  std::uint16_t lines = 0;
  for (auto at = from; at < to; ++at) lines = static_cast<std::uint16_t>(lines + line_ends(at));
  Position end{start.line + lines, lines == 0 ? start.column : 1};
  for (auto at = to; at > from && line_ends(at - 1) == 0; --at) end.column += (text[at - 1] & 0xC0) != 0x80 ? 1 : 0;
  return end;
}

}  // namespace pinhole::manifest
