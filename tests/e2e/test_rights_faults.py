"""Rights while pinhole or an authorizer is down, what they cost, and what the audit log learns."""

import functools
import json
import re
import time
from urllib.parse import unquote

import pytest
import shop
from shop import denied_by, pods

from harness import rbac
from harness.cluster import ControlPlane
from harness.objects import SECRET, grants, template, workload
from harness.rbac import on_pointers, rule
from harness.server import Pinhole, free_port
from harness.support import eventually

REVIEWS = "POST .*/subjectaccessreviews"


@pytest.fixture(scope="module")
def audit_log(tmp_path_factory):
    return tmp_path_factory.mktemp("audit") / "log"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, audit_log):
    policy = audit_log.with_name("policy")
    rules = [
        {"level": "Metadata", "verbs": ["create", "update", "delete"], "resources": [{"resources": ["configmaps"]}]}
    ]
    policy.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}))
    flags = [f"--audit-policy-file={policy}", f"--audit-log-path={audit_log}"]
    # A second authorizer, which lets the account `outsider` exec into the Pods of the namespace `abac`.
    abac = audit_log.with_name("abac")
    line = {"user": rbac.account_name("abac", "outsider"), "namespace": "abac", "resource": "pods"}
    abac.write_text(
        json.dumps({"apiVersion": "abac.authorization.kubernetes.io/v1beta1", "kind": "Policy", "spec": line})
    )
    flags += ["--authorization-mode=ABAC", f"--authorization-policy-file={abac}"]
    with ControlPlane(tmp_path_factory.mktemp("cluster"), controllers=True, flags=flags) as started:
        yield started


@pytest.fixture(scope="module")
def pinhole(cluster, proxy, tmp_path_factory):
    with Pinhole(cluster, tmp_path_factory.mktemp("pinhole"), api_url=proxy.url) as installed:
        yield installed


def test_each_grant_and_withdrawal_is_a_log_line_an_event_and_an_audit_annotation(api, audit_log, ns, pinhole):
    publisher = rbac.deployer(api, ns, "pat", rule("*", "configmaps"), on_pointers("publish"))
    a, b, c = (f"{SECRET}/{key}" for key in "abc")
    publisher.create(grants(ns, [a, b])).ok()
    publisher.replace(grants(ns, [c]), "?dryRun=All").ok()
    assert api.acting_as("nobody").replace(grants(ns, [c])).status == 403
    publisher.replace(grants(ns, [b, c])).ok()
    publisher.replace(grants(ns, [b, c], selector="app=web", revision="2")).ok()
    publisher.replace(grants(ns, [b, c], selector="app=other")).ok()
    publisher.delete(grants(ns, [])).ok()
    expected = [([a, b], []), ([c], [a]), ([b, c], [b, c]), ([], [b, c])]

    logged = [each for each in pinhole.logged("admitted a change of keys") if each["namespace"] == ns]
    assert [(each["granted"], each["withdrawn"]) for each in logged] == expected
    assert {(each["user"], each["pointer"]) for each in logged} == {("pat", "web")}

    events = api.items(
        f"/api/v1/namespaces/{ns}/events?fieldSelector=involvedObject.kind=ConfigMap,involvedObject.name=web"
    )
    assert len(events) == len(expected)
    rotation = f'Admitted a write by "pat" that grants {c} (selector app=web) and withdraws {a} (selector app=web)'
    assert rotation in [each["message"] for each in events]

    def audited():
        entries = [json.loads(line) for line in audit_log.read_text().split("\n")[:-1]]
        notes = [each.get("annotations", {}) for each in entries if each["objectRef"].get("namespace") == ns]
        notes = [{key.removeprefix("pointers.pinhole.dev/"): value for key, value in each.items()} for each in notes]
        return [
            (each["user"], each["pointer"], each.get("granted", ""), each.get("withdrawn", ""))
            for each in notes
            if "pointer" in each
        ]

    eventually(lambda: audited() == [("pat", "web", ", ".join(came), ", ".join(went)) for came, went in expected])


