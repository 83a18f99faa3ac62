#include "pinhole/projection/assess.h"
#include "support/fake_namespace.h"

using namespace pinhole;
using namespace pinhole::test;

namespace {

constexpr auto web_labels = "'labels':{'app':'web'}";
constexpr auto whole_environment = "'containers':[{'name':'app','envFrom':[{'secretRef':{'name':'g'}}]}]";

json::Document grant_pointer(const std::string& lines, const std::string& more = "'selector':'app=web'",
                             const std::string& name = "web") {
  return parse(cat("{'metadata':{'name':'", name, "','labels':{'pinhole.dev/active':'v1'}},'data':{'grants':'", lines,
                   "',", more, "}}"));
}

std::string digest_under(const std::string& lines, const std::string& more = "",
                         const std::string& spec = whole_environment) {
  FakeNamespace fake;
  fake.publish(grant_pointer(lines, "'selector':'app=web'" + more).view());
  return std::string(annotations_of(fake.mutated(deployment(spec, web_labels)))["pinhole.dev/grants-digest"].string());
}

}  // namespace

TEST_CASE("a pull secret needs its one key, and a driver the whole Secret") {
  const auto denials = [](const std::string& lines, const std::string& spec) {
    FakeNamespace fake;
    fake.publish(grant_pointer(lines).view());
    return places(fake.admit(deployment(spec, web_labels)));
  };
  const auto* pull = "'imagePullSecrets':[{'name':'g'}]";
  for (const auto* lines : {"g/.dockerconfigjson", "g/.dockercfg", "g/*"}) CHECK(denials(lines, pull).empty());
  CHECK(denials("g/a", pull) == "not-granted spec.imagePullSecrets[0].name");
  const auto* driver = "'volumes':[{'name':'v','csi':{'volumeAttributes':{'secretName':'g'}}}]";
  CHECK(denials("g/*", driver).empty());
  CHECK(denials("g/a", driver) == "not-granted spec.volumes[0].csi.volumeAttributes.secretName");
  CHECK(denials("g/a", "'volumes':[{'name':'v','csi':{'volumeAttributes':{'SECRETNAME':'g'}}}]") ==
        "not-granted spec.volumes[0].csi.volumeAttributes");
}

TEST_CASE("narrowing keeps the author's modes and the fields that newer Kubernetes adds") {
  FakeNamespace fake;
  fake.kind = "Pod";
  fake.publish(grant_pointer("g/a").view());
  const auto narrowed =
      fake.mutated(pod("'volumes':[{'name':'w','secret':{'secretName':'g','defaultMode':256,'defaultUser':7}},"
                       "{'name':'l','secret':{'secretName':'g','optional':true,'items':[{'key':'z','path':'z'},{'key':"
                       "'a','path':'x','mode':384,'user':7}]}},"
                       "{'name':'n','secret':{'secretName':'g','optional':true,'items':[{'key':'z','path':'z'}]}}]",
                       web_labels));
  CHECK(written(narrowed["spec"]["volumes"]) ==
        "[{'name':'w','secret':{'secretName':'g','defaultMode':256,'defaultUser':7,'items':[{'key':'a','path':'a'}]}},"
        "{'name':'l','secret':{'secretName':'g','optional':true,'items':[{'key':'a','path':'x','mode':384,'user':7}]}},"
        "{'name':'n','secret':{'secretName':'g','optional':true,'items':[{'key':'pinhole.dev/none','path':'none'}]}}]");
  CHECK(fake.validate(narrowed).empty());
  CHECK(places(fake.validate(pod(whole_environment, web_labels))) ==
        "exact-items spec.containers[0].envFrom[0].secretRef.name");
}

TEST_CASE("the grants digest changes with the Pods' patch and a revision that concerns them, and with nothing else") {
  // Stored templates hold this value.
  CHECK(digest_under("g/a") == "b68e321df33e161cbaae19e1bea0226ab296bbff38f9604df19699bc9fc2e07a");
  CHECK(digest_under("g/a\\nother/*") == digest_under("g/a"));
  CHECK(digest_under("g/a\\ng/b") != digest_under("g/a"));
  CHECK(digest_under("g/*").empty());
  CHECK(digest_under("g/*", ",'revision':'1'") != digest_under("g/*", ",'revision':'2'"));
  CHECK(digest_under("g/*\\nother/*", ",'revision':'other=@1'").empty());
  CHECK_FALSE(digest_under("g/*\\nother/*", ",'revision':'g=@1'").empty());
  CHECK(digest_under("g/*", ",'revision':'1'", app).empty());
}

