#include "fake_cluster.h"

using namespace pinhole;
using namespace pinhole::test;

namespace {

constexpr std::string_view stateful_set = "apps/v1 StatefulSet";
constexpr std::string_view on_delete = "'replicas':2,'updateStrategy':{'type':'OnDelete'}";

// A grant pointer and a file pointer, each with the keys a and b.
struct Shop : FakeCluster {
  Shop() {
    write_pointer("web", granting("db/a db/b"));
    write_pointer("mailer", projecting("a b"));
  }

  // They have run for an hour.
  void run_pods(std::initializer_list<std::string_view> names, std::string_view takes = whole_secret,
                std::string_view owner = "") {
    for (const auto name : names) create("Pod", pod_object(now(), name, takes, owner));
    advance(1h);
  }

  // Nothing more goes before that time has passed, and then those do.
  void expect_after(Duration time, std::string_view pods) {
    const auto before = evicted;
    advance(time - 1ms);
    CHECK(evicted == before);
    advance(1ms);
    CHECK(evicted == pods);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Shop, "a key in the environment is evicted after the grace, whatever happens meanwhile") {
  run_pods({"bare"});
  SUBCASE("the line went") { write_pointer("web", granting("db/a")); }
  SUBCASE("the selector moved") { write_pointer("web", granting("db/a db/b", "app=other")); }
  advance(4min);
  restart_leader();
  advance(1min);
  write_pointer("other", granting("db/a", "app=third"));
  expect_after(5min, "bare");
  REQUIRE(messages("Evicted").size() == 1);
  CHECK(messages("Evicted").front().ends_with("db/b, withdrawn from pointer \"web\""));
}

TEST_CASE("a Pod that is older than its pointer is evicted only for a key that it was granted") {
  FakeCluster cluster;
  for (const std::string_view key : {"b", "never"})
    cluster.create("Pod", pod_object(cluster.now(), key, key_reference(key)));
  cluster.create("Pod", pod_object(cluster.now(), "whole"));
  cluster.advance(1h);
  cluster.write_pointer("web", granting("db/a db/b"));
  cluster.advance(1h);
  CHECK(cluster.evicted.empty());
  cluster.write_pointer("web", granting("db/a"));
  cluster.advance(1h);
  CHECK(cluster.evicted == "b whole");
}

TEST_CASE_FIXTURE(Shop,
                  "nothing is evicted for a pointer that is broken or deleted, or for a key that another grants") {
  run_pods({"bare"});
  SUBCASE("broken") { write_pointer("web", granting("db/a no-slash")); }
  SUBCASE("broken selector") { write_pointer("web", granting("db/a", "app in (")); }
  SUBCASE("deleted") { write_pointer("web", ""); }
  SUBCASE("granted twice") {
    write_pointer("more", granting("db/b"));
    write_pointer("web", granting("db/a"));
  }
  advance(24h);
  CHECK(eviction_requests == 0);
}

TEST_CASE_FIXTURE(Shop, "going from every key to named ones is as careful as a rotation") {
  write_pointer("web", granting("db/*"));
  create("StatefulSet", workload_object(whole_secret, on_delete));
  run_pods({"web-0", "web-1"}, whole_secret, stateful_set);
  run_pods({"bare"});
  write_pointer("web", granting("db/a"));
  expect_after(10min, "web-0");
  remove_pod("web-0");
  advance(1h);
  CHECK(evicted == "web-0");
  create("Pod", pod_object(now(), "web-0", whole_secret, stateful_set));
  advance(1h);
  CHECK(evicted == "web-0 web-1");
}

TEST_CASE_FIXTURE(Shop, "so it is for a Pod that requires its key by name, until the key is plainly revoked") {
  write_pointer("web", granting("db/*"));
  write_pointer("common", granting("db/ca", "*"));
  const auto takes = key_reference("password");
  create("StatefulSet", workload_object(takes));
  run_pods({"web-0"}, takes, stateful_set);
  SUBCASE("the line goes, though another pointer names a key") { write_pointer("web", granting("")); }
  SUBCASE("the selector moves") { write_pointer("web", granting("db/user", "app=other")); }
  SUBCASE("a mistyped key") {
    write_pointer("web", granting("db/pasword"));
    advance(1h);
    CHECK(eviction_requests == 0);
    SUBCASE("and then none") { write_pointer("web", granting("")); }
    SUBCASE("and then the right one, which goes") {
      write_pointer("web", granting("db/password db/user"));
      write_pointer("web", granting("db/user"));
    }
  }
  expect_after(10min, "web-0");
}

TEST_CASE_FIXTURE(Shop, "deleting a pointer does not call a revocation off") {
  run_pods({"environment"});
  run_pods({"files"}, "");
  SUBCASE("of every key") {
    write_pointer("web", granting(""));
    write_pointer("mailer", projecting(""));
  }
  SUBCASE("of one key") {
    write_pointer("web", granting("db/a"));
    write_pointer("mailer", projecting("a"));
  }
  advance(1s);
  for (const auto* name : {"web", "mailer"}) write_pointer(name, "");
  advance(5min);
  restart_leader();
  advance(4min);
  CHECK(evicted.empty());
  advance(1min + 1s);
  CHECK(evicted == "environment files");
  CHECK(messages("Evicted").at(0).ends_with("db/b, withdrawn from pointer \"web\""));
}

TEST_CASE_FIXTURE(Shop, "nor does it turn a rotation, or a key that came back, into a revocation") {
  write_pointer("web", granting("db/a db/b other/*"));
  create("StatefulSet", workload_object(whole_secret, on_delete));
  run_pods({"web-0"}, whole_secret, stateful_set);
  run_pods({"named"}, key_reference("password", "other"));
  run_pods({"files"}, "");
  SUBCASE("rotation") {
    write_pointer("web", granting("db/a db/c other/pasword"));
    write_pointer("mailer", projecting("a c"));
  }
  SUBCASE("it came back") {
    write_pointer("web", granting(""));
    write_pointer("mailer", projecting(""));
    write_pointer("web", granting("db/a db/b other/*"));
    write_pointer("mailer", projecting("a b"));
  }
  for (const auto* name : {"web", "mailer"}) write_pointer(name, "");
  advance(24h);
  CHECK(eviction_requests == 0);
  for (const auto* name : {"web-0", "named", "files"}) remove_pod(name);
  advance(1h);
  CHECK(withdrawals() == 0);
}

TEST_CASE_FIXTURE(Shop, "a generated Secret's key is revoked, whichever name protects it afterwards") {
  std::string line = "gen-7c2f9hbk5m/a";
  std::string next;
  SUBCASE("its own") {}
  SUBCASE("the original's, under *") { protect_every_secret(); }
  SUBCASE("the original's, which another pointer names") { write_pointer("other", granting("gen/z", "app=other")); }
  SUBCASE("its own, in place of the original's") {
    line = "gen/a";
    next = "gen-7c2f9hbk5m/b";
  }
  write_pointer("web", granting(line));
  run_pods({"bare"}, key_reference("a", "gen-7c2f9hbk5m"));
  write_pointer("web", granting(next));
  expect_after(10min, "bare");
}

TEST_CASE_FIXTURE(Shop, "a Pod that a rotation spared is evicted for a later revocation, after its grace") {
  run_pods({"bare"});
  write_pointer("web", granting("db/b db/c"));
  advance(1h);
  write_pointer("web", granting("db/c"));
  expect_after(10min, "bare");
}

TEST_CASE_FIXTURE(Shop, "an operator's Pods go one at a time, and all are spared in a rotation") {
  run_pods({"db-0", "db-1"}, whole_secret, "example.com/v1 Database");
  SUBCASE("revocation") {
    write_pointer("web", granting("db/a"));
    expect_after(10min, "db-0");
    SUBCASE("the next goes when the last has") {
      advance(10s);
      CHECK(evicted == "db-0");
      remove_pod("db-0");
      advance(0s);
      CHECK(evicted == "db-0 db-1");
    }
    SUBCASE("or a minute after it should have") { expect_after(90s, "db-0 db-1"); }
  }
  SUBCASE("rotation") {
    write_pointer("web", granting("db/a db/c"));
    advance(1h);
    CHECK(evicted.empty());
  }
}

TEST_CASE_FIXTURE(Shop, "the grace counts from the start of enforcement") {
  create("StatefulSet", workload_object());
  run_pods({"web-0"}, whole_secret, stateful_set);
  run_pods({"files"}, "");
  const auto admitted = admit("Pod", pod_object(now(), "just-after"));
  SUBCASE("audit") { set_mode(policy::Mode::audit); }
  SUBCASE("warn") { set_mode(policy::Mode::warn); }
  SUBCASE("off") { set_mode(policy::Mode::off); }
  write_pointer("web", granting("db/a"));
  write_pointer("mailer", projecting("a"));
  advance(5s);
  store("Pod", admitted);
  advance(1h);
  set_mode(policy::Mode::enforce);
  advance(4min);
  restart_leader();
  expect_after(6min, "files just-after web-0");
}

TEST_CASE_FIXTURE(Shop, "a rollout past its deadline starts anew with the next template") {
  const auto pass_deadline = [&](int generation) {
    const auto status = text::cat("{'observedGeneration':", generation,
                                  ",'conditions':[{'type':'Progressing','reason':'ProgressDeadlineExceeded'}]}");
    edit("Deployment", "web", "/status", parse(status).view());
  };
  create("Deployment", workload_object("", "'replicas':1,'minReadySeconds':300"));
  run_pods({"web"}, "", "apps/v1 Deployment");
  pass_deadline(1);
  write_pointer("mailer", projecting("a"));
  advance(12min);
  CHECK(evicted.empty());
  pass_deadline(2);
  advance(0s);
  CHECK(evicted == "web");
}

TEST_CASE_FIXTURE(Shop, "a file pointer's later changes renew no grace, and another Secret's key has its own") {
  run_pods({"old"}, "");
  write_pointer("mailer", projecting("a"));
  advance(9min);
  write_pointer("mailer", projecting("a") + ",'mode':'0400'");
  expect_after(1min, "old");

  write_pointer("mailer", projecting("a b", "second"));
  run_pods({"new"}, "");
  write_pointer("mailer", projecting("a", "second"));
  expect_after(10min, "old new");
}

TEST_CASE_FIXTURE(Shop, "a Pod that is stored after the revocation goes at once") {
  std::string_view takes = whole_secret;
  SUBCASE("grants") {}
  SUBCASE("files") { takes = ""; }
  run_pods({"early"}, takes);
  const auto admitted = admit("Pod", pod_object(now(), "late", takes));
  advance(1s);
  takes.empty() ? write_pointer("mailer", projecting("a")) : write_pointer("web", granting("db/a"));
  advance(20s);
  store("Pod", admitted);
  advance(0s);
  CHECK(evicted == "late");
}

TEST_CASE_FIXTURE(Shop, "a huge termination grace period is bounded") {
  run_pods({"slow"});
  edit("Pod", "slow", "/spec/terminationGracePeriodSeconds", INT64_MAX);
  SUBCASE("at eviction") {
    write_pointer("web", granting("db/a"));
    expect_after(10min, "slow");
    CHECK(last_termination_grace == 600);
  }
  SUBCASE("for a Pod that is already terminating") {
    terminate("slow", 10'000h);
    write_pointer("web", granting("db/a"));
    expect_after(20min, "slow");
    CHECK(last_termination_grace == 1);
  }
  advance(24h);
  CHECK(evicted == "slow");
}

TEST_CASE_FIXTURE(Shop, "a Pod that cannot be evicted costs no list, and only a lasting cause is reported") {
  run_pods({"stuck"});
  std::string cause;
  SUBCASE("a budget") {
    eviction_answer = controller::Eviction::forbidden_by_budget;
    cause = "a disruption budget forbids its eviction";
  }
  SUBCASE("another policy") {
    eviction_answer = tl::unexpected(Error{"frozen", 403});
    cause = "the cluster refuses its eviction: frozen";
  }
  SUBCASE("a busy API server") { eviction_answer = tl::unexpected(Error{"Too many requests", 429}); }
  write_pointer("web", granting("db/a"));
  advance(40min);
  CHECK(listed.reads == 0);
  CHECK(eviction_requests < 70);
  const auto warnings = messages("WithdrawnKeyMounted");
  REQUIRE(warnings.size() == (cause.empty() ? 0 : 1));
  if (!cause.empty()) CHECK(warnings.front().ends_with(cause));
  eviction_answer = controller::Eviction::done;
  advance(30s);
  CHECK(evicted == "stuck");
}

TEST_CASE_FIXTURE(Shop, "with the watches stalled, each Pod is evicted once and in its turn") {
  run_pods({"db-0", "db-1"}, whole_secret, "example.com/v1 Database");
  watches_stalled = true;
  write_pointer("web", granting("db/a"));
  advance(10min + 20s);
  CHECK(evicted == "db-0");
  remove_pod("db-0");
  advance(30s);
  CHECK(evicted == "db-0 db-1");
}

TEST_CASE_FIXTURE(Shop, "a withdrawal stays on record for two minutes, and for as long as a Pod has its key") {
  SUBCASE("no Pod") {
    write_pointer("web", granting("db/a"));
    advance(119s);
  }
  SUBCASE("a Pod, in mode off too") {
    run_pods({"bare"});
    set_mode(policy::Mode::off);
    write_pointer("web", granting("db/a"));
    advance(24h);
    remove_pod("bare");
  }
  CHECK(withdrawals() == 1);
  advance(1s);
  CHECK(withdrawals() == 0);
}

TEST_CASE_FIXTURE(Shop, "a deleted file pointer that no Pod names stays on record for ten seconds") {
  add_withdrawal({.pointer = "files", .at = now(), .files_of = "db"});
  advance(9s);
  CHECK(withdrawals() == 1);
  advance(1s);
  CHECK(withdrawals() == 0);
}

TEST_CASE_FIXTURE(Shop, "a former lock stays on record for as long as an old ReplicaSet has it") {
  store("ReplicaSet",
        "{'metadata':{'name':'old'},'spec':{'template':{'metadata':{'annotations':"
        "{'qinglong.io/plugin-package-lock-digest':'former'}}}}}");
  add_withdrawal({.pointer = "package", .at = now(), .lock = "former"});
  advance(24h);
  CHECK(withdrawals() == 1);
  listed.objects["ReplicaSet"].clear();
  advance(30min);
  CHECK(withdrawals() == 0);
}

TEST_CASE_FIXTURE(Shop, "untrusted templates are pruned once one is two minutes old, and then twice an hour") {
  advance(1h);
  add_untrusted("uid");
  advance(2min);
  CHECK(untrusted_prunes == 0);
  advance(59min);
  CHECK(untrusted_prunes == 2);
}
