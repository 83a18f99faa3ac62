#include "loaded_input.h"

#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace pinhole::offline {
namespace {

// With the groups that follow from the name.
Result<json::Document> user_info(std::string_view user) {
  json::Array groups{"system:authenticated"};
  if (const auto account = policy::User{user}.account()) {
    groups.add("system:serviceaccounts").add(text::cat("system:serviceaccounts:", account->ns));
  }
  return json::Document::parse(json::Object{{"username", user}, {"groups", groups}}.str());
}

// In `--state manifests/ manifests/app.yaml`, app.yaml is new. As an unchanged UPDATE of itself, it would always pass.
void leave_out_of_folders(manifest::Inputs& state, const manifest::Inputs& input) {
  if (std::ranges::all_of(state.files, &manifest::Inputs::File::named_outright)) return;
  const auto real_path = [](const auto& file) {
    std::error_code is_no_file;
    return std::filesystem::canonical(file->source.name(), is_no_file);
  };
  std::set<std::filesystem::path> input_paths;
  for (const auto& file : input.files) input_paths.insert(real_path(file));
  std::erase_if(state.files,
                [&](const auto& file) { return !file->named_outright && input_paths.contains(real_path(file)); });
}

// Runs `add`, and records why it failed.
template <class Add>
bool try_to_add(Write& write, std::vector<manifest::InputError>& errors, Add add) {
  try {
    const Result<void> added = add(write);
    if (!added) errors.push_back(write.error_at({}, added.error().message));
    return added.has_value();
  } catch (const json::TypeError& error) {
    errors.push_back(write.error_at(error.path, error.what()));
    return false;
  }
}

std::string default_namespace_in(const Options& options) {
  std::string ns = options.ns;
  if (ns.empty() && options.cluster) ns = options.cluster->default_namespace();
  return ns.empty() ? "default" : ns;
}

}  // namespace

LoadedInput::LoadedInput(const Options& options)
    : default_namespace(default_namespace_in(options)),
      cluster(options.config, options.now, options.cluster),
      options_(options) {}

void LoadedInput::load_state(manifest::InputBudget& budget) {
  for (const auto& path : options_.state_paths) {
    if (budget.exceeded()) break;
    auto part = manifest::read_inputs({&path, 1}, options_.excluded, budget);
    if (part.files.empty() && part.errors.empty()) {
      state_.errors.emplace_back(manifest::Location{path}, "this --state folder holds no manifest");
    }
    std::ranges::move(part.files, std::back_inserter(state_.files));
    std::ranges::move(part.errors, std::back_inserter(state_.errors));
    std::ranges::move(part.skipped, std::back_inserter(input.skipped));
    for (auto& left_out : part.not_judged) input.skipped.push_back(std::move(left_out.file));
  }
  std::ranges::sort(input.skipped);
  input.skipped.erase(std::ranges::unique(input.skipped).begin(), input.skipped.end());
  leave_out_of_folders(state_, input);
  existing_ = writes_of(state_, default_namespace, options_.config);
  for (auto& write : existing_)
    try_to_add(write, state_.errors, [&](Write& each) { return cluster.add_existing(each); });
  input.errors.insert(input.errors.begin(), state_.errors.begin(), state_.errors.end());
}

Result<void> LoadedInput::load() {
  // Otherwise a thread grows its heap a page at a time, and stalls the others' page faults each time.
  mallopt(M_TOP_PAD, 32 << 20);
  auto info = user_info(options_.user);
  if (!info) return fail("--as: ", info.error().message);
  user_info_ = std::move(*info);

  manifest::InputBudget budget;
  input = manifest::read_inputs(options_.paths, options_.excluded, budget);
  load_state(budget);
  written_ = writes_of(input, default_namespace, options_.config);
  for (auto& write : written_) {
    if (!options_.user.empty() && !write.object->is_review())
      write.request.user = {options_.user, user_info_.view(), true};
    if (try_to_add(write, input.errors, [&](Write& each) { return cluster.add_input(each); })) writes.push_back(&write);
    if (cluster.cluster_is_down()) return fail(input.errors.back().message);
  }
  return {};
}

void offer_exclude(std::vector<manifest::InputError>& errors, const Options& options) {
  std::set<std::string_view> named_outright = {"", manifest::standard_input_name};
  named_outright.insert(options.paths.begin(), options.paths.end());
  named_outright.insert(options.state_paths.begin(), options.state_paths.end());
  for (auto& error : errors) {
    if (!named_outright.contains(error.file)) error.message += " (--exclude leaves a file or folder out)";
  }
}

}  // namespace pinhole::offline
