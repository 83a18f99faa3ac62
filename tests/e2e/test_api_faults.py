"""Whatever the API server does, pinhole gives no wrong verdict, and recovers without a restart."""

import contextlib
import time

import pytest
from mailer import review

from harness import objects
from harness.api import Api
from harness.proxy import FaultProxy
from harness.server import NAMESPACE, Pinhole, Replica
from harness.support import eventually

AGE = "pinhole_snapshot_age_seconds"
POINTER_LISTS = r"GET /api/v1/configmaps\?labelSelector=pinhole.dev/active.*limit="
CONSISTENT_LISTS = r"GET .*/namespaces/[^/]+/configmaps\?(?!.*resourceVersion=)"


@pytest.fixture(scope="module")
def cluster(bare_cluster):
    return bare_cluster


@pytest.fixture(scope="module")
def pinhole(cluster, tmp_path_factory):
    """It admits the tests' own writes, and meets no fault but the restart."""
    with Pinhole(cluster, tmp_path_factory.mktemp("pinhole")) as installed:
        yield installed


class Scene:
    """A pointer with keys a and b, and a Pod and a Deployment as they were admitted under it."""

    def __init__(self, api, ns):
        self.api, self.pointer = api, api.create(objects.pointer(ns)).ok()
        self.pod, self.deployment = (
            api.create(objects.workload(ns, kind), "?dryRun=All").ok() for kind in ("Pod", "Deployment")
        )

    def withdraw_a_key(self):
        self.api.patch(self.pointer, {"data": {"items": "a"}}).ok()


class Victim:
    """A further replica, behind a proxy of its own. Only the test calls it."""

    def __init__(self, stack, pinhole, folder):
        folder.mkdir()
        self.proxy = stack.enter_context(FaultProxy(pinhole.cluster))
        self.token_file = folder / "token"
        self.token_file.write_text(pinhole.token_file.read_text())
        kubeconfig = pinhole.cluster.write_kubeconfig({"tokenFile": str(self.token_file)}, self.proxy.url)
        command = [word for word in pinhole.replicas[0].command if "--kubeconfig" not in str(word)]
        self.replica = Replica([*command, f"--kubeconfig={kubeconfig}"], folder / "log")
        stack.callback(self.replica.close)
        self.replica.start()
        self._client = Api(self.replica.url, pinhole.ca)

    def answer(self, asked, path="/validate"):
        return self._client.request("POST", path, asked).ok()["response"]

    def verdict(self, obj):
        asked = review(obj)
        if obj["kind"] == "Deployment":
            asked["request"]["kind"]["group"] = asked["request"]["resource"]["group"] = "apps"
        response = self.answer(asked)
        return "allowed" if response["allowed"] else {403: "denied", 503: "retry"}[response["status"]["code"]]

    def await_recovery(self, since):
        """Until its snapshot is from after `since`."""
        eventually(lambda: -self.replica.metric(AGE) + time.monotonic() > since + 0.05, 60)


@pytest.fixture
def scene(api, ns):
    return Scene(api, ns)