TEST_CASE("each pointer's revision counts in the digest, and its name does not") {
  FakeNamespace fake;
  const auto revise = [&](const std::string& name, const std::string& lines, const std::string& revision) {
    fake.publish(grant_pointer(lines, cat("'selector':'app=web','revision':'", revision, "'"), name).view());
    return std::string(
        annotations_of(fake.mutated(deployment(whole_environment, web_labels)))["pinhole.dev/grants-digest"].string());
  };
  // Stored templates hold this value.
  CHECK(revise("a", "g/*", "1") == "de89f1ece23a62ac9cbe6e0f9a20306f5f4700b5f1f098182ee6b2a7cdc045c1");
  revise("a", "g/a", "1");
  revise("b", "g/b", "");
  std::set digests{revise("c", "g/c", "2"), revise("b", "g/b", "1")};
  const auto last = revise("a", "g/a", "2");
  digests.insert(last);
  CHECK(digests.size() == 3);
  CHECK(revise("renamed", "g/a", "2") == last);
  fake.withdraw("a");
  CHECK(revise("renamed", "g/a", "2") == last);
}

TEST_CASE("a denial names the narrowest pointer, and never one for every Pod") {
  FakeNamespace fake;
  const auto advice_with = [&](const std::string& name, const std::string& binds, const std::string& lines) {
    fake.publish(grant_pointer(lines, binds, name).view());
    const auto* takes =
        "'containers':[{'name':'app','env':[{'name':'X','valueFrom':{'secretKeyRef':{'name':'g','key':'b'}}}]}]";
    return fake.admit(deployment(takes, "'labels':{'app':'web','team':'shop'}")).at(0).fix;
  };
  const auto* write_one = "put the line g/b in a grant pointer that selects only this workload";
  CHECK(advice_with("all", "'selector':'*'", "g/a") == write_one);
  CHECK(advice_with("most", "'selector':'!canary','serviceAccount':'default'", "g/a") == write_one);
  CHECK(advice_with("team", "'selector':'team=shop'", "g/a").ends_with("\"team\""));
  CHECK(advice_with("web", "'selector':'team=shop,app=web'", "other/a").ends_with("\"web\""));
}

TEST_CASE("a Job is selected by the name that Kubernetes gives its Pods") {
  FakeNamespace fake;
  fake.kind = "Job";
  fake.publish(grant_pointer("g/*", "'selector':'job-name=web'").view());
  CHECK(fake.admit(deployment(whole_environment, "")).empty());
  CHECK(policy::denies(fake.admit(edited(deployment(whole_environment, ""), "/spec/manualSelector", "true"))));
}

TEST_CASE("a broken grant pointer stops the workloads that use its Secrets, narrows none, and leaves the rest alone") {
  FakeNamespace fake;
  fake.kind = "Pod";
  fake.publish(grant_pointer("g/a").view());
  fake.publish(grant_pointer("g/b", "'selector':'app: web'", "broken").view());
  CHECK(fake.mutation(pod(whole_environment, web_labels)).patch.empty());
  CHECK(places(fake.admit(pod(whole_environment, web_labels))).starts_with("pointer-invalid metadata.labels"));
  CHECK(fake.admit(pod("'imagePullSecrets':[{'name':'open'}]", web_labels)).empty());
}

TEST_CASE("a generated name is its original's, unless a pointer names it outright") {
  FakeNamespace fake;
  const auto taking = [&](const std::string& secret, const char* metadata) {
    return fake.admit(deployment(
        cat(app, ",'volumes':[{'name':'v','secret':{'optional':true,'secretName':'", secret, "'}}]"), metadata));
  };
  CHECK(contains(taking("s-7c2f9hbk5m", bound).at(0).fix, "name-reference.yaml"));
  CHECK(policy::denies(taking("s-7c2f9hbk5m", bound)));
  fake.publish(grant_pointer("g/*").view());
  CHECK(taking("g-7c2f9hbk5m", web_labels).empty());
  fake.publish(grant_pointer("g-7c2f9hbk5m/*", "'selector':'app=db'", "db").view());
  CHECK(places(taking("g-7c2f9hbk5m", web_labels), policy::Severity::warning) ==
        "not-granted spec.volumes[0].secret.secretName");
}

