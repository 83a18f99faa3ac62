#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "pinhole/json/view.h"
#include "pinhole/pointer/selector.h"

/// Kubernetes' RBAC, worked out from its objects as the API server does it. No other authorizer is known here.
namespace pinhole::rbac {

inline constexpr std::string_view api_group = "rbac.authorization.k8s.io";

/// What an access review asks about.
struct Access {
  std::string_view verb;
  std::string_view group;     ///< Empty for the core group.
  std::string_view resource;  ///< With any subresource: pods/exec.
  std::string_view ns;        ///< Empty for the whole cluster.
  std::string_view name;      ///< Empty for every object.
};

struct Subject {
  std::string kind;  ///< User, Group or ServiceAccount.
  std::string name;
  std::string ns;  ///< A ServiceAccount's.

  auto operator<=>(const Subject&) const = default;
};

/// Who makes a request.
struct Identity {
  std::string user;
  std::vector<std::string> groups;

  /// With the groups that the account's tokens have.
  static Identity of_account(std::string_view ns, std::string_view name);
  bool is(const Subject& subject) const;
};

/// The objects that a right is held for.
struct Names {
  bool all = false;
  std::set<std::string, std::less<>> listed;  ///< By resourceNames.

  bool contains(std::string_view name) const { return all || listed.contains(name); }
  bool empty() const { return !all && listed.empty(); }
};

/// A RoleBinding, or with no namespace a ClusterRoleBinding.
struct Binding {
  std::string name;
  std::string ns;
  std::string role;
  bool of_cluster_role = true;
  std::vector<Subject> subjects;

  bool binds(const Identity& who) const;
};

/// A set of Roles, ClusterRoles and bindings. It owns all that it holds, and many threads may read it at once.
class Policy {
 public:
  Policy() = default;
  /// Builds on `base`, so that many namespaces can share one set of cluster-wide objects.
  explicit Policy(std::shared_ptr<const Policy> base) : base_(std::move(base)) {}

  /// Adds an object, or replaces the one of its name. False for a kind that is not RBAC's. `ns` is the object's
  /// namespace, which the cluster-wide kinds ignore. Throws json::TypeError.
  bool add(std::string_view kind, std::string_view ns, json::View object);

  /// Does what a cluster would do to objects that were read from files: it adds cluster-admin, admin, edit and view
  /// where they are absent, with their rights to Secrets, Pods and ServiceAccounts only, and it fills each ClusterRole
  /// that has an aggregationRule. Call it after the last `add`, and never for a cluster's own objects.
  void complete();

  bool allows(const Identity& who, const Access& access) const { return names(who, access).contains(access.name); }
  /// The objects that `who` has the access to. `access.name` is ignored.
  Names names(const Identity& who, const Access& access) const;
  /// The objects that a binding gives the access to, wherever it applies. `access.name` and `access.ns` are ignored.
  Names names(const Binding& binding, const Access& access) const;

  /// The ClusterRoleBindings and the namespace's RoleBindings.
  std::vector<const Binding*> bindings_in(std::string_view ns) const;
  /// A binding to a role that is absent gives nothing.
  bool has_role_of(const Binding& binding) const { return role_of(binding) != nullptr; }

 private:
  using Words = std::vector<std::string>;
  struct Rule {
    Words verbs;
    Words groups;
    Words resources;
    Words names;

    bool concerns(const Access& access) const;
  };
  struct Role {
    std::vector<Rule> rules;
    std::map<std::string, std::string> labels;
    std::vector<pointer::Selector> aggregates;

    bool selects(const Role& other) const;
  };
  using Key = std::pair<std::string, std::string>;  ///< The namespace, then the name.

  static Role read_role(json::View object);
  const Role* role_of(const Binding& binding) const;
  void collect(const Binding& binding, const Access& access, Names& names) const;
  void add_default_roles();

  std::shared_ptr<const Policy> base_;
  std::map<Key, Role> roles_;
  std::map<Key, Binding> bindings_;
};

}  // namespace pinhole::rbac
