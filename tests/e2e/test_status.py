"""What `pinhole status` says of grants, of exempt holders, of mode audit, and of a key that should be gone."""

import json
import re

import pytest

from harness.objects import SECRET, container, grants, greedy_template, key_ref, pointer, template, workload
from harness.support import PINHOLE, eventually, run

A, B = f"{SECRET}/a", f"{SECRET}/b"
PULL = "registry/.dockerconfigjson"
EXEMPT = {"pinhole.dev/exempt": "true"}


def report_of(cluster, ns, *flags):
    return json.loads(cluster.status("-n", ns, "-o", "json", *flags).stdout)


def test_every_holder_is_shown_with_what_is_unused_and_unprotected(api, cluster, ns):
    api.create(grants(ns, [A, B, "spare/*"])).ok()
    api.create(grants(ns, ["db/user"], "shared", selector="*")).ok()
    variables = [key_ref("A", "a"), key_ref("USER", "user", "db"), key_ref("TOKEN", "token", "open")]
    api.create(workload(ns, "Pod", template("", containers=[container(env=variables)]))).ok()
    api.create(workload(ns, "Pod", greedy_template(**EXEMPT), "backup")).ok()

    table = cluster.status("-n", ns)
    assert table.returncode == 0
    for row in (
        f"web +{SECRET} +a, b +enforce",
        f"shared,web +Pod/web +1/1 +{A}, db/user +- +current",
        rf"- +Pod/backup +1 +{SECRET}/\* +- +exempt",
        rf"web +{B}, spare/\*\n",
        "open +Pod/web\n",
    ):
        assert re.search(row, table.stdout), table.stdout
    assert table.stdout.endswith("2 pointers: nothing lags or violates, 1 workload is exempt (Pod/backup).\n")

    report = report_of(cluster, ns)
    shown = [(each["unused"], [bound["name"] for bound in each["workloads"]]) for each in report["pointers"]]
    assert shown == [([], ["web"]), ([B, "spare/*"], ["web"])]
    assert report["unprotected"] == [{"namespace": ns, "secret": "open", "workloads": ["Pod/web"]}]
    assert report["exempt"][0]["pods"][0]["secretKeys"] == [f"{SECRET}/*"]


def test_a_key_is_gone_only_when_nothing_has_it_or_hands_it_out(api, cluster, ns):
    def holders(key):
        done = cluster.status("-n", ns, "-o", "json", "--gone", key)
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["gone"] else 1)
        return [f"{each['kind']}/{each['name']}" for each in report["holders"]], report["gone"]

    api.create(pointer(ns)).ok()
    exempt = api.create(workload(ns, "Pod", greedy_template(**EXEMPT), "backup")).ok()
    nightly = api.create(workload(ns, "CronJob", greedy_template(**EXEMPT), "nightly")).ok()
    unprotected = api.create(workload(ns, "Pod", greedy_template("open"), "other")).ok()
    assert holders(B) == (["ConfigMap/mailer", "CronJob/nightly", "Pod/backup"], False)
    stored = api.replace(pointer(ns, ["a"])).ok()
    api.delete(nightly).ok()
    assert holders(B) == (["Pod/backup"], False)
    api.delete(exempt).ok()
    assert holders(B)[0] == []

    stored = api.get(stored)
    for entry in stored["metadata"]["managedFields"]:
        entry |= {"manager": "long-ago", "time": "2020-01-01T00:00:00Z"}
    api.replace(stored).ok()
    assert holders(B) == ([], True)
    assert holders(f"{SECRET}/*") == (["ConfigMap/mailer"], False)
    assert holders("open/token") == (["Pod/other"], False)
    api.delete(unprotected).ok()
    assert holders("open/token") == ([], False)


def test_a_key_is_not_gone_just_after_its_file_pointer_was_deleted(api, cluster, ns):
    api.delete(api.create(pointer(ns)).ok()).ok()
    eventually(lambda: len(api.items(f"/api/v1/namespaces/{ns}/events?fieldSelector=reason=KeysChanged")) == 2)
    report = report_of(cluster, ns, "--gone", A)
    assert (report["holders"], report["createsMayLand"], report["gone"]) == ([], True, False)


def as_stored(api, ns, kind):
    """Without the fields that differ between any two objects."""
    pod = greedy_template()
    pod["spec"]["automountServiceAccountToken"] = False
    stored = api.create(workload(ns, kind, pod, "new"), "?dryRun=All").ok()
    return re.sub(r'"(uid|namespace|creationTimestamp|time)": "[^"]*"', "", json.dumps(stored))


