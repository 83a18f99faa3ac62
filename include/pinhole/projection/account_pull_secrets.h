#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "pinhole/json/document.h"
#include "pinhole/projection/assess.h"

namespace pinhole::projection {

/// The imagePullSecrets of one namespace's ServiceAccounts. The API server adds them to each Pod that names none of its
/// own, so no template shows them. Methods that take an object throw json::TypeError.
class AccountPullSecrets {
 public:
  /// Whether its Pods are yet to get those of their account.
  static bool apply_to(const workload::PodTemplate& pod);

  /// It replaces an account of the same name. With `keep`, it holds only the Secrets for which that is true.
  void add(json::View account, const std::function<bool(std::string_view)>& keep = {});
  bool knows(std::string_view account) const { return by_account_.contains(account); }
  bool adds_to(const workload::PodTemplate& pod) const;

  /// The object with them in its template; absent if it gets none.
  std::optional<json::Document> added_to(const workload::PodTemplate& pod) const;
  /// As assess(), with the keys and the violations that they bring, at the field `serviceAccountName`. Those violations
  /// come last.
  Assessment assess(const workload::PodTemplate& pod, const NamespaceState& state) const;

 private:
  std::map<std::string, std::set<std::string>, std::less<>> by_account_;
};

}  // namespace pinhole::projection
