"""Workloads follow their pointer, and the tools that applied them notice nothing."""

import json
import re
import time

import pytest

from harness.objects import (
    POINTER,
    QINGLONG_SECRET,
    SECRET,
    chart_template,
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
from harness.proxy import FaultProxy
from harness.server import Pinhole
from harness.support import PINHOLE, eventually, run


def replica_sets(api, ns):
    """Once the controller has seen each Deployment as it is."""
    deployments = f"/apis/apps/v1/namespaces/{ns}/deployments"
    eventually(
        lambda: all(
            d["status"].get("observedGeneration") == d["metadata"]["generation"] for d in api.items(deployments)
        )
    )
    return api.items(f"/apis/apps/v1/namespaces/{ns}/replicasets")


def events(api, ns, reason):
    return api.items(f"/api/v1/namespaces/{ns}/events?fieldSelector=source=pinhole,reason={reason}")


@pytest.mark.concurrent
def test_each_kind_follows_a_rotation_a_revocation_and_another_secret(api, ns):
    api.create(pointer(ns)).ok()
    api.create(pointer(ns, ["other"], "backup")).ok()
    followers = [
        api.create(workload(ns, kind, name=kind.lower())).ok()
        for kind in ("Deployment", "StatefulSet", "DaemonSet", "CronJob")
    ]
    bystander = api.create(workload(ns, pod=template("backup"), name="bystander")).ok()
    for keys, secret in ((["a", "c"], SECRET), ([], SECRET), (["d"], "second")):
        api.replace(pointer(ns, keys, secret=secret)).ok()
        eventually(lambda keys=keys, secret=secret: all(keys_of(api.get(each), secret) == keys for each in followers))
    assert api.get(bystander)["spec"] == bystander["spec"]
    eventually(lambda: len(events(api, ns, "Rolled")) == 12)
    assert any(event["message"].endswith("withdrawn: b") for event in events(api, ns, "Rolled"))


def test_status_says_what_holds_old_pods(api, cluster, ns):
    api.create(pointer(ns)).ok()
    api.create(pointer(ns, ["a"], "small")).ok()
    partition = {"rollingUpdate": {"partition": 1}}
    api.create(workload(ns, "StatefulSet", name="parted", updateStrategy=partition)).ok()
    rebound = api.create(workload(ns, "StatefulSet", name="rebound", updateStrategy={"type": "OnDelete"})).ok()
    orphaned = api.create(workload(ns, name="gone")).ok()
    eventually(lambda: len(api.items(f"/api/v1/namespaces/{ns}/pods")) == 3)
    api.delete(orphaned, {"propagationPolicy": "Orphan"}).ok()
    api.patch(rebound, {"spec": {"template": {"metadata": {"labels": {POINTER: "small"}}}}}).ok()

    def await_row(pattern):
        eventually(lambda: re.search(pattern, cluster.status("-n", ns).stdout), interval=0.3)

    await_row("StatefulSet/rebound .*lagging: its strategy is OnDelete")
    api.replace(pointer(ns, ["a"])).ok()
    await_row("StatefulSet/parted .*lagging: its rollout is under way")
    ready = {
        "phase": "Running",
        "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}],
    }
    api.patch(workload(ns, "Pod", name="parted-0"), {"status": ready}, "/status").ok()
    await_row("StatefulSet/parted .*lagging: its partition holds Pods back")
    await_row("ReplicaSet/gone-.*lagging: its Pods are not replaced")


def test_a_roll_that_another_policy_refuses_is_an_event(api, cluster, ns):
    api.create(pointer(ns)).ok()
    deployment = api.create(workload(ns, replicas=0)).ok()
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"], "operations": ["UPDATE"]}
    match = {"resourceRules": [rule], "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": ns}}}
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": ns}}
    freeze = {"matchConstraints": match, "validations": [{"expression": "false", "message": "frozen"}]}
    binding = {"policyName": ns, "validationActions": ["Deny"]}
    policy = stream(
        {**head, "kind": "ValidatingAdmissionPolicy", "spec": freeze},
        {**head, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding},
    )
    cluster.kubectl("create", "--filename=-", stdin=policy)
    eventually(lambda: "frozen" in api.patch(deployment, {"spec": {"replicas": 1}}, "?dryRun=All").message)
    api.replace(pointer(ns, ["a"])).ok()
    assert "frozen" in eventually(lambda: events(api, ns, "NotRolled"))[0]["message"]
    cluster.kubectl("delete", "--filename=-", stdin=policy)
    eventually(lambda: keys_of(api.get(deployment)) == ["a"], 60)


