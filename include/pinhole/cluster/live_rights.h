#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "pinhole/cluster/shared_read.h"
#include "pinhole/kube/client.h"
#include "pinhole/policy/state.h"

/// What a live cluster says of rights. Everything here is safe from any thread.
namespace pinhole::cluster {

/// A yes that is kept may rest on another, or on a list that is kept. Twice this is still under the promised 10 s.
inline constexpr std::chrono::seconds rights_kept_for{4};

/// One access review. A user with no name and no userInfo is the client's own. It fails if an authorizer that might
/// have said yes could not be asked.
Result<policy::Permission> review_access(kube::Client& client, const policy::User& user, policy::Scope scope,
                                         const policy::Right& right);

/// Adds the namespace's Roles and RoleBindings; with no namespace, the ClusterRoles and ClusterRoleBindings.
Result<void> list_roles(kube::Client& client, policy::Scope scope, const kube::Options& options, rbac::Policy& roles);

/// RBAC's objects for reviews: see policy::RightsState::roles.
class LiveRoles {
 public:
  explicit LiveRoles(std::shared_ptr<kube::Client> client) : client_(std::move(client)) {}

  Result<policy::State::Roles> of(policy::Scope scope, const rbac::Identity& who);

 private:
  struct Kept {
    policy::State::Roles roles;
    std::chrono::steady_clock::time_point until;
  };

  Result<policy::State::Roles> cluster_wide(std::string_view cluster);
  /// A namespace's RoleBindings over `base`, or with no base the cluster-wide objects.
  Result<policy::State::Roles> list(policy::Scope scope, const policy::State::Roles& base);

  std::shared_ptr<kube::Client> client_;
  SharedRead<policy::State::Roles> reads_;
  std::mutex mutex_;
  std::map<std::string, Kept, std::less<>> by_cluster_;
};

/// The questions about rights that were answered with yes a moment ago, by the user's whole identity.
class RecentYeses {
 public:
  using Clock = std::chrono::steady_clock;
  /// Past this, a new yes is not kept until old ones expire.
  static constexpr std::size_t capacity = 10'000;

  Result<bool> or_else(const policy::User& user, policy::Scope scope, std::string_view question,
                       const policy::State::Answer& answer, Clock::time_point now = Clock::now());

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Clock::time_point> until_;  ///< By a digest of user, namespace and question.
  Clock::time_point next_sweep_;
};

}  // namespace pinhole::cluster
