#include <algorithm>
#include <map>
#include <set>

#include "files/file_patch.h"
#include "pinhole/base/encoding.h"
#include "plan_parts.h"
#include "rules/rules.h"

namespace pinhole::projection {
namespace {

// An empty value removes the annotation.
void set_annotations(const PodTemplate& pod, std::span<const pointer::Annotation> wanted, json::Patch& patch) {
  json::Object all;
  for (const auto& [key, value] : wanted) {
    const auto present = pod.annotations[key];
    if (value.empty()) {
      if (present) patch.remove(pod.annotation_field(key).pointer());
    } else if (!pod.annotations) {
      all.add(key, value);
    } else if (present.string() != value) {
      patch.add(pod.annotation_field(key).pointer(), value);
    }
  }
  if (all == json::Object()) return;
  const auto metadata = pod.field(json::Path{"metadata"});
  pod.node["metadata"] ? patch.add((metadata / "annotations").pointer(), all)
                       : patch.add(metadata.pointer(), json::Object{{"annotations", all}});
}

}  // namespace

PlanParts::PlanParts(const PodTemplate& of_pod, NamespaceState of_state, const PodTemplate* of_stored)
    : pod(of_pod),
      stored(of_stored),
      state(std::move(of_state)),
      binding(bind(pod, state)),
      access(pod, state, binding) {
  const auto is_protected = [&](const SecretReference& reference) { return !access[reference].protected_as.empty(); };
  too_large =
      pod.entries() > max_template_entries && (binding.named || std::ranges::any_of(pod.references, is_protected));
  if (binding.projection() != nullptr && !too_large) files.emplace(pod, *binding.named, followers(), stored);

  const bool bound = (files || !binding.grants.empty()) && !binding.broken() && !too_large;
  treatments.reserve(pod.references.size());
  for (const auto& reference : pod.references) {
    treatments.push_back(files && files->carries(reference) ? Treatment::projected
                         : outran_file_pointer(reference)   ? Treatment::denied
                                                            : access.treatment_of(reference, bound));
  }
  sub_paths = ungranted_sub_paths(pod, access, treatments);
  for (const auto& each : sub_paths) {
    treatments[each.source - pod.references.data()] = Treatment::denied;
    sub_path_sources_.insert(each.source);
  }
}

// The author's volumes that go on carrying the files when the pointer moves to another Secret.
std::vector<std::string_view> PlanParts::followers() {
  auto names = Notes(pod).volumes;
  if (stored == nullptr) return names;
  // Replacing the object drops the annotation.
  if (names.empty()) names = Notes(*stored).volumes;
  std::map<std::string_view, std::string_view> stored_secrets;
  for (const auto& volume : stored->volumes) {
    if (std::ranges::binary_search(names, volume.name))
      stored_secrets[volume.name] = volume.secret["secretName"].string();
  }
  // A writer who turns one to a Secret that is open, or granted, means it.
  for (const auto& reference : pod.references) {
    const auto before = stored_secrets.find(reference.owner);
    if (!reference.is_secret_volume() || before == stored_secrets.end() || before->second == reference.secret) continue;
    if (!access[reference].protected_as.empty() && access[reference].keys.empty()) continue;
    std::erase(names, reference.owner);
    if (!reference.source["items"]) continue;
    warnings.push_back({"exact-items", Severity::warning, pod.field(pod.volumes[reference.index]) / "secret" / "items",
                        "this volume no longer follows the pointer, and may still have its items",
                        "check that the new Secret has them"});
  }
  return names;
}

bool PlanParts::outran_file_pointer(const SecretReference& reference) const {
  const auto& [protected_as, keys] = access[reference];
  return files && keys.empty() && !protected_as.empty() && protected_as != reference.secret &&
         protected_as == files->projection.secret;
}

const Narrowing& PlanParts::narrowing() const {
  if (!narrowing_) narrowing_.emplace(pod, access, treatments);
  return *narrowing_;
}

Plan::Plan(const PodTemplate& pod, NamespaceState state, const PodTemplate* stored)
    : parts_(std::make_unique<PlanParts>(pod, std::move(state), stored)) {}
Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

const NamespaceState& Plan::state() const { return parts_->state; }
const Binding& Plan::binding() const { return parts_->binding; }
const std::vector<Treatment>& Plan::treatments() const { return parts_->treatments; }
bool Plan::any(Treatment treatment) const { return std::ranges::count(parts_->treatments, treatment) > 0; }

std::vector<KeyUse> Plan::has() const {
  std::vector<KeyUse> uses;
  for (const auto& reference : parts_->pod.references) {
    for (const auto key : reference.keys()) {
      uses.push_back(
          {reference.secret, key, parts_->access[reference].protected_as, &reference, parts_->treatment_of(reference)});
    }
  }
  return uses;
}

std::vector<KeyUse> Plan::gets() const {
  std::vector<KeyUse> uses;
  const SecretReference* projected = nullptr;
  for (const auto& reference : parts_->pod.references) {
    const auto treatment = parts_->treatment_of(reference);
    if (treatment == Treatment::projected && projected == nullptr) projected = &reference;
    if (treatment == Treatment::projected || treatment == Treatment::denied) continue;
    const Access& access = parts_->access[reference];
    const bool narrowed = treatment == Treatment::narrowed;
    if (narrowed && parts_->narrowing().too_large()) continue;
    const auto keys = narrowed && reference.takes_every_key() ? access.keys : reference.keys();
    for (const auto key : keys) {
      if (!narrowed || access.allows(key))
        uses.push_back({reference.secret, key, access.protected_as, &reference, treatment});
    }
  }
  if (const auto* projection = parts_->binding.projection()) {
    for (const auto& item : projection->items)
      uses.push_back({projection->secret, item.key, projection->secret, projected, Treatment::projected});
  }
  return uses;
}

json::Patch Plan::pod_patch() const { return parts_->narrowing().patch; }

// Stored templates hold this digest, so another formula would roll them all.
std::string Plan::grants_digest() const {
  auto lines = parts_->narrowing().edits_by_name;
  // A pointer is known by the keys that it gives, so that its copy under a new name adds nothing.
  std::map<std::string, std::set<std::string>> givers;  // By revision.
  for (const auto& pointer : parts_->binding.grants) {
    if (pointer->revision.empty()) continue;
    std::set<std::string_view> secrets;
    std::string keys;
    for (const auto& use : gets()) {
      if (!use.follows_revision_of(*pointer)) continue;
      secrets.insert(use.protected_as);
      keys += text::cat(use.secret, '/', use.key, ' ');
    }
    for (const auto secret : secrets) givers[pointer->revision_for(secret)].insert(keys);
  }
  // Without the count, a pointer could change to a revision that another has, and nothing would roll.
  for (const auto& [revision, pointers] : givers) {
    if (revision.empty()) continue;
    lines.push_back("revision " + json::Text(revision).str());
    if (pointers.size() > 1) lines.back() += text::cat(" x", pointers.size());
  }
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return lines.empty() ? "" : text::hex(text::sha256(text::join(lines, "\n")));
}

Mutation Plan::mutation() const {
  const auto& pod = parts_->pod;
  if (parts_->too_large || parts_->binding.broken()) return {};
  Mutation mutation{.warnings = parts_->warnings};
  // A Pod that will be denied keeps its references where its author put them, so that the denial can name them.
  if (pod.kind.is_pod() && (!any(Treatment::denied) || parts_->state.ns->mode == policy::Mode::warn)) {
    mutation.patch = pod_patch();
    warn_of_narrowing(*parts_, mutation.warnings);
  }
  auto annotations =
      parts_->files ? patch_files(*parts_->files, parts_->stored, mutation) : std::vector<pointer::Annotation>();
  if (pod.kind.role == Kind::Role::rolls) annotations.push_back({grants_digest_annotation, grants_digest()});
  set_annotations(pod, annotations, mutation.patch);
  return mutation;
}

std::optional<Mutation> Plan::mutation_at_pointers_mode() const {
  auto& files = parts_->files;
  const auto is_stricter = [&](const Volume& volume) {
    return files->carries(volume) && files->is_stricter_than_pointer(volume);
  };
  if (!files || std::ranges::none_of(parts_->pod.volumes, is_stricter)) return std::nullopt;
  Plan loose(parts_->pod, parts_->state, parts_->stored);
  loose.parts_->files->ignores_authors_modes = true;
  return loose.mutation();
}

Findings Plan::findings() const { return check_template(*parts_); }

Findings Plan::findings_after(const json::Patch& patch) const {
  if (patch.empty()) return findings();
  const auto patched = patch.applied_to(parts_->pod.object);
  // Only a list entry that is no object can make a patch miss.
  if (!patched) parts_->pod.node.reject(patched.error().message);
  const PodTemplate pod(parts_->pod.kind, patched->view());
  return Plan(pod, parts_->state).findings();
}

}  // namespace pinhole::projection
