// privileged-account: a Pod has its ServiceAccount's rights, so its writer must have each of policy::ways_to_keys that
// the account has. Whoever may impersonate the account, or get every Secret in the namespace, passes.
#include <functional>
#include <optional>

#include "pinhole/json/document.h"
#include "rules/permission.h"
#include "rules/rules.h"

namespace pinhole::projection {
namespace {

using policy::Permission;
using policy::Right;

class AccountCheck {
 public:
  AccountCheck(const PodTemplate& pod, const NamespaceState& state, WriterRights& writer, Findings& findings)
      : pod_(pod),
        state_(state),
        writer_(writer),
        findings_(findings),
        scope_(writer.request.scope),
        name_(pod.service_account()),
        identity_(rbac::Identity::of_account(scope_.ns, name_)) {}

  // Whether the writer may run as the account. If not, or if that cannot be known, there is a finding.
  Result<bool> run() {
    // This only saves asking first. Whether the writer may get every Secret is asked afresh before any denial.
    const auto seems_limited = writer_.state.remembering_yes(writer_.request.user, scope_, "seems limited", [&] {
      return writer_.has_any({policy::get_secrets}).map(std::logical_not());
    });
    if (!seems_limited) return failure(seems_limited);
    if (!*seems_limited) return true;
    auto passes = has_rights_of_account();
    if (passes && (*passes || !lacked_)) return passes;
    const auto impersonate = Right{"impersonate", "", "serviceaccounts", name_};
    auto needs_no_comparison = writer_.has_any({policy::get_secrets, impersonate});
    if (!needs_no_comparison || *needs_no_comparison) return needs_no_comparison;
    if (!passes) return passes;
    report(Severity::error, text::cat("has ", *lacked_, which_the_writer_lacks(writer_.request)),
           "choose an account without that right. To let the writer act as this one, " +
               how_to_grant(impersonate, writer_.request));
    return false;
  }

 private:
  Result<bool> has_rights_of_account() {
    auto info = json::Document::parse(json::Object{{"groups", json::Array::of(identity_.groups)}}.str());
    if (!info) return failure(info);
    const policy::User account{identity_.user, info->view()};

    // Most accounts have none of the ways, so all that it takes to learn that is asked together.
    const auto ways = policy::ways_to_keys();
    Result<policy::State::Roles> roles;
    std::vector<Result<Permission>> reviews(ways.size(), Permission::unknown);
    writer_.state.overlap(1 + ways.size(), [&](std::size_t index) {
      if (index == 0) {
        roles = writer_.state.roles(scope_, identity_);
        return roles && *roles;
      }
      const auto& way = ways[index - 1];
      const bool is_asked = way.reviewed && !writer_.is_known_to_have(way.right);
      auto& review = reviews[index - 1];
      review = is_asked ? writer_.state.may(account, scope_, whole_right_of(way)) : Permission::refused;
      return review && *review != Permission::unknown;
    });
    if (!roles) return failure(roles);
    if (!*roles) return unchecked();

    for (std::size_t index = 0; index < ways.size(); ++index) {
      const auto& way = ways[index];
      if (!reviews[index]) return failure(reviews[index]);
      const auto names = (*roles)->names(identity_, way.right.in(scope_.ns));
      std::vector<Right> candidates;
      if (names.all || *reviews[index] != Permission::refused) candidates.push_back(whole_right_of(way));
      for (const auto& name : names.listed) {
        if (leads_to_keys(way, name)) candidates.push_back(way.right.named(name));
      }
      for (const auto& right : candidates) {
        auto covered = is_covered(account, right, reads_secrets(way));
        if (!covered || !*covered) return covered;
      }
    }
    return true;
  }

  // The lists only say what is worth asking: the cluster-wide ones may be a few seconds old.
  Result<bool> is_covered(const policy::User& account, const Right& right, bool only_reads) {
    if (writer_.is_known_to_have(right.named(""))) return true;
    const auto held = writer_.state.may(account, scope_, right);
    if (!held) return failure(held);
    if (*held == Permission::refused) return true;
    if (*held == Permission::unknown) return unchecked();
    auto shared = writer_.has_any({right.named(""), right, only_reads ? policy::get_secrets.named(right.name) : right});
    if (shared && !*shared) lacked_ = "the verb " + right.str();
    return shared;
  }

  Right whole_right_of(const policy::WayToKeys& way) const {
    return way.right.resource.starts_with("namespaces") ? way.right.named(scope_.ns) : way.right;
  }

  static bool reads_secrets(const policy::WayToKeys& way) { return way.direct && way.right.resource == "secrets"; }

  bool leads_to_keys(const policy::WayToKeys& way, std::string_view name) const {
    const auto& right = way.right;
    if (right.resource == "secrets") return reads_secrets(way) && !state_.protected_as(name).empty();
    if (right.resource.starts_with("namespaces")) return name == scope_.ns;
    if (right.resource.starts_with("serviceaccounts")) return name != name_;
    return right != policy::bypass_pointers;
  }

  bool unchecked() {
    report(Severity::note,
           "was not compared with the writer, which takes the rights to list RBAC's objects and to create "
           "SubjectAccessReviews",
           "");
    return false;
  }

  void report(Severity severity, std::string_view predicate, std::string fix) {
    findings_.push_back({"privileged-account", severity, pod_.field({"spec", "serviceAccountName"}),
                         text::cat("ServiceAccount ", text::quoted(name_), ' ', predicate), std::move(fix)});
  }

  const PodTemplate& pod_;
  const NamespaceState& state_;
  WriterRights& writer_;
  Findings& findings_;
  policy::Scope scope_;
  std::string_view name_;
  rbac::Identity identity_;
  std::optional<std::string> lacked_;
};

}  // namespace

Result<void> check_privileged_account(const PodTemplate& pod, const NamespaceState& state, WriterRights& writer,
                                      Findings& findings) {
  const auto& request = writer.request;
  const auto own = request.user.account();
  const bool is_own = own && own->ns == request.scope.ns && own->name == pod.service_account();
  if (is_own || !state.ns->enrolled) return {};
  return writer.state
      .remembering_yes(request.user, request.scope, text::cat("run as ", pod.service_account()),
                       [&] { return AccountCheck(pod, state, writer, findings).run(); })
      .map([](bool) {});
}

}  // namespace pinhole::projection
