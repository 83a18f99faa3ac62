"""docs/denials.md has a section for every rule, and each message in it is one that pinhole gives."""

import json
import re

import pytest
import shop

from harness import karpenter, rbac
from harness.claims import SOCIALWEB
from harness.objects import (
    chart_template,
    container,
    digest,
    grants,
    greedy_template,
    key_ref,
    pointer,
    qinglong_pointer,
    stream,
    template,
    workload,
)
from harness.offline import check, write
from harness.rbac import on_pointers, rule
from harness.server import Pinhole
from harness.support import ROOT, eventually

NS = "shop"
DRY = "?dryRun=All"
WEB = grants(NS, ["app-secrets/token"])
MAILER = pointer(NS, ["smtp-password"])
ACCOUNT = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "puller"}}


def sections():
    """The messages that the page shows, by heading. The page wraps them, and leaves a blank line between two."""
    _, *parts = re.split(r"^### (.*)\n", (ROOT / "docs/denials.md").read_text(), flags=re.MULTILINE)
    blocks = ("\n".join(re.findall(r"```text\n(.*?)```", body, re.DOTALL)) for body in parts[1::2])
    messages = ([" ".join(each.split()) for each in block.split("\n\n") if each] for block in blocks)
    return dict(zip(parts[::2], messages, strict=True))


SHOWN = sections()


def rules_in_the_code():
    """A finding starts with its rule and its severity, and a verb's entry with its rule and the verb."""
    start = r'"([a-z-]+)",\s*(?:(?:policy::)?Severity::|severity\b|denies \?|policy::\w+_pointers\b)'
    annotation = r'annotation\("\w+", "([a-z-]+)"'
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.cpp"))
    return {*re.findall(start, code), *re.findall(annotation, code)}


def said(reply, ns=NS):
    """A write's denial, or else its first warning, as it would read in the page's namespace."""
    if reply.status < 300:
        assert reply.warnings
        message = json.loads(reply.warnings[0].removeprefix("299 - "))
    else:
        message = reply.message.partition(" denied the request: ")[2] or reply.message
    return message.replace(f"-n {ns} ", f"-n {NS} ")


def edited(obj, **fields):
    return {**obj, **fields}


def with_env(*env):
    return workload(NS, pod=template("", containers=[container(env=list(env))]))


def mounting(**mount):
    pod = chart_template()
    pod["spec"]["containers"][0]["volumeMounts"][0] |= mount
    return workload(NS, pod=pod)


def lease(holder):
    made = SOCIALWEB.lease(holder, 15)
    made["spec"]["renewTime"] = "2027-01-02T10:00:00.000000Z"
    return made


def case(*objects, state=(), flags=()):
    return objects, state, flags


SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "app-secrets"}, "stringData": {"Token": "x"}}
OFFLINE = {
    "protected-secret": [
        case(workload(NS, pod=shop.pod_of("db", shop.PASSWORD), name="reports"), state=[WEB]),
        case(
            workload(NS, pod=template("", serviceAccountName="puller")),
            state=[WEB, edited(ACCOUNT, imagePullSecrets=[{"name": "app-secrets"}])],
        ),
    ],
    "not-granted": [
        case(with_env(shop.PASSWORD), state=[WEB]),
        case(with_env(key_ref("PASSWORD", "password", optional=True)), state=[WEB]),
    ],
    "exact-items": [
        case(workload(NS, pod=greedy_template()), state=[WEB]),
        case(workload(NS), state=[MAILER], flags=["--strict"]),
    ],
    "exact-mount": [case(mounting(subPath="smtp-password"), state=[MAILER])],
    "file-mode": [
        case(workload(NS, pod=template(securityContext={"runAsUser": 1000})), state=[pointer(NS, mode="0440")])
    ],
    "pointer-missing": [case(workload(NS, pod=template("mailr")), state=[MAILER])],
    "pointer-invalid": [case(grants(NS, ["token"]))],
    "pointer-succession": [
        case(qinglong_pointer(NS, [digest("a")], 3), state=[qinglong_pointer(NS, [digest("a")])]),
        case(grants(NS, ["app-secrets/smtp-password"], "mailer"), state=[MAILER, workload(NS)]),
    ],
    "missing-key": [case(WEB, state=[SECRET])],
    "nodeclaim-quota": [case(SOCIALWEB.claim("node-2"), state=[SOCIALWEB.quota(1), SOCIALWEB.claim("node-1")])],
    "nodeclaim-lease": [case(SOCIALWEB.claim("node-1"), state=[lease("market-7")], flags=["--as=market-6"])],
    "nodeclaim-spec": [case(edited(SOCIALWEB.claim("node-1"), spec={"clusterRef": {"name": "home"}}))],
    "nodeclaim-limit": [case(edited(SOCIALWEB.quota(1), spec={"hard": {"count/nodeclaim.socialweb.computer": "8"}}))],
    "lease-guard": [case(lease("market-8"), state=[lease("market-7")])],
}
OF_RIGHTS = {"pointer-user", "privileged-account", "pointer-publisher", "exemption", "revision-writer"}
OF_REPORTS = {"input", "not-judged"}
OF_UNTRUSTED = {"untrusted-template", "pods-denied"}
OF_OWN_INSTALL = {"nodeclaim-surge", "malformed", "unavailable"}


def shown(rules):
    return {each: SHOWN[each] for each in rules}


def test_every_rule_has_a_section_and_a_test():
    assert set(SHOWN) == rules_in_the_code()
    assert set(SHOWN) == {*OFFLINE, *OF_RIGHTS, *OF_REPORTS, *OF_UNTRUSTED, *OF_OWN_INSTALL}


