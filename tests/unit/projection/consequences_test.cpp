#include "support/fake_namespace.h"

using namespace pinhole;
using namespace pinhole::test;

namespace {

json::Document granting(const std::string& name, const std::string& lines, const std::string& selector = "") {
  return parse(cat("{'metadata':{'name':'", name, "','labels':{'pinhole.dev/active':'v1'}},'data':{'grants':'", lines,
                   "'", selector.empty() ? "" : cat(",'selector':'", selector, "'"), "}}"));
}

}  // namespace

TEST_CASE("a pointer's writer learns which workloads a new mode or path harms") {
  FakeNamespace fake;
  fake.verbs = {"publish"};
  fake.stored.push_back(
      fake.mutated(deployment("'securityContext':{'runAsUser':1000},'volumes':[{'name':'cfg'}],"
                              "'containers':[{'name':'app','volumeMounts':[{'name':'cfg','mountPath':'/cfg'}]}]")));
  const auto move = [&](const std::string& to, const std::string& from = "") {
    return fake.write_pointer(native("a", "mailer", "'secret':'s'" + to).view(),
                              native("a\\nb", "mailer", "'secret':'s'" + from).view());
  };
  const auto warned = [&](const std::string& to, const std::string& from = "") {
    return places(move(to, from), policy::Severity::warning);
  };

  CHECK(warned("").empty());
  CHECK(warned(",'mountPath':'/keys'").empty());
  CHECK(warned(",'mode':'0440'") == "file-mode data");
  CHECK(contains(move(",'mode':'0440'").at(0).sentence(), "in Deployment/web, container \"app\" is not root"));
  CHECK(warned(",'mode':'0400'", ",'mode':'0440'").empty());
  CHECK(contains(move(",'mountPath':'/cfg'").at(0).sentence(), "the next Pods of Deployment/web would be denied"));
  CHECK(warned(",'mountPath':'/run/secrets'") == "exact-mount data");
  CHECK(places(move(",'mountPath':'/cfg'")) == "exact-mount data.mountPath");
  fake.settings.mode = policy::Mode::warn;
  CHECK(warned(",'mountPath':'/cfg'") == "exact-mount data");
}

TEST_CASE("a pointer's writer learns which workloads lose keys that the write does not name") {
  FakeNamespace fake;
  fake.verbs = {"publish"};
  const auto own = granting("web", "db/password", "app=web");
  fake.publish(own.view());
  fake.publish(granting("common", "db/host", "*").view());
  fake.stored.push_back(
      deployment("'containers':[{'name':'app','envFrom':[{'secretRef':{'name':'db'}},{'secretRef':{'name':'smtp','"
                 "optional':true}}]}]",
                 "'labels':{'app':'web'}"));
  const auto told = [&](json::View object, json::View old = {}) {
    const auto findings = fake.write_pointer(object, old);
    CHECK(!policy::denies(findings));
    return findings.empty() ? "" : findings.front().message;
  };

  CHECK(told({}, own.view()).starts_with("the next Pods of Deployment/web will go without db/password,"));
  fake.settings = {};
  CHECK(
      contains(told(granting("other", "smtp/password", "app=other").view()), "Deployment/web will go without smtp/*"));
  CHECK(told(granting("web", "", "app=web").view(), own.view()).empty());
  CHECK(told(granting("web", "db/password\\nsmtp/password", "app=web").view(), own.view()).empty());
  fake.settings.mode = policy::Mode::audit;
  CHECK(told({}, own.view()) == "the next Pods of Deployment/web would go without db/password");
}

TEST_CASE("so does one who revokes a generated Secret's key where every Secret is protected") {
  FakeNamespace fake;
  fake.verbs = {"publish"};
  fake.settings.protected_secrets = {"*"};
  fake.stored.push_back(deployment("'containers':[{'name':'app','envFrom':[{'secretRef':{'name':'db-7c2f9hbk5m'}}]}]",
                                   "'labels':{'app':'web'}"));
  const auto findings =
      fake.write_pointer(granting("web", "", "app=web").view(), granting("web", "db-7c2f9hbk5m/a", "app=web").view());
  CHECK(places(findings, policy::Severity::warning) == "protected-secret data");
}

TEST_CASE("grants do not take the place of a file pointer that binds a workload") {
  FakeNamespace fake;
  fake.verbs = {"publish"};
  const auto files = native("a\\nb");
  const auto grants = granting("mailer", "s/a\\ns/b");
  CHECK(fake.write_pointer(grants.view(), files.view()).empty());
  fake.stored.push_back(fake.mutated(deployment()));
  CHECK(places(fake.write_pointer(grants.view(), files.view())) == "pointer-succession data.grants");
  CHECK(places(fake.write_pointer(grants.view())) == "pointer-succession data.grants");
  CHECK(places(fake.write_pointer(granting("renamed", "s/a", "app=web").view())).empty());
  // One that was converted all the same can still revoke.
  CHECK(places(fake.write_pointer(granting("mailer", "").view(), grants.view())).empty());
  fake.settings.mode = policy::Mode::warn;
  CHECK(places(fake.write_pointer(grants.view(), files.view()), policy::Severity::warning) ==
        "pointer-succession data.grants");
}