def test_what_qinglong_rendered_before_pinhole_came_is_rolled_only_when_its_pointer_moves(api, cluster):
    ns = cluster.new_namespace(labels={"pinhole.dev/mode": "off"})
    first = qinglong_pointer(ns, [digest("a")])
    api.create(first).ok()
    rendering = run(PINHOLE, "render", "-o", "json", "-", stdin=stream(workload(ns), first))
    rendered = json.loads(rendering.stdout)["items"][0]
    del template_of(rendered)["metadata"]["labels"][POINTER]
    before = api.create(rendered).ok()
    cluster.kubectl("label", "namespace", ns, "pinhole.dev/mode=enforce", "--overwrite")
    assert template_of(api.patch(rendered, {"spec": {"replicas": 2}}).ok()) == template_of(before)

    api.replace(qinglong_pointer(ns, [digest("b")], 2)).ok()
    eventually(lambda: keys_of(api.get(rendered), QINGLONG_SECRET) == [digest("b")])
    assert template_of(api.get(rendered))["metadata"]["labels"][POINTER] == first["metadata"]["name"]
    assert len(replica_sets(api, ns)) == 2


@pytest.mark.parametrize("tool", ["client-side", "server-side", "helm"])
def test_applying_the_original_again_changes_nothing(api, cluster, ns, tmp_path, tool):
    more = {
        "volumes": [{"name": "tmp", "emptyDir": {}}],
        "containers": [container(volumeMounts=[{"name": "tmp", "mountPath": "/tmp"}])],
    }
    originals = [workload(ns, pod=template(**more)), workload(ns, pod=chart_template(), name="chart")]
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("apiVersion: v2\nname: app\nversion: 1.0.0\n")
    manifest = tmp_path / "templates/app.yaml"
    manifest.write_text("\n---\n".join(map(json.dumps, originals)))
    flags = ["-f", manifest, *(["--server-side"] if tool == "server-side" else [])]

    def apply():
        cluster.helm("upgrade", "--install", "app", tmp_path, "-n", ns) if tool == "helm" else cluster.kubectl(
            "apply", *flags
        )

    api.create(pointer(ns)).ok()
    apply()
    for rollouts, (keys, secret) in enumerate(((["c"], SECRET), ([], SECRET), (["d"], "second")), 2):
        replica_sets(api, ns)
        api.replace(pointer(ns, keys, secret=secret)).ok()
        expected = [keys, keys or ["pinhole.dev/none"]]
        eventually(
            lambda expected=expected, secret=secret: [keys_of(api.get(each), secret) for each in originals] == expected
        )
        before = [api.get(each)["spec"] for each in originals]
        assert len(replica_sets(api, ns)) == 2 * rollouts
        if tool != "helm":
            cluster.kubectl("diff", *flags)
        apply()
        assert [api.get(each)["spec"] for each in originals] == before
        assert len(replica_sets(api, ns)) == 2 * rollouts


def test_rollout_undo_brings_the_image_back_and_keeps_todays_items(api, cluster, ns):
    api.create(pointer(ns)).ok()
    deployment = api.create(workload(ns)).ok()
    replica_sets(api, ns)
    cluster.kubectl("set", "image", "-n", ns, "deployment/web", "app=new")
    replica_sets(api, ns)
    api.replace(pointer(ns, ["c"])).ok()
    eventually(lambda: keys_of(api.get(deployment)) == ["c"])
    undone = cluster.kubectl("rollout", "undo", "-n", ns, "deployment/web", "--to-revision=1")
    assert "cannot bring old items back" in undone.stderr
    assert keys_of(api.get(deployment)) == ["c"]
    assert template_of(api.get(deployment))["spec"]["containers"] == template_of(deployment)["spec"]["containers"]


