#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "pinhole/manifest/build.h"
#include "pinhole/manifest/object.h"

namespace pinhole::manifest {

/// Bad input, at a place that people can find.
struct InputError : Location {
  InputError(Location where, std::string why) : Location(std::move(where)), message(std::move(why)) {}
  std::string message;
};

InputError error_in(const Source& source, Problem problem);

/// Something that may lead to Pods, though no verdict covers them.
struct NotJudged : Location {
  std::string kind;  ///< An object's kind, or words such as "Helm chart".
  std::string name;
  std::string_view fix;  ///< How to have it judged. A string literal.
  bool left_out = true;  ///< Otherwise the object itself has a verdict, and only its Pods have none.
};

/// The files of a list of paths, in their order. Moving it keeps pointers to its files and objects valid.
struct Inputs {
  struct File {
    Source source;
    bool named_outright = false;
    std::vector<Parsed<Document>> documents;
    std::vector<Object> objects;
    std::vector<Build> builds;  ///< Empty if nothing in the input builds it.
    bool unlisted = false;      ///< Nothing builds it, though a kustomization is in its folder or above.
  };

  std::vector<std::unique_ptr<File>> files;
  std::vector<InputError> errors;
  std::vector<std::string> skipped;  ///< In folders: files that are no manifests, linked folders, and the excluded.
  std::vector<NotJudged> not_judged;
  /// Why the files as they are written are not what kustomize, Flux or Argo CD would apply.
  std::vector<InputError> unlike_builds;
  /// Flux Kustomizations and Argo CD Applications whose folder is part of the input.
  std::set<const Object*> followed;
};

/// A path is a file, `-` for standard input, or a folder, whose .yaml, .yml and .json files are read at any depth and
/// in the order of their names. Then come the other local files that their kustomizations lead to.
/// It reads on past every error, and uses several threads for large input.
/// In folders, it skips what has a name or a path that matches one of the shell patterns `excluded`, and leaves
/// charts' templates and kustomize's patches unread. Input that passes `budget` gives that one error and nothing else.
Inputs read_inputs(std::span<const std::string> paths, std::span<const std::string> excluded, InputBudget& budget);

inline Inputs read_inputs(std::span<const std::string> paths, std::span<const std::string> excluded) {
  InputBudget budget;
  return read_inputs(paths, excluded, budget);
}

}  // namespace pinhole::manifest