def test_the_record_of_a_narrowed_star_names_the_keys_that_stay(api, ns):
    api.create(grants(ns, [f"{SECRET}/*"])).ok()
    api.replace(grants(ns, [f"{SECRET}/a"])).ok()
    events = api.items(f"/api/v1/namespaces/{ns}/events?fieldSelector=reason=KeysChanged")
    ending = f"withdraws {SECRET}/* (selector app=web) and keeps {SECRET}/a"
    assert any(each["message"].endswith(ending) for each in events)


def test_a_controllers_pod_costs_no_access_review(api, ns, proxy):
    shop.publish(api, ns)
    contractor = rbac.deployer(api, ns, "contractor", on_pointers("use", "web"))
    deployment = contractor.create(shop.web(ns, replicas=0)).ok()
    began = time.monotonic()
    contractor.patch(deployment, {"spec": {"replicas": 5}}).ok()
    eventually(lambda: len(pods(api, ns, "web")) == 5)
    assert proxy.seen(REVIEWS) and not proxy.seen(REVIEWS, began)


def test_a_new_account_costs_seven_reviews_and_lists_of_the_bindings_and_of_its_own_roles(api, ns, proxy):
    shop.publish(api, ns)
    contractor = rbac.deployer(api, ns, "contractor", on_pointers("use", "web"))
    rbac.service_account(api, ns, "with-role")
    bound = rbac.allow(api, ns, rbac.account_name(ns, "with-role"), rule("get", "configmaps"))
    lists = {f"plain-{index}": ["rolebindings"] for index in range(5)}
    lists["with-role"] = ["rolebindings", f"roles?fieldSelector=metadata.name={bound['roleRef']['name']}"]
    first = time.monotonic()
    for account, expected in lists.items():
        began = time.monotonic()
        contractor.create(shop.running_as(ns, account), "?dryRun=All").ok()
        assert sum(account.encode() in each.body for each in proxy.seen(REVIEWS, began)) == 7
        listed = [unquote(each.path) for each in proxy.seen(f"GET .*/namespaces/{ns}/role", began)]
        assert [re.sub(r".*/|.limit=.*", "", path) for path in listed] == expected
    # These are asked once for all accounts, and again whenever they are 4 s old.
    rounds = 1 + (time.monotonic() - first) // 4
    assert sum(b'"contractor"' in each.body for each in proxy.seen(REVIEWS, first)) <= rounds
    assert len(proxy.seen("GET .*/clusterrole", first)) <= 2 * rounds


def test_each_of_an_accounts_roles_counts_whatever_their_number_and_names(api, ns):
    shop.publish(api, ns)
    contractor = rbac.deployer(api, ns, "contractor")
    for account, names in {"few": ["a", "b"], "many": ["c", "d", "e", "f", "g"], "odd": ["h,i=\\"]}.items():
        for name in names:
            role = api.create(rbac.role(ns, name, [rule("patch", "secrets" if name == names[-1] else "configmaps")]))
            api.create(rbac.binding(ns, name, role.ok(), [{"kind": "ServiceAccount", "name": account}])).ok()
        eventually(functools.partial(rbac.may, api, {"user": rbac.account_name(ns, account)}, ns, "patch", "secrets"))
        assert denied_by(contractor.create(shop.running_as(ns, account))) == "privileged-account", account

    # That the contractor could not read Secrets a moment ago is not held against them.
    rbac.allow(api, ns, "contractor", rule("get", "secrets"))
    contractor.create(shop.running_as(ns, "few")).ok()


def test_an_accounts_right_from_another_authorizer_counts(api, cluster):
    ns = cluster.new_namespace("abac")
    shop.publish(api, ns)
    contractor = rbac.deployer(api, ns, "contractor")
    contractor.create(shop.running_as(ns, "other", name="other")).ok()
    reply = contractor.create(shop.running_as(ns, "outsider"))
    assert denied_by(reply) == "privileged-account" and "create on pods/exec" in reply.message