def grants_digest(api, obj):
    return template_of(api.get(obj))["metadata"].get("annotations", {}).get("pinhole.dev/grants-digest")


def test_a_workload_rolls_with_each_of_its_grant_pointers_and_when_its_secret_is_opened(api, cluster, ns):
    own, shared = grants(ns, [f"{SECRET}/a"]), grants(ns, [f"{SECRET}/b"], "shared", selector="*")
    for each in (own, shared):
        api.create(each).ok()
    deployment = api.create(workload(ns, pod=greedy_template())).ok()

    def await_pod_with(keys):
        pods = f"/api/v1/namespaces/{ns}/pods"
        eventually(lambda: keys in [env_keys_of(pod) for pod in api.items(pods)])
        # With no kubelet, no rollout finishes by itself.
        api.patch(deployment, {"spec": {"strategy": {"type": "Recreate", "rollingUpdate": None}}}).ok()

    await_pod_with(["a", "b"])
    api.replace(grants(ns, [], "shared", selector="*")).ok()
    await_pod_with(["a"])
    for each in (own, shared):
        api.delete(each).ok()
    cluster.kubectl("annotate", "namespace", ns, "pinhole.dev/protected-secrets-")
    await_pod_with(["*"])
    assert (grants_digest(api, deployment), len(replica_sets(api, ns))) == (None, 3)


def rotate(cluster, ns, *flags):
    return run(PINHOLE, "rotate", f"--kubeconfig={cluster.kubeconfig}", "-n", ns, *flags, check=False)


def test_a_rotation_is_one_rollout_of_those_that_use_the_secret_and_so_is_another_tools_restart(api, cluster, ns):
    api.create(pointer(ns)).ok()
    for name in ("first", "second"):
        api.create(grants(ns, [f"{SECRET}/*", "other/*"], name, selector="*")).ok()
    users = {"files": template(), "environment": greedy_template(), "other": greedy_template("other")}
    made = {name: api.create(workload(ns, pod=pod, name=name, replicas=0)).ok() for name, pod in users.items()}

    def rollouts():
        owners = [each["metadata"]["ownerReferences"][0]["name"] for each in replica_sets(api, ns)]
        return [owners.count(name) - 1 for name in made]

    assert rollouts() == [0, 0, 0]
    done = rotate(cluster, ns, "--secret", SECRET, "--wait")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "2 of 2 workloads have the new values.")
    assert rollouts() == [1, 1, 0]
    assert rotate(cluster, ns, "--secret", "other", "--wait").returncode == 0
    assert rollouts() == [1, 1, 1]
    assert rotate(cluster, ns, "mailer", "--wait").returncode == 0
    assert rollouts() == [2, 1, 1]

    restart = {"annotations": {"reloader.stakater.com/last-reloaded-from": "now"}}
    for each in made.values():
        api.patch(each, {"spec": {"template": {"metadata": restart}}}).ok()
    assert cluster.status("-n", ns).returncode == 0
    assert rollouts() == [3, 2, 2]


