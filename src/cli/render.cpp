#include <algorithm>
#include <span>

#include "check.h"
#include "commands.h"
#include "pinhole/manifest/yaml.h"
#include "report/report.h"

namespace pinhole::cli {
namespace {

using offline::ObjectResult;
using offline::Outcome;
using Results = std::span<const ObjectResult>;

// Takes those of `document` off the front.
Results take_results(Results& rest, const manifest::Document& document) {
  const auto end =
      std::ranges::find_if(rest, [&](const ObjectResult& next) { return next.object->document != &document; });
  const Results taken(rest.begin(), end);
  rest = rest.subspan(taken.size());
  return taken;
}

std::string_view leading_comments(std::string_view document) {
  std::size_t end = 0;
  while (end < document.size()) {
    const auto line = document.substr(end, document.find('\n', end) + 1 - end);
    const auto words = text::trim(line);
    const bool is_comment = words.empty() || words.starts_with('#') || line.starts_with("---");
    if (!is_comment || words.find('\r') != std::string_view::npos) break;
    end += line.size();
  }
  return document.substr(0, end);
}

Result<std::string> admitted_yaml(const manifest::Document& document, Results results) {
  const auto as_yaml = [](const json::Document& object) { return manifest::to_yaml(object.view()); };
  if (results.size() == 1 && results[0].object->written.raw() == document.content.view().raw()) {
    return results[0].subject ? results[0].admitted().map(as_yaml) : "";
  }
  json::Document list(document.content.view());
  if (!results.empty()) list.root()["items"].Clear();
  for (const auto& item : results) {
    if (!item.subject) continue;
    auto admitted = item.admitted();
    if (!admitted) return failure(admitted);
    list.root()["items"].PushBack(json::Value(admitted->root(), list.allocator(), true), list.allocator());
  }
  return as_yaml(list);
}

// The file's own text, but for the documents that change. JSON always does, as it is no part of a YAML stream.
Result<void> append_yaml(std::string& out, const manifest::Inputs::File& file, bool is_first, Results& rest) {
  const auto source = file.source.text();
  std::size_t copied = 0;
  for (const auto& document : file.documents) {
    const auto results = take_results(rest, *document);
    const auto changes = [](const ObjectResult& each) { return !each.patch.empty() || each.object->is_review(); };
    const auto start = manifest::offset_of(file.source, document->text);
    const bool separated = start > copied || document->text.starts_with("---");
    out += source.substr(copied, start - copied);
    copied = start + document->text.size();
    if (!separated && (start == 0 ? !is_first : static_cast<bool>(document->content.view()))) out += "---\n";
    if (!document->is_json && std::ranges::none_of(results, changes)) {
      out += document->text;
      continue;
    }
    const auto admitted = admitted_yaml(*document, results);
    if (!admitted) return failure(admitted);
    out.append(document->is_json ? "" : leading_comments(document->text)).append(*admitted);
  }
  if (!file.documents.back()->is_json) out += source.substr(copied);
  return {};
}

Result<std::string> rendered_yaml(const Outcome& outcome) {
  std::string out;
  Results rest = outcome.results;
  for (const auto& file : outcome.inputs.files) {
    if (const auto added = append_yaml(out, *file, file == outcome.inputs.files.front(), rest); !added)
      return failure(added);
  }
  return out;
}

Result<std::string> rendered_json(const Outcome& outcome) {
  std::string out = R"({"apiVersion": "v1", "kind": "List", "items": [)";
  std::string_view separator;
  for (const auto& result : outcome.results) {
    if (!result.subject) continue;
    const auto admitted = result.admitted();
    if (!admitted) return failure(admitted);
    out.append(std::exchange(separator, ", ")).append(json::indented(admitted->view()));
  }
  return std::move(out) + "]}\n";
}

// `check` only lists such input as not judged. For `render` it is an error, since the output would be wrong.
void refuse_unbuilt_input(Outcome& outcome) {
  auto& inputs = outcome.inputs;
  for (const auto& each : inputs.not_judged) {
    if (each.left_out)
      inputs.errors.emplace_back(each, text::cat("this ", each.kind, " cannot be rendered; ", each.fix));
  }
  std::ranges::move(inputs.unlike_builds, std::back_inserter(inputs.errors));
}

}  // namespace

int render(const OfflineOptions& options) {
  auto outcome = evaluate(options);
  if (!outcome) return complain(outcome.error());
  refuse_unbuilt_input(*outcome);
  const bool colour = report::wants_colour(stderr);
  const int status = exit_status(*outcome);
  auto messages = report::input_errors(*outcome, colour) + report::as_text(*outcome, {.colour = colour, .brief = true});
  if (status != exit_ok || !outcome->inputs.skipped.empty()) {
    messages += report::summary(*outcome) + (status == exit_ok ? "\n" : "; nothing is rendered\n");
  }
  std::fputs(messages.c_str(), stderr);
  // All or nothing: `kubectl apply --prune` would delete whatever was left out.
  if (status != exit_ok) return status;
  const auto rendered = options.format == "json" ? rendered_json(*outcome) : rendered_yaml(*outcome);
  if (!rendered) return complain(rendered.error());
  print(*rendered);
  flush_and_exit(status);
}

}  // namespace pinhole::cli
