#include "folder.h"

#include <fnmatch.h>

#include <algorithm>

#include "kustomization.h"

namespace pinhole::manifest {
namespace {

namespace fs = std::filesystem;

bool has_manifest_extension(const fs::path& path) {
  const auto extension = text::lower_case(path.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json" || is_kustomization_file(path);
}

std::string shown_path(const fs::path& full) {
  auto path = full.string();
  if (path.starts_with("./")) path.erase(0, path.find_first_not_of('/', 1));
  return path;
}

}  // namespace

bool is_excluded(const fs::path& path, std::span<const std::string> patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& given) {
    const auto pattern = (fs::path(given) / "").lexically_normal().parent_path();
    return fnmatch(pattern.c_str(), path.filename().c_str(), 0) == 0 ||
           fnmatch(pattern.c_str(), path.lexically_normal().c_str(), 0) == 0;
  });
}

std::vector<std::string> list_folder(const fs::path& folder, std::span<const std::string> excluded, Inputs& inputs) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator(); at.increment(error)) {
    entries.push_back(*at);
  }
  if (error) inputs.errors.emplace_back(Location{folder.string()}, error.message());
  std::ranges::sort(entries);

  const bool is_chart = fs::exists(folder / "Chart.yaml", error);
  if (is_chart && !is_excluded(folder / "templates", excluded)) {
    inputs.not_judged.push_back({{shown_path(folder / "Chart.yaml")},
                                 "Helm chart",
                                 shown_path(folder),
                                 "check what it renders: helm template CHART | pinhole check -"});
  }
  std::vector<std::string> files;
  for (const auto& entry : entries) {
    const auto name = entry.path().filename();
    const bool is_folder = entry.is_directory(error);
    if (is_folder ? name == ".git" : !has_manifest_extension(name)) continue;
    // A link may lead in a circle or, as an editor's lock does, nowhere. A pipe may never end.
    const bool dangles = error == std::errc::no_such_file_or_directory;
    if (dangles || (is_folder ? entry.is_symlink(error) : entry.is_other(error)) ||
        is_excluded(entry.path(), excluded)) {
      inputs.skipped.push_back(shown_path(entry.path()));
    } else if (!is_folder) {
      files.push_back(shown_path(entry.path()));
    } else if (!is_chart || (name != "templates" && name != "files")) {
      std::ranges::move(list_folder(entry.path(), excluded, inputs), std::back_inserter(files));
    }
  }
  return files;
}

}  // namespace pinhole::manifest