def test_rotate_waits_for_no_workload_that_it_does_not_roll(api, cluster, ns):
    api.create(grants(ns, [f"{SECRET}/a"])).ok()
    api.create(grants(ns, [f"{SECRET}/ca", "registry/.dockerconfigjson"], "common", selector="*")).ok()
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "puller", "namespace": ns}}
    api.create({**account, "imagePullSecrets": [{"name": "registry"}]}).ok()
    takes = template("", containers=[container(env=[key_ref("A", "a")])], serviceAccountName="puller")
    api.create(workload(ns, pod=takes)).ok()
    eventually(lambda: api.items(f"/api/v1/namespaces/{ns}/pods"))
    for target in ("common", "--secret=registry"):
        done = rotate(cluster, ns, target, "--wait", "--timeout=1s")
        assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "0 of 0 workloads have the new values.")
    assert "Deployment/web uses the Secret, but no revision reaches it" in done.stderr


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
def test_status_says_what_replaces_a_pod_that_differs_after_its_rollout(api, cluster, ns, kind):
    def set_mode(mode):
        cluster.kubectl("label", "namespace", ns, f"pinhole.dev/mode={mode}", "--overwrite")

    api.create(grants(ns, [f"{SECRET}/a"])).ok()
    made = api.create(workload(ns, kind, greedy_template(), replicas=0)).ok()
    set_mode("audit")
    probe = workload(ns, "Pod", greedy_template())
    eventually(lambda: env_keys_of(api.create(probe, "?dryRun=All").ok()) == ["*"])
    api.patch(made, {"spec": {"replicas": 1}}, "/scale").ok()
    eventually(lambda: api.get(made)["status"].get("updatedReplicas"))
    set_mode("enforce")
    done = cluster.status("-n", ns, "--wait", "--timeout=1s")
    advice = "lagging: its rollout is complete, so the Pods that differ need a `kubectl rollout restart`"
    assert done.returncode == 1 and advice in done.stdout


def test_rotate_names_what_it_cannot_do(api, cluster, ns):
    api.create(grants(ns, [f"{SECRET}/*"])).ok()
    api.create(workload(ns, "Pod", greedy_template())).ok()
    for flags, words in {
        (): "name the pointers",
        ("wbe",): 'has no pointer "wbe"',
        ("--secret=absent",): 'names Secret "absent"',
        ("web", "--secret=other"): "excludes",
    }.items():
        done = rotate(cluster, ns, *flags)
        assert done.returncode == 2 and words in done.stderr
    done = rotate(cluster, ns, "web", "--wait", "--timeout=1s")
    assert done.returncode == 1 and "Pod/web has 1 old Pod: a bare Pod is not replaced" in done.stdout


def test_a_restart_with_nothing_changed_writes_nothing(bare_cluster, tmp_path):
    api, ns = bare_cluster.api, bare_cluster.new_namespace()
    api.create(workload(ns, pod=chart_template(""), name="violator")).ok()
    with FaultProxy(bare_cluster) as proxy, Pinhole(bare_cluster, tmp_path, api_url=proxy.url) as pinhole:
        api.create(pointer(ns)).ok()
        api.create(workload(ns)).ok()
        api.replace(pointer(ns, ["c"])).ok()
        eventually(lambda: events(api, ns, "Rolled") and events(api, ns, "Violation"))
        pinhole.stop()
        restarted = time.monotonic()
        pinhole.start()
        eventually(lambda: len(proxy.seen(f"GET .*/{ns}/events", restarted)) >= 1)
        time.sleep(1)
        writes = {request.path.split("?")[0] for request in proxy.seen("^(POST|PUT|PATCH|DELETE) ", restarted)}
    # Its Lease, and the secret path, which an outage may have shown in error messages.
    assert {path for path in writes if "/leases" not in path and "webhookconfigurations" not in path} == set()


def test_killing_the_leader_in_mid_roll_rolls_each_workload_once(bare_cluster, tmp_path):
    api, ns = bare_cluster.api, bare_cluster.new_namespace()
    with FaultProxy(bare_cluster) as proxy, Pinhole(bare_cluster, tmp_path, replicas=2, api_url=proxy.url) as pinhole:
        api.create(pointer(ns)).ok()
        for index in range(40):
            api.create(workload(ns, name=f"web-{index:02}")).ok()

        def generations():
            return [each["metadata"]["generation"] for each in api.items(f"/apis/apps/v1/namespaces/{ns}/deployments")]

        with proxy.throttle("PATCH .*/deployments/web-[23]"):
            api.replace(pointer(ns, ["c"])).ok()
            eventually(lambda: generations().count(2) == 20)
            eventually(lambda: [each for each in pinhole.replicas if each.metric("pinhole_rolls_total")])[0].kill()
        eventually(lambda: generations() == [2] * 40, 60)
        assert {tuple(keys_of(each)) for each in api.items(f"/apis/apps/v1/namespaces/{ns}/deployments")} == {("c",)}