@pytest.mark.parametrize("name", OFFLINE)
def test_the_messages_that_files_can_give(name, tmp_path):
    messages = []
    for objects, state, flags in OFFLINE[name]:
        known = ["--state", write(tmp_path / "state.json", stream(*state))] if state else []
        done = check("-o", "json", "-n", NS, "--now=2027-01-02T10:00:05Z", *known, *flags, "-", stdin=stream(*objects))
        (result,) = json.loads(done.stdout)["results"]
        found = next(each for each in result["findings"] if each["rule"] == name)
        messages.append(f"[{name}] {found['field']}{': ' if found['field'] else ''}{found['message']}")
    assert messages == SHOWN[name]


def test_the_messages_about_input():
    release = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "grafana"}}
    inputs = {"input": "apiVersion: v1\nkind: Pod\nkind: Job\n", "not-judged": stream(release)}
    found = {
        name: re.findall(f"title={name}::(.*)", check("-o", "github", "-", stdin=text).stdout)
        for name, text in inputs.items()
    }
    assert found == shown(OF_REPORTS)


def test_the_messages_about_rights(api, ns):
    shop.publish(api, ns)
    rbac.service_account(api, ns, "backup", rule("get", "secrets"))
    contractor = rbac.deployer(api, ns, "contractor", rule("*", "configmaps"), on_pointers("publish", "web"))
    api.create(shop.db(ns, replicas=0)).ok()
    metadata = {"name": "by-hand", "namespace": ns}
    revision = {"apiVersion": "apps/v1", "kind": "ControllerRevision", "metadata": metadata, "data": {}, "revision": 1}
    wider = grants(ns, ["app-secrets/password"], "web", selector="team=web")
    api.create(workload(ns, pod=greedy_template(team="web"), replicas=0)).ok()

    def messages():
        replies = {
            "pointer-user": [contractor.create(shop.db(ns, name="export"), DRY), api.replace(wider, DRY)],
            "privileged-account": [contractor.create(shop.running_as(ns, "backup"), DRY)],
            "pointer-publisher": [contractor.replace(grants(ns, [], "db"), DRY)],
            "exemption": [contractor.create(workload(ns, pod=greedy_template(**{"pinhole.dev/exempt": "true"})), DRY)],
            "revision-writer": [contractor.create(revision, DRY)],
        }
        return {name: [said(reply, ns) for reply in its] for name, its in replies.items()}

    # A publisher's warnings come from pinhole's copy of the pointers, which may be a moment behind.
    eventually(lambda: assert_equal(messages(), shown(OF_RIGHTS)))


def assert_equal(found, expected):
    assert found == expected
    return True


def reason_in_status(cluster, ns, name):
    """Why the workload violates."""

    def reason():
        report = json.loads(cluster.status("-n", ns, "-o", "json").stdout)
        workloads = report["violators"] + [each for bound in report["pointers"] for each in bound["workloads"]]
        return [each["reason"] for each in workloads if (each["name"], each["state"]) == (name, "violating")]

    return eventually(reason, interval=0.2)[0]


def test_the_messages_about_workloads_that_make_no_pods(api, cluster):
    ns = cluster.new_namespace(labels={"pinhole.dev/mode": "warn"})
    shop.publish(api, ns)
    rbac.deployer(api, ns, "contractor").create(shop.db(ns, replicas=0)).ok()
    shop.set_mode(api, ns, "enforce")
    eventually(lambda: shop.denied_by(api.create(workload(ns, "Pod", greedy_template()), DRY)))
    assert [reason_in_status(cluster, ns, "db")] == SHOWN["untrusted-template"]

    account = edited(ACCOUNT, metadata={"name": "puller", "namespace": ns}, imagePullSecrets=[{"name": "app-secrets"}])
    api.create(account).ok()
    api.create(workload(ns, pod=shop.pod_of("web", serviceAccountName="puller"))).ok()
    # Until the ReplicaSet has met the denial, `status` gives its own account of the cause.
    eventually(lambda: [reason_in_status(cluster, ns, "web")] == SHOWN["pods-denied"])


def define_rollouts(api):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "argoproj.io",
        "scope": "Namespaced",
        "names": {"plural": "rollouts", "kind": "Rollout"},
        "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}],
    }
    head = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    api.create({**head, "metadata": {"name": "rollouts.argoproj.io"}, "spec": spec}).ok()
    eventually(lambda: api.get("/apis/argoproj.io/v1alpha1/rollouts"))


def test_the_messages_that_need_an_installation_of_their_own(bare_cluster, tmp_path):
    api = bare_cluster.api
    karpenter.define(api)
    define_rollouts(api)
    bare_cluster.new_namespace(NS, {"pinhole.dev/mode": "warn"})
    rollout = edited(workload(NS, pod=template("", volumes="none")), apiVersion="argoproj.io/v1alpha1", kind="Rollout")
    api.create(rollout).ok()
    assert [reason_in_status(bare_cluster, NS, "web")] == SHOWN["malformed"]

    with Pinhole(bare_cluster, tmp_path, values={"karpenter": True}):
        karpenter.apply(api, karpenter.node_pool("default", 1, annotations={"pinhole.dev/surge": "1"})).ok()
        old = api.create(karpenter.claim("default")).ok()
        api.patch(old, {"status": {"conditions": [{"type": "DisruptionReason", "status": "True"}]}}, "/status").ok()
        eventually(lambda: assert_equal([said(api.create(karpenter.claim("default"), DRY))], SHOWN["nodeclaim-surge"]))

        bare_cluster.kubectl("delete", "clusterrolebinding", "pinhole-rights")
        contractor = rbac.deployer(api, NS, "contractor")
        plain = workload(NS, pod=template(""))
        eventually(lambda: assert_equal([said(contractor.create(plain, DRY))], SHOWN["unavailable"]))