def test_audit_changes_nothing_and_reports_what_enforce_would_do(api, cluster, pinhole):
    ns = cluster.new_namespace(labels={"pinhole.dev/mode": "audit"})
    made = [api.create(workload(ns, pod=greedy_template(), name=name)).ok() for name in ("web", "stranger")]
    api.create(grants(ns, [A, B], selector="app in (web,new)")).ok()
    api.replace(grants(ns, [A], selector="app in (web,new)")).ok()

    def events():
        found = api.items(f"/api/v1/namespaces/{ns}/events?fieldSelector=source=pinhole")
        return {(each["involvedObject"]["name"], each["reason"]) for each in found}

    eventually(lambda: events() >= {("web", "WouldChange"), ("stranger", "Violation")})
    assert pinhole.metric("pinhole_violating_workloads") >= 1
    table = cluster.status("-n", ns)
    assert table.returncode == 1
    assert f"lagging: if enforced, it would be rolled, and new Pods would get only {A}" in table.stdout
    assert re.search(r"\[protected-secret\].*if enforced, its new Pods would be denied", table.stdout)
    assert [api.get(each)["spec"] for each in made] == [each["spec"] for each in made]
    for kind in ("Pod", "Deployment"):
        assert as_stored(api, ns, kind) == as_stored(api, cluster.new_namespace(), kind)


def test_a_key_is_not_gone_just_after_its_namespace_is_enforced(api, cluster):
    def creates_may_land():
        return json.loads(cluster.status("-n", ns, "-o", "json", "--gone", B).stdout)["createsMayLand"]

    ns = cluster.new_namespace(labels={"pinhole.dev/mode": "audit"})
    namespace = api.get(f"/api/v1/namespaces/{ns}")
    api.patch(namespace, {"metadata": {"annotations": {"pinhole.dev/protected-secrets": SECRET}}}).ok()
    long_ago = {**namespace["metadata"]["managedFields"][0], "manager": "long-ago", "time": "2020-01-01T00:00:00Z"}
    api.patch(namespace, {"metadata": {"managedFields": [long_ago]}}).ok()
    assert not creates_may_land()
    api.patch(namespace, {"metadata": {"labels": {"pinhole.dev/mode": "enforce"}}}).ok()
    assert creates_may_land()


@pytest.mark.parametrize("mode", ["warn", "audit", "off"])
def test_no_key_is_known_to_be_gone_where_nothing_is_enforced(api, cluster, mode):
    ns = cluster.new_namespace(labels={"pinhole.dev/mode": mode})
    namespace = api.get(f"/api/v1/namespaces/{ns}")
    api.patch(namespace, {"metadata": {"annotations": {"pinhole.dev/protected-secrets": SECRET}}}).ok()
    long_ago = {**namespace["metadata"]["managedFields"][0], "manager": "long-ago", "time": "2020-01-01T00:00:00Z"}
    api.patch(namespace, {"metadata": {"managedFields": [long_ago]}}).ok()
    done = cluster.status("-n", ns, "--gone", B)
    assert done.returncode == 1 and f"but its mode is {mode}" in done.stdout


def test_a_generated_secret_counts_as_its_original_though_a_pointer_names_it(api, cluster, ns):
    generated = f"{SECRET}-7c2f9hbk5m"
    api.create(grants(ns, [f"{generated}/a"])).ok()
    api.create(grants(ns, [B], "other")).ok()
    api.create(workload(ns, "Pod", template("", containers=[container(env=[key_ref("A", "a", generated)])]))).ok()
    assert [each["kind"] for each in report_of(cluster, ns, "--gone", A)["holders"]] == ["ConfigMap", "Pod"]


def test_a_key_stays_withdrawn_when_its_pointer_is_deleted(api, cluster, ns):
    api.create(grants(ns, [A, B])).ok()
    api.create(workload(ns, "Pod", greedy_template())).ok()
    api.replace(grants(ns, [A])).ok()
    api.delete(api.replace(grants(ns, [])).ok()).ok()
    (lagging,) = report_of(cluster, ns)["lagging"]
    assert (lagging["pointers"], lagging["pods"][0]["withdrawnSecretKeys"]) == (["web"], [A, B])


def test_a_missing_secret_is_reported_only_while_it_holds_the_pod_up(api, cluster, ns):
    api.create(pointer(ns)).ok()
    pod = api.create(workload(ns, "Pod")).ok()

    def sandbox(ready):
        conditions = [{"type": "PodReadyToStartContainers", "status": ready}, {"type": "Ready", "status": "False"}]
        api.patch(pod, {"status": {"conditions": conditions}}, "/status").ok()

    def failure(name, year, message):
        about = {"kind": "Pod", "namespace": ns, "name": "web", "uid": pod["metadata"]["uid"]}
        event = {"apiVersion": "v1", "kind": "Event", "metadata": {"namespace": ns, "name": name}}
        facts = {"reason": "FailedMount", "message": message, "lastTimestamp": f"{year}-01-01T00:00:00Z"}
        api.create({**event, **facts, "involvedObject": about}).ok()

    sandbox("False")
    failure("z", 2000, f'secret "{SECRET}" not found')
    assert "does not exist" in cluster.status("-n", ns).stdout
    failure("a", 2001, "references non-existent secret key: b")
    assert 'has no key "b"' in cluster.status("-n", ns).stdout
    sandbox("True")
    assert cluster.status("-n", ns).returncode == 0


def test_pinhole_namespace_says_which_namespace_is_unguarded(api, cluster, ns):
    api.create(workload(ns, pod=template("", containers=[container(env=[key_ref("A", "a")])]), replicas=0)).ok()
    api.create(grants(ns, [B], selector="app=other")).ok()
    assert report_of(cluster, ns, "--gone", A)["holders"] == []
    holders = report_of(cluster, ns, "--gone", A, f"--pinhole-namespace={ns}")["holders"]
    assert "gives it to its new Pods" in [holder["reason"] for holder in holders]


