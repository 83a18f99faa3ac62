#include "write.h"

#include <algorithm>
#include <set>

#include "pinhole/admission/review.h"
#include "pinhole/base/distance.h"
#include "pinhole/base/names.h"
#include "pinhole/nodeclaim/rules.h"

namespace pinhole::offline {
namespace {

// Allows one edit only, because with two the real kinds Node and NodeClass would look like typos.
bool resembles(std::string_view kind, std::string_view known) {
  if (kind.size() > known.size() + 1 || kind.size() + 1 < known.size()) return false;
  const auto one = text::lower_case(kind);
  const auto other = text::lower_case(known);
  return std::ranges::is_permutation(one, other) || text::edit_distance(one, other) <= 1;
}

// Otherwise `kind: deployment` would pass, as a kind that no rule reads. A custom resource's group has a dot.
std::optional<std::string> misspelt_type(const manifest::Object& object, const policy::Config& config) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; };
  if (!std::ranges::all_of(object.kind, is_plain)) return text::cat(text::quoted(object.kind), " is no kind's name");
  constexpr std::string_view invented_groups[] = {"apps.k8s.io", "batch.k8s.io", "core.k8s.io"};
  if (object.group.find('.') != std::string_view::npos && std::ranges::count(invented_groups, object.group) == 0)
    return std::nullopt;

  std::vector<std::pair<std::string_view, std::string_view>> types = {{"v1", "ConfigMap"}, {"v1", "Namespace"}};
  for (const auto& kind : config.workloads.all()) types.emplace_back(kind.api_version, kind.name);
  if (std::ranges::count(types, std::pair(object.api_version, object.kind)) > 0) return std::nullopt;
  for (const auto& [api_version, kind] : types) {
    if (!resembles(object.kind, kind)) continue;
    return text::cat("Kubernetes has no ", object.kind, " in ", text::quoted(object.api_version),
                     "; write apiVersion: ", api_version, " and kind: ", kind);
  }
  return std::nullopt;
}

std::optional<std::string> misspelt_claim(const manifest::Object& object, const policy::Config& config) {
  if (!resembles(object.kind, "NodeClaim") || nodeclaim::is_claim(config, object.group, object.kind))
    return std::nullopt;

  std::vector groups = {policy::socialweb_group, policy::karpenter_group};
  for (const auto& configured : config.node_claims) groups.emplace_back(configured.group);
  const auto group = text::nearest(object.group, groups);
  if (group.empty()) return std::nullopt;
  if (object.group == group ? object.kind == "NodeClaim" : !text::is_typo_of(object.group, group)) return std::nullopt;
  return text::cat("there is no ", object.kind, " in ", text::quoted(object.group),
                   "; write kind: NodeClaim, in the group ", group);
}

// As Helm does, -n leaves an object in the namespace that it names.
std::string_view intended_namespace(const manifest::Object& object, const manifest::Build* build,
                                    std::string_view default_namespace) {
  if (build != nullptr && !build->ns.empty() && (build->replaces_ns || object.ns.empty())) return build->ns;
  return object.ns.empty() ? default_namespace : object.ns;
}

Result<std::string_view> namespace_for(const manifest::Object& object, std::string_view intended,
                                       const policy::Config& config) {
  const bool is_claim =
      nodeclaim::is_claim(config, object.group, object.kind) || object.is(policy::karpenter_group, "NodeClaim");
  if (is_claim && !object.ns.empty()) return fail("a NodeClaim has no namespace; remove this line");
  if (is_claim || manifest::is_cluster_scoped(object.group, object.kind)) return "";
  if (!text::is_dns_label(intended) && !manifest::has_variable(intended)) {
    return fail("the namespace ", text::quoted(intended),
                intended == object.ns ? "" : ", which its kustomization or Application sets,",
                " is no valid name; use lower-case letters, digits and '-'");
  }
  return intended;
}

using Types = std::set<std::pair<std::string_view, std::string_view>>;

tl::expected<policy::Request, manifest::InputError> request_of(const Write& write, std::string_view intended,
                                                               const policy::Config& config, Types& well_spelt) {
  const auto& object = *write.object;
  if (object.is_review()) {
    return admission::read_request(object.content, config).map_error([&](const Error& error) {
      return manifest::error_in(*write.source, {object.place.start, error.message});
    });
  }
  if (const std::pair type(object.api_version, object.kind); !well_spelt.contains(type)) {
    if (auto cause = misspelt_type(object, config)) return tl::unexpected(write.error_at({"kind"}, std::move(*cause)));
    if (auto cause = misspelt_claim(object, config)) return tl::unexpected(write.error_at({"kind"}, std::move(*cause)));
    well_spelt.insert(type);
  }
  const auto ns = namespace_for(object, intended, config);
  if (!ns) return tl::unexpected(write.error_at({"metadata", "namespace"}, ns.error().message));
  try {
    return admission::request_for(object.content, {}, *ns, config);
  } catch (const json::TypeError& error) {
    return tl::unexpected(write.error_at(error.path, error.what()));
  }
}

}  // namespace

manifest::InputError Write::error_at(const json::Path& field, std::string message) const {
  const bool from_review = !field.empty() && field.steps().front().key == "request";
  const auto path = object->is_review() && !from_review ? json::Path{"request", "object"} / field : field;
  return manifest::error_in(*source, {manifest::locate(*object, path).start, std::move(message)});
}

std::vector<Write> writes_of(manifest::Inputs& inputs, std::string_view default_namespace,
                             const policy::Config& config) {
  std::size_t objects = 0;
  for (const auto& file : inputs.files) objects += file->objects.size();
  std::vector<Write> writes;
  writes.reserve(objects);
  Types well_spelt;
  const auto add = [&](Write write, std::size_t first_of_object, const manifest::Build* build) {
    auto request = request_of(write, intended_namespace(*write.object, build, default_namespace), config, well_spelt);
    if (!request) {
      inputs.errors.push_back(std::move(request.error()));
      return false;
    }
    // kustomize also gives its namespace to a Namespace, as its name.
    if (build != nullptr && build->replaces_ns && write.object->is("", "Namespace")) request->name = build->ns;
    auto same = std::find_if(
        writes.begin() + static_cast<std::ptrdiff_t>(first_of_object), writes.end(), [&](const Write& other) {
          return other.request.scope.ns == request->scope.ns && other.request.name == request->name;
        });
    if (same == writes.end()) {
      write.request = *request;
      write.workload = config.workloads.find(request->group, request->kind);
      same = writes.insert(same, std::move(write));
    }
    if (build != nullptr) same->builds.push_back(build);
    return true;
  };
  for (const auto& file : inputs.files) {
    for (const auto& object : file->objects) {
      const auto first = writes.size();
      if (file->builds.empty())
        add({.source = &file->source, .object = &object, .unlisted = file->unlisted}, first, nullptr);
      for (const auto& build : file->builds) {
        if (!add({&file->source, &object}, first, &build)) break;
      }
    }
  }
  return writes;
}

std::string_view name_in(json::View object) {
  const auto metadata = manifest::member_of(object, "metadata");
  const auto name = manifest::string_in(metadata, "name");
  return name.empty() ? manifest::string_in(metadata, "generateName") : name;
}

}  // namespace pinhole::offline
