#include "pinhole/manifest/inputs.h"

#include <algorithm>
#include <filesystem>

#include "build_graph.h"
#include "causes.h"
#include "folder.h"
#include "listed_paths.h"
#include "pinhole/manifest/file.h"
#include "pinhole/manifest/parallel.h"

namespace pinhole::manifest {
namespace {

constexpr std::string_view render_applied =
    "pipe what flux build kustomization or argocd app manifests prints to pinhole render -";

/// One path, and what reading it gave. With neither a file nor an error, it is skipped.
struct Candidate {
  std::string path;
  bool named_outright = false;
  std::unique_ptr<Inputs::File> file;
  std::optional<Kustomization> kustomization;
  std::vector<InputError> errors;
  std::vector<NotJudged> not_judged;
  const BuildGraph::File* in_graph = nullptr;
};

// How many of a manifest's three keys the text has. It need not be valid YAML, nor UTF-8.
std::ptrdiff_t manifest_keys_in(std::string_view text) {
  std::string narrowed;
  if (text.find('\0') != std::string_view::npos) {
    std::ranges::remove_copy(text, std::back_inserter(narrowed), '\0');
    text = narrowed;
  }
  constexpr std::string_view keys[] = {"apiVersion", "kind", "metadata"};
  return std::ranges::count_if(keys, [&](std::string_view key) {
    for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
      const auto next = text.find_first_not_of("\"' \t", at + key.size());
      const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
      if (starts_word && next != std::string_view::npos && text[next] == ':') return true;
    }
    return false;
  });
}

// SOPS leaves keys readable, so a Secret with a readable name still says all that pinhole asks of it.
bool is_hidden_by_sops(json::View document) {
  if (!member_of(member_of(document, "sops"), "mac")) return false;
  return string_in(document, "kind") != "Secret" ||
         string_in(member_of(document, "metadata"), "name").starts_with("ENC[");
}

void read_objects(Candidate& candidate, const Document& document, InputBudget& budget) {
  auto& file = *candidate.file;
  const auto content = document.content.view();
  if (is_hidden_by_sops(content)) {
    return candidate.not_judged.push_back({file.source.location(document.root.start), "SOPS-encrypted object",
                                           file.source.name(), "check it decrypted: sops -d FILE | pinhole check -"});
  }
  const auto items = member_of(content, "items");
  if (items.is_array() && !budget.take_objects(items.elements().size())) return;
  auto objects = objects_in(document);
  for (auto& object : objects) {
    if (object) {
      file.objects.push_back(std::move(*object));
      continue;
    }
    const bool may_be_misread = objects.size() == 1 && !document.is_json;
    candidate.errors.push_back(error_in(
        file.source, may_be_misread ? with_likely_cause(file.source, document.text, object.error()) : object.error()));
  }
}

void read_candidate(Candidate& candidate, InputBudget& budget) {
  if (budget.exceeded()) return;
  const bool is_stdin = candidate.path == "-";
  const std::string name(is_stdin ? standard_input_name : candidate.path);
  auto bytes = is_stdin ? read_standard_input() : read_bytes(candidate.path);
  if (!bytes) return candidate.errors.push_back({{name}, bytes.error().message});

  const bool is_kustomization = !candidate.named_outright && is_kustomization_file(name);
  // Other tools' settings need not be YAML that kubectl would read, so only a file that looks like a manifest can fail.
  const auto keys = candidate.named_outright ? 3 : manifest_keys_in(*bytes);
  if ((keys == 0 && !is_kustomization) || !budget.take_bytes(bytes->size())) return;

  auto file = std::make_unique<Inputs::File>(Source(name, std::move(*bytes)), candidate.named_outright);
  file->documents = read_documents(file->source, budget);
  const auto counts = [&](const Parsed<Document>& document) {
    if (!document) return keys >= 2 || is_kustomization;
    const auto content = document->content.view();
    if (is_kustomization && content) candidate.kustomization = read_kustomization(content);
    return candidate.named_outright ? static_cast<bool>(content) : is_manifest(content);
  };
  if (std::ranges::none_of(file->documents, counts)) {
    if (candidate.named_outright) candidate.errors.push_back({{name, Position()}, "this is empty, and so no manifest"});
    return;
  }
  candidate.file = std::move(file);
  for (const auto& document : candidate.file->documents) {
    document ? read_objects(candidate, *document, budget)
             : candidate.errors.push_back(error_in(candidate.file->source, document.error()));
  }
}

// Each round reads what the kustomizations of the round before have listed. A file that is named outright is taken as
// it is, and so is no part of the graph.
void read_all(std::vector<Candidate>& candidates, BuildGraph& graph, std::span<const std::string> excluded,
              Inputs& inputs, InputBudget& budget) {
  for (auto& candidate : candidates) {
    if (!candidate.named_outright) candidate.in_graph = &graph.add_file(candidate.path, true);
  }
  for (std::size_t next = 0; next < candidates.size();) {
    constexpr std::size_t files_worth_a_thread = 16;
    const auto end = candidates.size();
    for_each_index(end - next, (end - next) / files_worth_a_thread,
                   [&](std::size_t index) { read_candidate(candidates[next + index], budget); });
    for (; next < end; ++next) {
      auto& kustomization = candidates[next].kustomization;
      if (!kustomization) continue;
      for (const auto& file : unread_files_of(*kustomization, candidates[next].path, graph, excluded, inputs.skipped)) {
        if (!graph.has(file)) candidates.push_back({.path = file, .in_graph = &graph.add_file(file, false)});
      }
    }
  }
}

void connect_deployer(const Source& source, const Object& object, BuildGraph& graph, Inputs& inputs) {
  auto sources = read_deployer(object);
  if (sources.empty()) return;
  const auto where = source.location(object.place.start);
  bool all_followed = true;
  for (auto& each : sources) {
    const bool only_lists = each.only_lists;
    const bool followed = graph.add_deployer(where, object.name, std::move(each), inputs.not_judged);
    all_followed = all_followed && followed;
    if (followed && !only_lists) {
      inputs.unlike_builds.emplace_back(where, text::cat("this changes the files that it applies; ", render_applied));
    }
  }
  if (all_followed) inputs.followed.insert(&object);
}

void connect(std::vector<Candidate>& candidates, BuildGraph& graph, Inputs& inputs) {
  for (auto& candidate : candidates) {
    if (!candidate.kustomization) continue;
    if (!candidate.kustomization->only_lists) {
      const auto folder = std::filesystem::path(candidate.path).parent_path().string();
      inputs.unlike_builds.emplace_back(
          Location{candidate.path}, text::cat("this does more than list files; render what it builds: kustomize build ",
                                              folder.empty() ? "." : folder, " | pinhole render -"));
    }
    graph.add_kustomization(candidate.path, std::move(*candidate.kustomization), candidate.not_judged);
  }
  for (const auto& candidate : candidates) {
    if (!candidate.file || candidate.in_graph == nullptr || !candidate.in_graph->is_manifest()) continue;
    for (const auto& object : candidate.file->objects) connect_deployer(candidate.file->source, object, graph, inputs);
  }
  graph.resolve();
}

void place_in_builds(Inputs::File& file, const BuildGraph::File& in_graph, Inputs& inputs) {
  file.builds = in_graph.builds;
  file.unlisted = in_graph.unlisted;
  const auto add = [&](std::string why) {
    inputs.unlike_builds.emplace_back(Location{file.source.name()}, std::move(why));
  };
  if (file.unlisted)
    add("no kustomization lists this; render what kustomize builds: kustomize build FOLDER | pinhole render -");
  const auto fills_ns = [](const Build& build) { return !build.ns.empty() && !build.replaces_ns; };
  const auto lacks_ns = [](const Object& each) { return each.ns.empty() && !is_cluster_scoped(each.group, each.kind); };
  if (std::ranges::any_of(file.builds, fills_ns) && std::ranges::any_of(file.objects, lacks_ns))
    add(text::cat("an Application gives this its namespace; ", render_applied));
}

void collect(Candidate& candidate, Inputs& inputs) {
  if (const auto* in_graph = candidate.in_graph) {
    const auto add_not_judged = [&](std::string_view kind) {
      inputs.not_judged.push_back({{candidate.path}, std::string(kind), candidate.path, check_what_kustomize_builds});
    };
    if (in_graph->is_patch) add_not_judged(kustomize_patch);
    if (in_graph->in_unused_component) return add_not_judged("kustomize component");
    if (!in_graph->is_manifest()) {
      if (!in_graph->is_patch) inputs.skipped.push_back(candidate.path);
      return;
    }
    if (candidate.file) place_in_builds(*candidate.file, *in_graph, inputs);
  }
  if (!candidate.file && candidate.errors.empty() && candidate.not_judged.empty())
    inputs.skipped.push_back(candidate.path);
  if (candidate.file) inputs.files.push_back(std::move(candidate.file));
  std::ranges::move(candidate.errors, std::back_inserter(inputs.errors));
  std::ranges::move(candidate.not_judged, std::back_inserter(inputs.not_judged));
}

}  // namespace

InputError error_in(const Source& source, Problem problem) {
  return {source.location(problem.offset), std::move(problem.message)};
}

Inputs read_inputs(std::span<const std::string> paths, std::span<const std::string> excluded, InputBudget& budget) {
  Inputs inputs;
  std::vector<Candidate> candidates;
  bool stdin_is_taken = false;
  for (const auto& path : paths) {
    std::error_code reported_when_read;
    if (path.empty()) {
      inputs.errors.emplace_back(Location(), "a path is empty; is a variable unset?");
    } else if (path != "-" && std::filesystem::is_directory(path, reported_when_read)) {
      for (auto& file : list_folder(path, excluded, inputs)) candidates.push_back({std::move(file)});
    } else if (path != "-" || !std::exchange(stdin_is_taken, true)) {
      candidates.push_back({path, true});
    }
  }

  BuildGraph graph;
  read_all(candidates, graph, excluded, inputs, budget);
  if (budget.exceeded()) return {.errors = {{Location(), budget.error()}}};
  connect(candidates, graph, inputs);
  for (auto& candidate : candidates) collect(candidate, inputs);
  return inputs;
}

}  // namespace pinhole::manifest
