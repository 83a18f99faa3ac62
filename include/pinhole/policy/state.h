#pragma once

#include <functional>
#include <string_view>

#include "pinhole/pointer/change.h"
#include "pinhole/pointer/pointer.h"
#include "pinhole/policy/claims.h"
#include "pinhole/policy/namespace.h"
#include "pinhole/policy/request.h"
#include "pinhole/policy/rights.h"

namespace pinhole::policy {

enum class Freshness {
  last_known,  ///< Of any age. It never waits and never fails.
  recent,      ///< Under about 10 s old: enough to wave a request through.
  cached,      ///< From the API server's cache, read after this call began. It trails etcd by a moment.
  fresh,       ///< From a consistent read that began after this call did.
};

/// Offline, RBAC cannot be asked.
enum class Permission { granted, refused, unknown };

/// What a Namespace must say before a pointer is written: it has the mode label, and records these.
struct Enrolment {
  std::string_view pointer;          ///< The name of the one that is written.
  std::vector<std::string> secrets;  ///< To stay protected.
  std::optional<pointer::Withdrawal> withdrawal;
};

struct Enrolled {
  bool withdrawal_recorded = true;  ///< False if there was one, and no room for it.
};

/// The part of State that says what a template may mount.
class PointerState {
 public:
  virtual ~PointerState() = default;

  /// Never null.
  virtual Result<NamespaceRef> namespace_of(Scope scope, Freshness freshness) = 0;
  /// Never null.
  virtual Result<pointer::PointerSetRef> pointers(Scope scope, Freshness freshness) = 0;
  /// The same, but QingLong's may be only recent, which spares a list.
  virtual Result<pointer::PointerSetRef> native_pointers(Scope scope, Freshness freshness) {
    return pointers(scope, freshness);
  }
  /// Null if no pointer has that name.
  virtual Result<pointer::PointerRef> pointer(Scope scope, std::string_view name, Freshness freshness) = 0;
  /// Whether a fresh list takes about as long as a read of one pointer.
  virtual bool lists_quickly() const { return true; }
};

/// The part of State that says who has which rights.
class RightsState {
 public:
  virtual ~RightsState() = default;

  /// One access review.
  virtual Result<Permission> may(const User& user, Scope scope, const Right& right) = 0;
  /// False where `may` could only answer `unknown`.
  virtual bool can_ask_rbac() const { return true; }

  /// The namespace's RoleBindings and the Roles that they give to `who`, as the API server's cache has them, over
  /// cluster-wide objects that may be a few seconds old. Null if they cannot be read here.
  using Roles = std::shared_ptr<const rbac::Policy>;
  virtual Result<Roles> roles(Scope /*scope*/, const rbac::Identity& /*who*/) { return nullptr; }

  /// Calls `ask` with each index below `count`, and starts no more calls once one has returned false. They start in
  /// order, and may run on several threads at once.
  virtual void overlap(std::size_t count, const std::function<bool(std::size_t)>& ask) {
    for (std::size_t index = 0; index < count && ask(index);) ++index;
  }

  /// What `answer` says, unless it said yes to this question of this user's a few seconds ago.
  using Answer = std::function<Result<bool>()>;
  virtual Result<bool> remembering_yes(const User& /*user*/, Scope /*scope*/, std::string_view /*question*/,
                                       const Answer& answer) {
    return answer();
  }
};

/// All that the rules know beyond the request: a live cluster, or a set of files. A failed Result means
/// "cannot know", never "absent". A live State is called from many threads at once.
class State : public PointerState, public RightsState {
 public:
  /// Prepares for an admitted write to a pointer. Called only for a proven request that is no dry run.
  virtual Result<Enrolled> enrol(Scope scope, const Enrolment& enrolment) = 0;
  /// Tells operators of an admitted write to a pointer, on the same terms. A failure does not stop the write.
  virtual void record_key_change(const Request& /*request*/, const pointer::KeyChange& /*change*/) {}
  /// Adds to the namespace's untrusted templates, or takes from them, on the same terms.
  virtual Result<void> set_untrusted(Scope /*scope*/, std::string_view /*id*/, bool /*untrusted*/) {
    return fail("checking writes nothing");
  }

  /// Deletes the Pod that has this metadata, on the same terms, and gives it `grace` to stop.
  virtual Result<void> delete_pod(Scope /*scope*/, json::View /*metadata*/, std::chrono::seconds /*grace*/) {
    return fail("checking writes nothing");
  }

  /// Visits each workload that makes Pods and that no other workload controls.
  using Visit = std::function<void(const workload::Kind& kind, json::View object)>;
  virtual Result<void> each_workload(const workload::Kinds& kinds, Scope scope, const Visit& visit) = 0;
  /// Visits those that can be read here. They serve only to warn, so a failure is not told.
  virtual void each_service_account(Scope /*scope*/, const std::function<void(json::View)>& /*visit*/) {}

  /// Leases and quotas.
  virtual ClaimState& claims() = 0;
  virtual Time now() { return claims().now(); }
};

}  // namespace pinhole::policy
