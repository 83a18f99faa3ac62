"""Eviction and `status` on the control plane alone, where the tests play the kubelet's part in a Pod's status."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api import path_of
from harness.objects import (
    POINTER,
    QINGLONG_SECRET,
    SECRET,
    container,
    digest,
    env_keys_of,
    grants,
    greedy_template,
    key_ref,
    keys_of,
    pointer,
    qinglong_pointer,
    stream,
    template,
    template_of,
    workload,
)
from harness.server import VALIDATING, Pinhole
from harness.slow_webhook import holding_pods
from harness.support import PINHOLE, eventually, run

GRACE = 3
A, B = f"{SECRET}/a", f"{SECRET}/b"


@pytest.fixture(scope="module")
def cluster(bare_cluster):
    return bare_cluster


@pytest.fixture(scope="module")
def pinhole(cluster, tmp_path_factory):
    with Pinhole(cluster, tmp_path_factory.mktemp("pinhole"), {"revocationGrace": f"{GRACE}s"}) as installed:
        yield installed


def ready_pod(api, ns, name="web", made_from=None):
    pod = api.create(workload(ns, "Pod", made_from, name)).ok()
    return api.patch(
        pod, {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}, "/status"
    ).ok()


def pods(api, ns):
    return [pod["metadata"]["name"] for pod in api.items(f"/api/v1/namespaces/{ns}/pods")]


def messages(api, ns, reason):
    return [event["message"] for event in api.items(f"/api/v1/namespaces/{ns}/events?fieldSelector=reason={reason}")]


def backdate(api, stored, year=2020):
    for entry in stored["metadata"]["managedFields"]:
        entry |= {"manager": "long-ago", "time": f"{year}-01-01T00:00:00Z"}
    api.replace(stored).ok()


@pytest.mark.concurrent
def test_a_revoked_key_is_evicted_after_the_grace_however_the_pointer_moves_on(api, cluster, ns):
    api.create(pointer(ns, ["a", "b", "c"])).ok()
    ready_pod(api, ns)
    revoked = time.monotonic()
    api.replace(pointer(ns, ["a", "b"])).ok()
    table = cluster.status("-n", ns)
    assert (
        table.returncode == 1
        and "lagging: a bare Pod is not replaced; eviction follows revocationGrace" in table.stdout
    )

    modes = iter(range(0o400, 0o777))
    eventually(
        lambda: api.replace(pointer(ns, ["a", "b"], mode=f"{next(modes):o}")).ok() and not pods(api, ns), interval=0.7
    )
    assert time.monotonic() - revoked >= GRACE
    assert eventually(lambda: messages(api, ns, "Evicted")) == [
        'Evicted Pod web, which after 3s still mounted c, withdrawn from pointer "mailer"'
    ]
    assert cluster.status("-n", ns).returncode == 0


def test_what_is_spared_is_reported(api, cluster, pinhole):
    rotated, deleted, budgeted, witness = (cluster.new_namespace() for _ in range(4))
    warned = cluster.new_namespace(labels={"pinhole.dev/mode": "warn"})
    for ns in (rotated, deleted, budgeted, warned, witness):
        api.create(pointer(ns)).ok()
        ready_pod(api, ns)
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "web", "namespace": budgeted},
    }
    api.create({**budget, "spec": {"minAvailable": 1, "selector": {}}}).ok()
    api.patch(budget, {"status": {"observedGeneration": 1, "currentHealthy": 1, "desiredHealthy": 1}}, "/status").ok()
    api.replace(pointer(rotated, ["a", "c"])).ok()
    api.delete(pointer(deleted)).ok()
    for ns in (budgeted, warned, witness):
        api.replace(pointer(ns, [])).ok()

    for ns, why in ((rotated, "no Job and no bare Pod"), (budgeted, "disruption budget"), (warned, "eviction is off")):
        assert why in eventually(lambda ns=ns: messages(api, ns, "WithdrawnKeyMounted"))[0]
    eventually(lambda: not pods(api, witness))
    assert [pods(api, ns) for ns in (rotated, deleted, budgeted, warned)] == [["web"]] * 4
    eventually(lambda: pinhole.metric("pinhole_lagging_pods") == 3)

    report = json.loads(cluster.status("-A", "-o", "json").stdout)
    assert (report["summary"]["lagging"], [each["namespace"] for each in report["violators"]]) == (3, [deleted])
    (lagging,) = next(each for each in report["pointers"] if each["namespace"] == rotated)["workloads"]
    alone = {"name": "web", "current": False, "ready": True, "keys": ["a", "b"], "withdrawn": ["b"]}
    qualified = {"secretKeys": ["app-secrets/a", "app-secrets/b"], "withdrawnSecretKeys": ["app-secrets/b"]}
    assert lagging["pods"] == [alone | qualified]
    assert cluster.status("-n", rotated, "--wait", "--timeout=1s").returncode == 1

    api.delete(budget).ok()
    waited = cluster.status("-n", budgeted, "--wait", "--timeout=60s")
    assert waited.returncode == 0 and waited.stdout.endswith("1 pointer: nothing lags or violates.\n")


def owned_by(api, pod, owner):
    reference = {key: owner[key] for key in ("apiVersion", "kind")} | {
        key: owner["metadata"][key] for key in ("name", "uid")
    }
    return api.patch(pod, {"metadata": {"ownerReferences": [{**reference, "controller": True}]}}).ok()


def test_a_pod_with_a_mistyped_key_lags_from_its_scheduling_and_goes_with_the_typo(api, cluster, ns):
    api.create(pointer(ns, ["a", "typo"])).ok()
    owner = api.create(workload(ns, "StatefulSet", minReadySeconds=600)).ok()
    pod = owned_by(api, api.create(workload(ns, "Pod", template(nodeName="node"), "web-0")).ok(), owner)
    assert "lagging: new Pods have yet to mount their keys" in cluster.status("-n", ns).stdout
    api.replace(pointer(ns, ["a"])).ok()
    assert "had not started" in eventually(lambda: messages(api, ns, "Evicted"))[0]
    api.delete(pod, {"gracePeriodSeconds": 0})


def test_pods_count_as_denied_while_they_are_wanted_and_nothing_else_stops_them(api, cluster, ns):
    api.create(pointer(ns)).ok()
    job = api.create(workload(ns, "Job", parallelism=2, completions=3)).ok()
    owned_by(api, ready_pod(api, ns), job)

    def failure(year, message):
        about = {"kind": "Job", "namespace": ns, "name": "web", "uid": job["metadata"]["uid"]}
        event = {"apiVersion": "v1", "kind": "Event", "metadata": {"namespace": ns, "name": str(year)}}
        facts = {"reason": "FailedCreate", "message": message, "lastTimestamp": f"{year}-01-01T00:00:00Z"}
        api.create({**event, **facts, "involvedObject": about}).ok()

    def denied():
        return "pods-denied" in cluster.status("-n", ns).stdout

    denial = 'admission webhook "workloads.pinhole.dev" denied the request: [protected-secret] why'
    failure(2000, denial)
    assert not denied(), "it has got a Pod since"
    failure(2100, denial)
    assert denied()
    failure(2101, "exceeded quota")
    assert not denied()
    failure(2102, denial)
    api.patch(job, {"spec": {"parallelism": 1}}).ok()
    assert not denied()


def taking(key):
    return template("", containers=[container(env=[key_ref("VALUE", key)])])


def test_a_grant_is_taken_from_pods_older_than_their_pointer_and_from_no_other(api, cluster, ns, pinhole):
    broken = cluster.new_namespace()
    for name, made_from in {"whole": greedy_template(), "named": taking("b"), "never": taking("c")}.items():
        ready_pod(api, ns, name, made_from)
    ready_pod(api, broken, "web", taking("b"))
    for each in (ns, broken):
        api.create(grants(each, [A, B], selector="*")).ok()

    # Only while pinhole is not installed can a broken pointer be stored. Its record is as a real write leaves it.
    pinhole.stop()
    hooks = api.get(VALIDATING)
    api.patch(hooks, {"webhooks": []}).ok()
    eventually(lambda: api.replace(grants(broken, [A, "no-slash"], selector="*")).ok())
    record = {"pointer": "web", "selector": "*", "grants": [B]}
    record["at"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    namespace = api.get(f"/api/v1/namespaces/{broken}")
    api.patch(namespace, {"metadata": {"annotations": {"pinhole.dev/withdrawals": json.dumps(record)}}}).ok()
    api.patch(hooks, {"webhooks": hooks["webhooks"]}).ok()
    pinhole.start()

    api.replace(grants(ns, [A], selector="*")).ok()
    pinhole.restart()
    eventually(lambda: len(messages(api, ns, "Evicted")) == 2)
    assert all(f'{B}, withdrawn from pointer "web"' in each for each in messages(api, ns, "Evicted"))
    assert (pods(api, ns), pods(api, broken)) == (["never"], ["web"])
    assert "Pod/never" in cluster.status("-n", ns).stdout
    assert "pointer is broken" in cluster.status("-n", broken).stdout
    assert api.create(workload(broken, "Pod", taking("b"), "new")).status == 403


def test_a_revoked_required_key_evicts_a_pod_that_has_no_replacement(api, cluster, ns):
    api.create(grants(ns, [A, B], selector="*")).ok()
    owner = api.create(workload(ns, "StatefulSet", taking("b"), replicas=1)).ok()
    owned_by(api, api.create(workload(ns, "Pod", taking("b"), "web-0")).ok(), owner)
    api.patch(workload(ns, "Pod", name="web-0"), {"metadata": {"finalizers": ["example.com/hold"]}}).ok()
    api.replace(grants(ns, [A], selector="*")).ok()
    assert re.search(r"violating: \[not-granted\].*once evicted will not be replaced", cluster.status("-n", ns).stdout)
    eventually(lambda: messages(api, ns, "Evicted"))
    api.patch(workload(ns, "Pod", name="web-0"), {"metadata": {"finalizers": None}}).ok()
    assert "it lacks Pods, and new ones are denied" in cluster.status("-n", ns).stdout
    assert api.get(owner)["spec"] == owner["spec"]


def test_a_pod_under_two_budgets_goes_once_both_allow_it(api, ns):
    def budget(name, selector):
        made = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name, "namespace": ns}}
        return api.create({**made, "spec": {"minAvailable": 1, "selector": selector}}).ok()

    def allow(each, count):
        status = {"observedGeneration": 1, "currentHealthy": 1 + count, "desiredHealthy": 1}
        api.patch(each, {"status": {**status, "disruptionsAllowed": count}}, "/status").ok()

    api.create(pointer(ns)).ok()
    ready_pod(api, ns)
    first = budget("first", {"matchLabels": {"app": "web"}})
    second = budget("second", {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["db"]}]})
    for each, count in ((first, 1), (second, 0), (budget("unrelated", {"matchLabels": {"app": "db"}}), 0)):
        allow(each, count)
    api.replace(pointer(ns, [])).ok()
    assert "disruption budget" in eventually(lambda: messages(api, ns, "WithdrawnKeyMounted"))[0]
    assert pods(api, ns) == ["web"]
    allow(second, 1)
    eventually(lambda: not pods(api, ns), 60)


def test_an_eviction_bounds_the_termination_grace_period(api, ns):
    api.create(pointer(ns)).ok()
    pod = ready_pod(api, ns, made_from=template(nodeName="node", terminationGracePeriodSeconds=10**9))
    api.replace(pointer(ns, [])).ok()
    assert eventually(lambda: api.get(pod)["metadata"].get("deletionGracePeriodSeconds")) == 30
    api.delete(pod, {"gracePeriodSeconds": 0}).ok()


def test_so_does_any_deletion_of_a_pod_that_has_a_revoked_key(api, ns):
    def grace_at_deletion(pod, query=""):
        api.request("DELETE", path_of(pod) + query).ok()
        return api.get(pod)["metadata"].get("deletionGracePeriodSeconds")

    api.create(grants(ns, [A, B], selector="*")).ok()
    # It keeps the evictor away.
    budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "all", "namespace": ns}}
    api.create({**budget, "spec": {"minAvailable": 2, "selector": {}}}).ok()
    templates = {"revoked": greedy_template(), "other": taking("a")}
    for made_from in templates.values():
        made_from["spec"] |= {"nodeName": "node", "terminationGracePeriodSeconds": 10**9}
    revoked, other = (ready_pod(api, ns, name, made_from) for name, made_from in templates.items())
    api.replace(grants(ns, [A], selector="*")).ok()
    assert grace_at_deletion(revoked, "?dryRun=All") is None
    assert [grace_at_deletion(pod) for pod in (revoked, other)] == [30, 10**9]
    for pod in (revoked, other):
        api.delete(pod, {"gracePeriodSeconds": 0}).ok()


@pytest.mark.concurrent
def test_a_pod_that_is_stored_after_the_revocation_is_awaited_and_evicted(api, cluster, ns, pinhole):
    api.create(workload(ns, pod=template("", containers=[container(env=[key_ref("C", "c")])]), replicas=0)).ok()
    api.create(grants(ns, [A, B], selector="*")).ok()
    ready_pod(api, ns, "other", taking("a"))
    # Only a watch tells when a Pod was stored. This Event shows that the leader has begun to watch the namespace.
    eventually(lambda: messages(api, ns, "Violation"))
    with holding_pods(cluster, ns) as webhook, ThreadPoolExecutor() as pool:
        reviews = pinhole.metric("pinhole_reviews_total", phase="validate")
        create = pool.submit(api.create, workload(ns, "Pod", greedy_template(), "late"))
        assert webhook.holding.wait(30)
        eventually(lambda: pinhole.metric("pinhole_reviews_total", phase="validate") > reviews)
        api.replace(grants(ns, [A], selector="*")).ok()
        gone = cluster.status("-n", ns, "--gone", B)
        assert gone.returncode == 1 and "could still be stored" in gone.stdout
        webhook.release.set()
        assert env_keys_of(create.result().ok()) == ["a", "b"]
    assert "stored after a revocation" in eventually(lambda: messages(api, ns, "Evicted"))[0]
    assert pods(api, ns) == ["other"]


def test_an_unlabelled_qinglong_workload_stays_bound_two_generations_on(api, cluster):
    ns = cluster.new_namespace(labels={"pinhole.dev/mode": "off"})
    first = qinglong_pointer(ns, [digest("a"), digest("b")])
    api.create(first).ok()
    rendered = json.loads(run(PINHOLE, "render", "-o", "json", "-", stdin=stream(workload(ns), first)).stdout)
    old = template_of(rendered["items"][0])
    del old["metadata"]["labels"][POINTER]
    api.create(workload(ns, "ReplicaSet", old)).ok()
    ready_pod(api, ns, "old", old)
    for generation, keys in ((2, "ab"), (3, "ab"), (4, "a")):
        api.replace(qinglong_pointer(ns, [digest(key) for key in keys], generation)).ok()
    cluster.kubectl("label", "namespace", ns, "pinhole.dev/mode=enforce", "--overwrite")

    eventually(lambda: not pods(api, ns))
    assert keys_of(api.create(workload(ns, "Pod", old, "new")).ok(), QINGLONG_SECRET) == [digest("a")]


def test_a_new_leader_counts_the_grace_from_the_pointers_write_or_from_enforcement(api, cluster, ns, pinhole):
    def restart_with(grace):
        (pinhole.folder / "config.yaml").write_text(json.dumps({"revocationGrace": grace}))
        pinhole.restart()

    restart_with("never")
    api.create(pointer(ns)).ok()
    assert keys_of(ready_pod(api, ns)) == ["a", "b"]
    stored = api.replace(pointer(ns, [])).ok()
    assert "eviction is off" in eventually(lambda: messages(api, ns, "WithdrawnKeyMounted"))[0]
    backdate(api, stored)

    just_enforced = cluster.new_namespace(labels={"pinhole.dev/mode": "warn"})
    api.create(pointer(just_enforced)).ok()
    ready_pod(api, just_enforced)
    # The later write has its namespace looked at first.
    backdate(api, api.replace(pointer(just_enforced, [])).ok(), 2021)
    cluster.kubectl("label", "namespace", just_enforced, "pinhole.dev/mode=enforce", "--overwrite")

    restart_with("24h")
    eventually(lambda: not pods(api, ns))
    assert pods(api, just_enforced) == ["web"]
    restart_with(f"{GRACE}s")
