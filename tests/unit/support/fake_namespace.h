#pragma once

#include <map>
#include <set>

#include "pinhole/pointer/read.h"
#include "pinhole/projection/admit.h"
#include "support/json.h"

namespace pinhole::test {

using text::cat;

inline json::Document vector_named(const std::string& name) { return load(cat("tests/vectors/", name, ".json")); }

inline json::Document native(const std::string& items, const std::string& name = "mailer",
                             const std::string& more = "'secret':'s'") {
  return parse(cat("{'metadata':{'name':'", name, "','labels':{'pinhole.dev/active':'v1'}},'data':{'items':'", items,
                   "',", more, "}}"));
}

inline constexpr auto bound = "'labels':{'pinhole.dev/pointer':'mailer'}";
inline constexpr auto app = "'containers':[{'name':'app'}]";

/// A Deployment, or any kind with its template at spec.template.
inline json::Document deployment(const std::string& spec = app, const std::string& metadata = bound) {
  return parse(
      cat("{'metadata':{'name':'web'},'spec':{'template':{'metadata':{", metadata, "},'spec':{", spec, "}}}}"));
}

inline json::Document pod(const std::string& spec = app, const std::string& metadata = bound) {
  return parse(cat("{'metadata':{", metadata, "},'spec':{", spec, "}}"));
}

inline json::View spec_of(const json::Document& workload) { return workload["spec"]["template"]["spec"]; }
inline json::View annotations_of(const json::Document& workload) {
  return workload["spec"]["template"]["metadata"]["annotations"];
}

inline json::Document edited(const json::Document& object, const std::string& path, const std::string& value) {
  json::Patch patch;
  value.empty() ? patch.remove(path) : patch.add(path, parse(value).view());
  return patch.applied_to(object.view()).value();
}

/// "rule field, rule field", without the template's prefix.
inline std::string places(const policy::Findings& findings, policy::Severity severity = policy::Severity::error) {
  std::vector<std::string> parts;
  for (const auto& finding : findings) {
    const auto field = finding.field.str().substr(finding.field.str().starts_with("spec.template.") ? 14 : 0);
    if (finding.severity == severity) parts.push_back(cat(finding.rule, ' ', field));
  }
  return text::join(parts, ", ");
}

/// One namespace, "plugins", in memory. It starts with the native pointer mailer: keys a and b of Secret s.
class FakeNamespace : public policy::State {
 public:
  FakeNamespace() { publish(native("a\\nb").view()); }

  void publish(json::View config_map) {
    const auto read = std::make_shared<const pointer::Pointer>(pointer::read_pointer(config_map, "plugins"));
    truth = std::make_shared<const pointer::PointerSet>(truth->with(read->name, read));
  }
  void publish_vector(const std::string& name) { publish(vector_named(name)["configMap"]); }
  void withdraw(std::string_view name) {
    truth = std::make_shared<const pointer::PointerSet>(truth->with(name, nullptr));
  }
  /// From now on only fresh reads see what is published.
  void stall() { snapshot = truth; }

  policy::Request request(json::View object, json::View old = {}) const {
    return {.operation = !object ? policy::Operation::remove
                         : old   ? policy::Operation::update
                                 : policy::Operation::create,
            .scope = {.ns = "plugins"},
            .object = object,
            .old_object = old,
            .user = {user},
            .dry_run = dry_run,
            .proven = proven};
  }
  const workload::Kind& workload_kind() const {
    return *std::ranges::find(workload::Kinds().all(), kind, &workload::Kind::name);
  }
  projection::Mutation mutation(const json::Document& object, json::View old = {}) {
    return projection::mutate_workload(workload_kind(), request(object.view(), old), *this).value();
  }
  json::Document mutated(const json::Document& object, json::View old = {}) {
    return mutation(object, old).patch.applied_to(object.view()).value();
  }
  policy::Findings validate(const json::Document& object, json::View old = {}) {
    return projection::validate_workload(workload_kind(), request(object.view(), old), *this).value();
  }
  /// Mutates, then validates.
  policy::Findings admit(const json::Document& object, json::View old = {}) {
    return validate(mutated(object, old), old);
  }
  policy::Findings write_pointer(json::View object, json::View old = {}) {
    return projection::validate_pointer({}, request(object, old), *this).value();
  }

