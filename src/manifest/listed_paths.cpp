#include "listed_paths.h"

#include <algorithm>

#include "folder.h"

namespace pinhole::manifest {
namespace {

namespace fs = std::filesystem;

// The first file or folder on the way that is excluded. Empty if none is.
std::string first_excluded(fs::path at, const fs::path& written, std::span<const std::string> excluded) {
  for (const auto& step : written) {
    at /= step;
    if (!step.empty() && step != "." && step != ".." && is_excluded(at, excluded)) return at.lexically_normal();
  }
  return "";
}

// Empty if there is none. A pipe or a device might never end.
fs::path file_to_read(const fs::path& path) {
  std::error_code is_no_file;
  if (fs::is_regular_file(path, is_no_file)) return path;
  for (const auto name : kustomization_names) {
    if (fs::is_regular_file(path / name, is_no_file)) return path / name;
  }
  return {};
}

}  // namespace

std::vector<std::string> unread_files_of(Kustomization& kustomization, const fs::path& path, const BuildGraph& graph,
                                         std::span<const std::string> excluded, std::vector<std::string>& skipped) {
  const auto folder = path.parent_path();
  std::vector<std::string> files;
  // Returns false if it is excluded.
  const auto follow = [&](std::string& written) {
    if (written.empty() || graph.has(folder / written)) return true;
    const auto is_left_out = [&](const fs::path& below) {
      auto left_out = first_excluded(folder, below, excluded);
      if (left_out.empty()) return false;
      skipped.push_back(std::move(left_out));
      return true;
    };
    if (is_left_out(written)) return false;
    // By its real path, a folder is read once however many links lead to it.
    std::error_code is_missing;
    const auto real = fs::canonical(folder / written, is_missing);
    const auto file = is_missing ? fs::path() : file_to_read(real);
    if (file.empty()) return true;
    if (file != real && is_left_out(written / file.filename())) return false;
    written = real;
    files.push_back(path.is_absolute() ? file : file.lexically_proximate(fs::current_path(is_missing)));
    return true;
  };
  for (auto* list : {&kustomization.resources, &kustomization.components}) {
    for (auto& written : std::exchange(*list, {})) {
      if (follow(written)) list->push_back(std::move(written));
    }
  }
  for (auto& patch : kustomization.patches) follow(patch.path);
  return files;
}

}  // namespace pinhole::manifest