@pytest.fixture
def new_victim(pinhole, scene, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda name="victim": Victim(stack, pinhole, tmp_path / name)


@pytest.mark.concurrent
def test_a_snapshot_that_falls_behind_is_known_to_be_old_and_is_not_used(scene, new_victim):
    faults = {
        "held": lambda proxy: proxy.hold_watches(),
        "delayed": lambda proxy: proxy.delay_watches(3600),
        "ended": lambda proxy: proxy.end_watches(),
        "throttled": lambda proxy: proxy.throttle("watch=true"),
        "throttled, then ended": lambda proxy: proxy.throttle("watch=true", retry_after=4, times=3),
        "stalled": lambda proxy: proxy.stall(),
    }
    victims = {name: new_victim(name) for name in faults}
    assert {victim.verdict(scene.deployment) for victim in victims.values()} == {"allowed"}
    refusal = {name: "retry" if name == "stalled" else "denied" for name in faults}

    with contextlib.ExitStack() as stack:
        for name, fault in faults.items():
            stack.enter_context(fault(victims[name].proxy))
        # The watches that are already open would still bring the change.
        for name in ("throttled", "throttled, then ended"):
            stack.enter_context(victims[name].proxy.end_watches())
        scene.withdraw_a_key()
        withdrawn = time.monotonic()
        assert {name: victim.verdict(scene.pod) for name, victim in victims.items()} == refusal

        while (behind := time.monotonic() - withdrawn) < 10:
            for name, victim in victims.items():
                assert victim.replica.metric(AGE) >= behind, name
            time.sleep(0.25)
        for name, victim in victims.items():
            assert victim.verdict(scene.deployment) == refusal[name], name

    healed = time.monotonic()
    for victim in victims.values():
        victim.await_recovery(withdrawn)
        assert victim.verdict(scene.deployment) == victim.verdict(scene.pod) == "denied"
    # Watches that end at once are tried again with growing pauses.
    assert len([each for each in victims["ended"].proxy.seen("watch=true") if each.time < healed]) < 100


def test_after_a_410_what_vanished_is_dropped(scene, new_victim):
    victim = new_victim()
    since = time.monotonic()
    with victim.proxy.stall(POINTER_LISTS), victim.proxy.expire_watches("pinhole.dev/active", times=1):
        eventually(lambda: victim.proxy.seen(POINTER_LISTS, since))
        scene.api.delete(scene.pointer).ok()
    eventually(lambda: victim.verdict(scene.deployment) == "denied")
    assert victim.replica.metric(AGE) < 10 + time.monotonic() - since
    assert victim.replica.metric("pinhole_watch_failures_total") >= 1


def test_throttling_is_waited_out_or_passed_on(scene, new_victim):
    victim, read = new_victim(), "GET .*/configmaps/mailer"
    with victim.proxy.throttle(read, retry_after=1, times=1):
        assert victim.verdict(scene.pod) == "allowed"
    refused, repeated = victim.proxy.seen(read)
    assert repeated.time - refused.time >= 1
    with victim.proxy.throttle(read, retry_after=30) as fault:
        assert victim.verdict(scene.pod) == "retry"
        assert fault.hits == 1
    assert victim.verdict(scene.pod) == "allowed"


def test_a_kept_connection_that_has_died_fails_no_read(scene, new_victim):
    def survives_a_lost_reply():
        assert victim.verdict(scene.pod) == "allowed"
        with victim.proxy.lose_replies("GET .*/configmaps/mailer", times=1) as fault:
            return victim.verdict(scene.pod) == "allowed" and fault.hits == 1

    victim = new_victim()
    # A watch that starts meanwhile may take the kept connection, and a read that fails on a new one is not repeated.
    eventually(survives_a_lost_reply)
    victim.proxy.forget_connections()
    assert victim.verdict(scene.pod) == "allowed"


def test_where_a_consistent_list_waits_only_a_denial_makes_one(api, cluster, ns, new_victim):
    """With a current etcd such a list can wait 100 ms. The pinned etcd is too old for that, so the proxy waits."""

    def pod_taking(*secrets, where=ns):
        env = [objects.key_ref(f"KEY{index}", "a", secret) for index, secret in enumerate(secrets)]
        return objects.workload(where, "Pod", objects.template("", containers=[objects.container(env=env)]))

    empty, audited = cluster.new_namespace(), cluster.new_namespace()
    for name, mode in ((empty, "enforce"), (audited, "audit")):
        cluster.kubectl("label", "namespace", name, f"pinhole.dev/mode={mode}")
    api.create(objects.grants(audited, ["db/b"], selector="*")).ok()
    api.create(objects.grants(ns, ["db/a"], selector="*")).ok()
    victim = new_victim()
    with victim.proxy.slow_down(0.1, CONSISTENT_LISTS), victim.proxy.hold_watches():
        for _ in range(2):
            assert victim.verdict(pod_taking("db", "open")) == "allowed"
        since = time.monotonic()
        for pod in (
            pod_taking("db", "open"),
            pod_taking("open"),
            *(pod_taking("db", where=n) for n in (empty, audited)),
        ):
            assert victim.verdict(pod) == "allowed"
        assert not victim.proxy.seen(CONSISTENT_LISTS, since)
        # The cache never speaks for a pointer that gives the Pod keys.
        assert len(victim.proxy.seen(f"GET .*/{ns}/configmaps/web", since)) == 2

        api.create(objects.grants(ns, ["open/b"], "second", selector="app=other")).ok()
        eventually(lambda: api.get(f"/api/v1/namespaces/{ns}/configmaps/second?resourceVersion=0"))
        assert victim.verdict(pod_taking("db", "open")) == "denied"
        assert victim.proxy.seen(CONSISTENT_LISTS, since)
        api.replace(objects.grants(ns, [], selector="*")).ok()
        assert victim.verdict(pod_taking("db", "third")) == "denied"


def test_where_a_consistent_list_waits_a_pointers_writer_is_warned_from_the_cache(scene, pinhole, new_victim):
    ns, victim = scene.pointer["metadata"]["namespace"], new_victim()
    scene.api.create(objects.workload(ns, pod=objects.greedy_template("db"), name="unaware")).ok()
    eventually(lambda: scene.api.get(f"/apis/apps/v1/namespaces/{ns}/deployments/unaware?resourceVersion=0"))
    asked = review(objects.grants(ns, ["db/a"], "new", selector="app=other"))
    asked["request"]["dryRun"] = True
    with victim.proxy.slow_down(0.1, CONSISTENT_LISTS.replace("configmaps", "deployments")) as waits:
        for _ in range(4):
            (warning,) = victim.answer(asked, pinhole.secret_path())["warnings"]
            assert "Deployment/unaware" in warning
    assert waits.hits == 2


def test_a_denial_lists_only_versions_unless_a_pointer_has_changed(api, ns, new_victim):
    for name in ("a", "b"):
        api.create(objects.grants(ns, [f"{objects.SECRET}/a"], name, selector="app=other")).ok()
    greedy = objects.workload(ns, "Pod", objects.greedy_template())
    greedy["spec"]["containers"][0] = objects.container(env=[objects.key_ref("A", "a")])
    victim, lists = new_victim(), f"GET .*/{ns}/configmaps\\?labelSelector=pinhole.dev/active"

    def verdict_and_lists():
        since = time.monotonic()
        return victim.verdict(greedy), len(victim.proxy.seen(lists, since))

    with victim.proxy.hold_watches():
        assert verdict_and_lists() == ("denied", 1)
        for change in (api.create, api.replace):
            name = "c" if change == api.create else "a"
            change(objects.grants(ns, [f"{objects.SECRET}/a"], name, selector="*")).ok()
            assert verdict_and_lists() == ("allowed", 2)
            api.delete(objects.grants(ns, [], name)).ok()
        assert verdict_and_lists() == ("denied", 2)


def test_pages_of_large_objects_get_shorter(scene, new_victim):
    ns = scene.pointer["metadata"]["namespace"]
    # Kubernetes writes each "<" as six bytes, so each of these is 6 MB, and two overfill a page.
    large = [objects.pointer(ns, ["a #" + "<" * 1_000_000], f"large-{i}") for i in range(2)]
    try:
        for pointer in large:
            scene.api.create(pointer).ok()
        victim = new_victim()
        assert victim.proxy.seen(POINTER_LISTS + "1&")
        assert victim.verdict(scene.deployment) == "allowed"
        assert victim.replica.metric("pinhole_watch_failures_total") == 0
    finally:
        for pointer in large:
            scene.api.delete(pointer)


@pytest.mark.concurrent
def test_a_restart_of_the_api_server_and_a_rotated_token(cluster, pinhole, scene):
    # The restart also ends the ten seconds for which the API server remembers that a token was good.
    anchor = scene.api.create(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "anchor", "namespace": NAMESPACE}}
    ).ok()
    lasting = pinhole.token_file.read_text()
    pinhole.token_file.write_text(
        cluster.token(NAMESPACE, "pinhole", {"apiVersion": "v1", "kind": "Secret", "name": "anchor"})
    )
    pinhole.restart()
    pinhole.token_file.write_text(lasting)
    scene.api.delete(anchor).ok()

    cluster.restart_api_server()
    restarted = time.monotonic()
    assert objects.keys_of(
        eventually(
            lambda: scene.api.create(objects.workload(scene.pod["metadata"]["namespace"], "Pod"), "?dryRun=All").ok()
        )
    ) == ["a", "b"]
    scene.withdraw_a_key()
    assert objects.keys_of(scene.api.create(scene.pod, "?dryRun=All").ok()) == ["a"]
    eventually(lambda: -pinhole.metric(AGE) + time.monotonic() > restarted, 60)