  Result<policy::NamespaceRef> namespace_of(policy::Scope, policy::Freshness freshness) override {
    return seen(freshness).map([&](const auto&) { return std::make_shared<const policy::Namespace>(settings); });
  }
  Result<pointer::PointerSetRef> pointers(policy::Scope, policy::Freshness freshness) override {
    return seen(freshness);
  }
  Result<pointer::PointerRef> pointer(policy::Scope, std::string_view name, policy::Freshness freshness) override {
    return seen(freshness).map([&](const auto& set) { return set->find(name); });
  }
  Result<policy::Permission> may(const policy::User& who, policy::Scope scope, const policy::Right& right) override {
    ++access_reviews;
    const auto account = who.account();
    const auto identity =
        account ? rbac::Identity::of_account(account->ns, account->name) : rbac::Identity{std::string(who.name)};
    const bool own =
        who.name == user && (verbs.contains(right.verb) || (reads_secrets && right == policy::get_secrets));
    return own || rbac->allows(identity, right.in(scope.ns)) ? policy::Permission::granted : otherwise;
  }
  Result<Roles> roles(policy::Scope, const rbac::Identity&) override { return rbac; }
  Result<void> set_untrusted(policy::Scope, std::string_view id, bool untrusted) override {
    untrusted ? settings.untrusted.add(id, now()) : settings.untrusted.remove(id);
    return {};
  }
  /// Gives a user one right in the namespace, through RBAC's objects.
  void allow(const std::string& who, const policy::Right& right) {
    const auto name = cat(who, right.verb, right.resource, right.name);
    const auto names = right.name.empty() ? json::Array() : json::Array{right.name};
    const auto* ns = right.cluster_wide ? "" : "plugins";
    rbac->add("ClusterRole", ns,
              parse(cat("{'metadata':{'name':'", name, "'},'rules':[{'verbs':['", right.verb, "'],'apiGroups':['",
                        right.group, "'],'resources':['", right.resource, "'],'resourceNames':", names.str(), "}]}"))
                  .view());
    rbac->add(right.cluster_wide ? "ClusterRoleBinding" : "RoleBinding", ns,
              parse(cat("{'metadata':{'name':'", name, "'},'roleRef':{'kind':'ClusterRole','name':'", name,
                        "'},'subjects':[{'kind':'User','name':'", who, "'}]}"))
                  .view());
  }
  Result<policy::Enrolled> enrol(policy::Scope, const policy::Enrolment& enrolment) override {
    enrolments.push_back(cat(enrolment.pointer, ':', text::join(enrolment.secrets, ",")));
    if (enrolment.withdrawal) settings.withdrawals.push_back(*enrolment.withdrawal);
    std::ranges::copy(enrolment.secrets, std::back_inserter(settings.protected_secrets));
    return policy::Enrolled{};
  }
  Time now() override { return Time(std::chrono::hours(1)); }
  Result<void> each_workload(const workload::Kinds& kinds, policy::Scope, const Visit& visit) override {
    for (const auto& workload : stored) visit(*kinds.find("apps", "Deployment"), workload.view());
    return {};
  }
  policy::ClaimState& claims() override { throw std::logic_error("no rule about pointers reads claims"); }

  std::string_view kind = "Deployment";
  std::string user = "ann";
  bool proven = true;
  bool dry_run = false;
  bool reachable = true;
  policy::Namespace settings;
  std::set<std::string_view> verbs;
  bool reads_secrets = true;  ///< As the role edit does, so that only the tests of rights need grant any.
  std::shared_ptr<rbac::Policy> rbac = std::make_shared<rbac::Policy>();
  int access_reviews = 0;
  policy::Permission otherwise = policy::Permission::refused;
  std::vector<json::Document> stored;
  std::vector<std::string> enrolments;
  int fresh_reads = 0;

 private:
  Result<pointer::PointerSetRef> seen(policy::Freshness freshness) {
    if (!reachable && freshness != policy::Freshness::last_known) return fail("connection refused");
    fresh_reads += freshness == policy::Freshness::fresh ? 1 : 0;
    return snapshot && freshness != policy::Freshness::fresh ? snapshot : truth;
  }

  pointer::PointerSetRef truth = std::make_shared<const pointer::PointerSet>();
  pointer::PointerSetRef snapshot;
};

}  // namespace pinhole::test
