#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

#include "pinhole/base/time.h"
#include "pinhole/kube/client.h"
#include "pinhole/projection/account_pull_secrets.h"
#include "pinhole/workload/kinds.h"

namespace pinhole::cluster {

inline constexpr std::string_view failed_create = "FailedCreate";
inline constexpr std::string_view failed_mount = "FailedMount";

/// Where a survey gets a namespace's objects: from lists, from watches, or from a test.
class ObjectSource {
 public:
  /// `arrived` is when a watch saw the object appear, and long ago if it was listed.
  using Visit = std::function<void(json::View object, Time arrived)>;

  virtual ~ObjectSource() = default;
  /// A custom kind that is absent or forbidden has no objects. Its Pods are read all the same.
  virtual Result<void> each_object(const workload::Kind& kind, std::string_view ns, const Visit& visit) = 0;
  /// `reason` is one of the two above.
  virtual Result<void> each_event(std::string_view reason, std::string_view ns, const Visit& visit) = 0;
};

/// Lists afresh at each call.
class ListedObjects : public ObjectSource {
 public:
  explicit ListedObjects(kube::Client& client, std::stop_token stop = {}, std::string_view logical_cluster = {})
      : client_(client), stop_(std::move(stop)), cluster_(logical_cluster) {}

  Result<void> each_object(const workload::Kind& kind, std::string_view ns, const Visit& visit) override;
  Result<void> each_event(std::string_view reason, std::string_view ns, const Visit& visit) override;
  /// Adds the namespace's accounts to `found`. False if the reader may not list them.
  Result<bool> read_accounts(std::string_view ns, projection::AccountPullSecrets& found);

 private:
  kube::Client& client_;
  std::stop_token stop_;
  std::string cluster_;
};

}  // namespace pinhole::cluster