TEST_CASE("a Pod's key is withdrawn only if it was once granted") {
  FakeNamespace fake;
  fake.kind = "Pod";
  fake.verbs = {"publish"};
  auto stored = grant_pointer("g/a\\ng/b");
  fake.publish(stored.view());
  const auto older = pod(whole_environment, web_labels);
  const auto narrowed = fake.mutated(older);
  const auto stranger = pod(whole_environment, "'labels':{'app':'db'}");
  const auto move_to = [&](json::Document next) {
    fake.write_pointer(next.view(), stored.view());
    fake.publish(next.view());
    stored = std::move(next);
  };
  const auto withdrawn_from = [&](const json::Document& running) {
    const auto assessed = projection::assess(workload::PodTemplate(fake.workload_kind(), running.view()),
                                             {fake.namespace_of({}, {}).value(), fake.pointers({}, {}).value()});
    std::string keys;
    for (const auto& key : assessed.withdrawn) keys += key.key;
    return cat(keys, assessed.lacks_keys ? " rotation" : "", assessed.violations.empty() ? "" : " violating");
  };

  CHECK(withdrawn_from(older).empty());
  move_to(grant_pointer("g/a"));
  CHECK(withdrawn_from(narrowed) == "b");
  CHECK(withdrawn_from(older) == "b");
  CHECK(withdrawn_from(stranger) == " violating");
  CHECK(withdrawn_from(edited(narrowed, "/metadata/creationTimestamp", "'2027-01-01T00:00:00Z'")) == " violating");
  SUBCASE("the selector moves") {
    move_to(grant_pointer("g/a", "'selector':'app=cache'"));
    CHECK(withdrawn_from(narrowed) == "ab");
  }
  SUBCASE("from every key to named ones") {
    move_to(grant_pointer("g/*"));
    CHECK(withdrawn_from(narrowed).empty());
    move_to(grant_pointer("g/a\\ng/b"));
    CHECK(withdrawn_from(older) == "* rotation");
  }
  SUBCASE("the pointer breaks") {
    fake.publish(grant_pointer("g/a=").view());
    CHECK(withdrawn_from(narrowed) == " violating");
  }
}

TEST_CASE("among many pointers, a Pod's are found by name and none is listed") {
  FakeNamespace fake;
  fake.kind = "Pod";
  for (int index = 0; index < 100; ++index)
    fake.publish(grant_pointer("g/z", cat("'selector':'team=a,app=n", index, "'"), cat('n', index)).view());
  fake.publish(grant_pointer("g/a", "'selector':'team=a,app in (web,db)'").view());
  const auto narrowed = fake.mutated(pod(whole_environment, "'labels':{'app':'web','team':'a'}"));
  CHECK(contains(written(narrowed.view()), "'key':'a'"));
  CHECK_FALSE(contains(written(narrowed.view()), "'key':'z'"));
  CHECK(fake.fresh_reads == 1);
}

TEST_CASE("a template past the limits gets one finding and no patch") {
  FakeNamespace fake;
  std::string mounts = "{}";
  for (std::size_t count = 0; count < projection::max_template_entries; ++count) mounts += ",{}";
  const auto crowded = deployment(cat("'containers':[{'name':'app','volumeMounts':[", mounts, "]}]"));
  CHECK(fake.mutation(crowded).patch.empty());
  CHECK(places(fake.validate(crowded)) == "exact-items spec");

  std::string lines;
  std::string sources = "{}";
  for (int index = 0; index < 300; ++index) {
    lines += cat("g/key-", index, "\\n");
    sources += ",{'secretRef':{'name':'g'}}";
  }
  fake.kind = "Pod";
  fake.publish(grant_pointer(lines).view());
  const auto wide = pod(cat("'containers':[{'name':'app','envFrom':[", sources, "]}]"), web_labels);
  CHECK(fake.mutation(wide).patch.empty());
  CHECK(places(fake.validate(wide)) == "exact-items spec");
}

TEST_CASE("a star closes every name that a Secret can have") {
  FakeNamespace fake;
  fake.settings.protected_secrets = {"*"};
  CHECK(policy::denies(fake.admit(deployment("'imagePullSecrets':[{'name':'registry'}]", ""))));
  CHECK(fake.admit(deployment("'imagePullSecrets':[{'name':'myRegistrySecret'}]", "")).empty());
}
