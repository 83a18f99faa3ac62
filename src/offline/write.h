#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "pinhole/manifest/inputs.h"
#include "pinhole/pointer/pointer.h"
#include "pinhole/policy/config.h"
#include "pinhole/policy/request.h"
#include "pinhole/workload/pod_template.h"

namespace pinhole::offline {

/// One object of a file, as a request to the cluster. It points into the Inputs.
struct Write {
  using Identity = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view, std::string_view>;

  const manifest::Source* source = nullptr;
  const manifest::Object* object = nullptr;
  policy::Request request;                   ///< With the object as it is written.
  std::optional<json::Document> fetched;     ///< Owns the request's old object, if that came from the cluster.
  std::optional<json::Document> merged;      ///< What an UPDATE would really store.
  const workload::Kind* workload = nullptr;  ///< Null if it is none.
  pointer::PointerRef pointer;
  std::vector<const manifest::Build*> builds;  ///< Those that put the object in this namespace.
  bool unlisted = false;                       ///< As its file is.

  json::View to_store() const { return merged ? merged->view() : request.object; }
  bool is_core(std::string_view kind) const { return request.kind == kind && request.group.empty(); }
  bool is_workload() const { return workload != nullptr; }
  bool is_built_with(const Write& other) const {
    return std::ranges::find_first_of(builds, other.builds, {}, &manifest::Build::root, &manifest::Build::root) !=
           builds.end();
  }
  Identity identity() const {
    return {request.name, request.kind, request.group, request.scope.ns, request.scope.cluster};
  }
  manifest::Location location() const { return source->location(object->place.start); }
  manifest::InputError error_at(const json::Path& field, std::string message) const;
};

/// A CREATE for each object, or what a review asks. An object that is built into several namespaces gives one for each.
/// What is faulty goes to `inputs.errors` instead.
std::vector<Write> writes_of(manifest::Inputs& inputs, std::string_view default_namespace,
                             const policy::Config& config);

/// An object's name, or else its generateName.
std::string_view name_in(json::View object);

}  // namespace pinhole::offline