def test_a_write_is_refused_for_a_retry_if_rbac_cannot_be_asked(api, ns, proxy):
    shop.publish(api, ns)
    contractor = rbac.deployer(api, ns, "contractor", on_pointers("use", "web"))
    for unavailable in (REVIEWS, "GET .*/rolebindings"):
        with proxy.throttle(unavailable, retry_after=60):
            reply = contractor.create(shop.web(ns))
            assert (reply.status, reply.retry_after) == (503, 1), reply.message
    contractor.create(shop.web(ns)).ok()


def test_a_limited_writer_waits_for_pinhole_and_the_clusters_own_writers_do_not(api, cluster, ns, pinhole):
    shop.publish(api, ns)
    off = cluster.new_namespace(labels={"pinhole.dev/mode": "off"})
    contractor, _ = (rbac.deployer(api, each, "contractor", on_pointers("use", "web")) for each in (ns, off))
    own = rbac.service_account(api, ns, "patroni", rule("patch get", "pods"))
    pod = api.create(workload(ns, "Pod", shop.pod_of("db", shop.PASSWORD, serviceAccountName="patroni"))).ok()
    plain = contractor.create(workload(ns, pod=template(""), name="plain", replicas=0)).ok()
    writers = {own: "", "system:node:one": "/status", rbac.account_name("kube-system", "some-controller"): ""}
    for user in writers:
        rbac.allow(api, ns, user, rule("patch", "pods pods/status"))
    for plugin in (rbac.account_name("network", "cni"), "system:ovn-node:one"):
        rbac.allow(api, "", plugin, rule("patch", "pods/status"))
        writers[plugin] = "/status"

    def cluster_goes_on(value):
        for index, (user, part) in enumerate(writers.items()):
            metadata = {field: {f"note-{index}": value} for field in ("labels", "annotations")}
            api.acting_as(user).patch(pod, {"metadata": metadata}, part).ok()
        for finalizers in (["example.com/hold"], None):
            contractor.patch(pod, {"metadata": {"finalizers": finalizers}}).ok()

    cluster_goes_on("up")
    sibling = rbac.deployer(api, ns, rbac.account_name(ns, "sibling"))
    assert denied_by(sibling.patch(pod, {"metadata": {"annotations": {"a": "b"}}}, "/status")) == "pointer-user"
    pinhole.stop()
    try:
        cluster_goes_on("down")
        replies = [contractor.create(workload(ns, "Pod", template(""), "new"))]
        replies += [contractor.patch(plain, {"spec": {"template": {"spec": {"serviceAccountName": "patroni"}}}})]
        replies += [
            client.patch(pod, {"metadata": {field: {"a": "b"}}}, part)
            for client in (contractor, sibling)
            for field in ("labels", "annotations")
            for part in ("", "/status")
        ]
        assert all("failed calling webhook" in reply.message for reply in replies)
        contractor.patch(plain, {"spec": {"replicas": 1}}, "/scale").ok()
        eventually(lambda: pods(api, ns, "plain"))
        contractor.create(shop.db(off)).ok()
    finally:
        pinhole.start()


def test_an_authorizer_that_fails_is_no_refusal(tmp_path):
    """RBAC comes first, so only what it does not allow goes to the authorizer, at whose address nobody listens."""
    authorizer = {"server": f"https://127.0.0.1:{free_port()}", "insecure-skip-tls-verify": True}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "c",
        "clusters": [{"name": "c", "cluster": authorizer}],
    }
    (tmp_path / "authorizer").write_text(
        json.dumps({**config, "contexts": [{"name": "c", "context": {"cluster": "c"}}]})
    )
    flags = ["--authorization-mode=Webhook", f"--authorization-webhook-config-file={tmp_path}/authorizer"]
    with ControlPlane(tmp_path / "cluster", flags=flags) as cluster, Pinhole(cluster, tmp_path / "pinhole"):
        ns = cluster.new_namespace()
        shop.publish(cluster.api, ns)
        reply = rbac.deployer(cluster.api, ns, "contractor").create(shop.db(ns))
        assert (reply.status, reply.retry_after) == (503, 1) and "could not check the right" in reply.message
        rbac.deployer(cluster.api, ns, "reader", rule("get", "secrets")).create(shop.db(ns)).ok()
