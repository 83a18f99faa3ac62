#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "pinhole/manifest/inputs.h"

namespace pinhole::manifest {

/// The YAML and JSON files in a folder, at any depth. What it passes over is recorded in `inputs`.
std::vector<std::string> list_folder(const std::filesystem::path& folder, std::span<const std::string> excluded,
                                     Inputs& inputs);

/// Whether one of the patterns matches the path or its last name.
bool is_excluded(const std::filesystem::path& path, std::span<const std::string> patterns);

}  // namespace pinhole::manifest