def cron_job_that_pulls(api, ns):
    """Its account has the pull secret `registry`, and it has no Pod."""
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "puller", "namespace": ns}}
    api.create({**account, "imagePullSecrets": [{"name": "registry"}]}).ok()
    return workload(ns, "CronJob", template("", serviceAccountName="puller"))


def test_a_pull_secret_of_an_account_counts_as_its_workloads(api, cluster, ns):
    def holders(*flags, stdin=""):
        done = run(PINHOLE, "who-can", "registry", "-n", ns, "-o", "json", *flags, stdin=stdin)
        return [(each["kind"], each["keys"], each["state"]) for each in json.loads(done.stdout)["workloads"]]

    def warns(write):
        eventually(lambda: re.search("Pods of CronJob/web will be denied.*Account.*puller", str(write().warnings)))

    live = f"--kubeconfig={cluster.kubeconfig}"
    api.create(cron_job_that_pulls(api, ns)).ok()
    api.create(grants(ns, [A], "other")).ok()
    assert report_of(cluster, ns)["unprotected"][0]["workloads"] == ["CronJob/web"]
    assert holders(live) == [("CronJob", [".dockerconfigjson"], "unprotected")]
    assert "gives it to its new Pods" in cluster.status("-n", ns, "--gone", PULL).stdout
    warns(lambda: api.create(grants(ns, [PULL], "elsewhere"), "?dryRun=All"))

    api.create(grants(ns, [PULL])).ok()
    assert [each["unused"] for each in report_of(cluster, ns)["pointers"]] == [[A], []]
    files = cluster.kubectl("get", "cronjobs,serviceaccounts,configmaps", "-n", ns, "-o", "json").stdout
    assert holders(live) == holders("-", stdin=files) == [("CronJob", [".dockerconfigjson"], "current")]

    warns(lambda: api.replace(grants(ns, []), "?dryRun=All"))
    api.replace(grants(ns, [])).ok()
    for mode in ("enforce", "audit"):
        cluster.kubectl("label", "namespace", ns, f"pinhole.dev/mode={mode}", "--overwrite")
        done = cluster.status("-n", ns)
        assert done.returncode == 1
        assert re.search('CronJob/web .*violating.*serviceAccountName: ServiceAccount "puller"', done.stdout)


def test_a_reader_who_may_not_list_accounts_is_told_of_no_unused_pull_key(api, cluster, ns):
    api.create(grants(ns, [PULL, A])).ok()
    api.create(cron_job_that_pulls(api, ns)).ok()
    resources = "namespaces,configmaps,events,pods,podtemplates,replicationcontrollers,*.apps,*.batch"
    cluster.kubectl("create", "role", "reader", "-n", ns, "--verb=get,list", f"--resource={resources}")
    cluster.kubectl("create", "rolebinding", "reader", "-n", ns, "--role=reader", f"--serviceaccount={ns}:puller")
    flags = (f"--kubeconfig={cluster.write_kubeconfig({'token': cluster.token(ns, 'puller')})}", "-n", ns)
    done = eventually(lambda: run(PINHOLE, "status", "-o", "json", *flags))
    assert json.loads(done.stdout)["pointers"][0]["unused"] == [A]
    assert "cannot list ServiceAccounts" in run(PINHOLE, "who-can", "registry", *flags, check=False).stdout


def test_the_rights_to_one_namespace_are_enough(api, cluster, ns):
    api.create(grants(ns, [A])).ok()
    cluster.kubectl("create", "rolebinding", "view", "-n", ns, "--clusterrole=view", f"--serviceaccount={ns}:default")
    kubeconfig = cluster.write_kubeconfig({"token": cluster.token(ns, "default")})
    done = eventually(lambda: run(PINHOLE, "status", f"--kubeconfig={kubeconfig}", "-n", ns))
    assert done.stdout.endswith("1 pointer: nothing lags or violates.\n") and not done.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["-n", "absent"],
        ["-n", "a/b"],
        ["--wait", "--timeout=soon"],
        ["-A", "-n", "default"],
        ["-n", "absent", "--gone", B],
        ["--gone", SECRET],
        ["--gone", ""],
    ],
)
def test_status_of_nothing_is_an_error(cluster, flags):
    assert cluster.status(*flags).returncode == 2


def test_gone_and_who_can_read_the_namespace_once(api, cluster, ns, proxy):
    api.create(pointer(ns, ["a"])).ok()
    kubeconfig = cluster.write_kubeconfig({"token": (cluster.folder / "token").read_text()}, proxy.url)
    for command, status in ((["status", "--gone", A], 1), (["who-can", A], 0)):
        proxy.requests.clear()
        assert run(PINHOLE, *command, "--kubeconfig", kubeconfig, "-n", ns, check=False).returncode == status
        assert len(proxy.seen(rf"GET /api/v1/namespaces/{ns}(\?|$)")) == 1
