#include "causes.h"

#include <optional>

namespace pinhole::manifest {
namespace {

// The offset is into `line`.
std::optional<Problem> cause_in(std::string_view line, bool has_the_problem) {
  constexpr auto absent = std::string_view::npos;
  const auto braces = line.find("{{");
  const bool at_the_margin = line.starts_with("{{") || text::trim(line).starts_with("{{-");
  if (braces != absent && (has_the_problem || at_the_margin) && line.find_first_not_of('{', braces) <= braces + 3) {
    return Problem{braces,
                   "this is an unrendered template; check what it renders, as in: helm template . | pinhole check -"};
  }
  const auto space = line.find("\xC2\xA0");
  const auto indent = line.find_first_not_of(" -");
  if (space != absent && line[indent] != '#' && (space == indent || space == line.find(':') + 1)) {
    return Problem{space, "this is a no-break space, which YAML takes for text; type a plain one"};
  }
  if (line.starts_with("```")) return Problem{0, "this is a Markdown fence; remove the line"};
  if (line.starts_with('%')) return Problem{0, "kubectl reads no % directive; remove the line"};
  return std::nullopt;
}

// A selector such as * or !canary, which YAML takes for an alias or a tag.
std::optional<Problem> unquoted_symbol_in(std::string_view line) {
  const auto value = line.find_first_not_of(' ', std::min(line.find(": "), line.size()) + 1);
  if (value == std::string_view::npos || (line[value] != '*' && line[value] != '!')) return std::nullopt;
  const char next = value + 1 < line.size() ? line[value + 1] : ' ';
  if (line[value] == '*' ? std::isalnum(static_cast<unsigned char>(next)) != 0 : next == '!') return std::nullopt;
  return Problem{value, text::cat("YAML takes no value that starts with ", line[value], " for text; put it in quotes")};
}

}  // namespace

Problem with_likely_cause(const Source& source, std::string_view document, Problem problem) {
  if (problem.message.starts_with("duplicate key")) return problem;
  for (std::size_t start = 0; start < document.size();) {
    const auto line = line_at(document, start);
    const auto begin = offset_of(source, line);
    const bool has_the_problem = begin <= problem.offset && problem.offset <= begin + line.size();
    auto cause = cause_in(line, has_the_problem);
    if (!cause && has_the_problem && problem.message.starts_with("invalid YAML")) cause = unquoted_symbol_in(line);
    if (cause) return {begin + cause->offset, std::move(cause->message)};
    if (begin > problem.offset) break;  // One line further: `metadata:` may be blamed for what follows it.
    start += line.size() + 1;
  }
  return problem;
}

}  // namespace pinhole::manifest
