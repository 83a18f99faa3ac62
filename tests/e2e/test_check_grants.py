"""`check` and `render` on grant pointers, and on the order in which Helm and Argo CD install."""

import json
import shutil

import pytest
import yaml

from harness.offline import BOUND, GREEDY, POINTER, check, grant_pointer, render, results, rules, stream, suggest, write
from harness.support import ROOT, run

GRANTS = grant_pointer("app-secrets/smtp-password")
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: app-secrets}\nstringData: {smtp-password: hunter2}\n"
ONE_KEY = GREEDY.replace("envFrom", "env").replace(
    "- secretRef:\n                name: app-secrets",
    "- {name: A, valueFrom: {secretKeyRef: {name: app-secrets, key: smtp-password}}}",
)


def test_check_shows_what_the_pods_get_and_render_what_is_stored():
    text = stream(GRANTS, GREEDY)
    pods = results("-", stdin=text)["Deployment/greedy"]["pods"]
    assert (pods["pointers"], pods["keys"]) == (["web"], ["app-secrets/smtp-password"])
    assert {step["path"].split("/env")[0] for step in pods["patch"]} == {"/spec/containers/0"}
    shown = check("-", stdin=text).stdout
    assert "pods: Deployment default/greedy gets app-secrets/smtp-password\n" in shown
    assert "key: smtp-password" in shown

    stored = list(yaml.safe_load_all(render("-", stdin=text).stdout))[1]["spec"]["template"]
    assert stored["spec"] == yaml.safe_load(GREEDY)["spec"]["template"]["spec"]
    assert list(stored["metadata"]["annotations"]) == ["pinhole.dev/grants-digest"]


def test_the_pod_patch_is_what_the_cluster_does(cluster, pinhole, ns):
    template = yaml.safe_load(GREEDY)["spec"]["template"]
    pod = {"apiVersion": "v1", "kind": "Pod", **template, "metadata": template["metadata"] | {"name": "a"}}
    patch = json.dumps(results("-", stdin=stream(GRANTS, GREEDY))["Deployment/greedy"]["pods"]["patch"])
    cluster.kubectl("apply", "-n", ns, "-f-", stdin=GRANTS)
    flags = ("-f-", "-o", "jsonpath={.spec.containers[0].env}")
    foreseen = cluster.kubectl("patch", "--local", "--type=json", "-p", patch, *flags, stdin=json.dumps(pod)).stdout
    made = cluster.kubectl("create", "-n", ns, "--dry-run=server", *flags, stdin=json.dumps(pod)).stdout
    assert "smtp-password" in made and foreseen == made


def test_a_custom_kind_from_the_config(tmp_path):
    entry = {"version": "v1", "kind": "Worker", "template": "spec.pool.template"}
    config = "--config", write(tmp_path / "config.yaml", json.dumps({"workloads": {"workers.example.com": entry}}))
    worker = yaml.safe_load(GREEDY) | {"apiVersion": "example.com/v1", "kind": "Worker"}
    text = yaml.dump(worker | {"spec": {"pool": worker["spec"]}})
    assert "not judged: Worker" in check("-", stdin=stream(GRANTS, text)).stdout
    assert results(*config, "-", stdin=stream(GRANTS, text))["Worker/greedy"]["pods"]["patch"][0]["path"].startswith(
        "/spec/cont"
    )
    assert "grants-digest" in render(*config, "-", stdin=stream(GRANTS, text)).stdout
    assert "app-secrets/*" in suggest(*config, "-", stdin=text).stdout


def test_strict_denies_narrowing_and_not_a_digest():
    assert rules(results("--strict", "-", stdin=stream(GRANTS, GREEDY))["Deployment/greedy"]) == ["not-granted"]
    revised = results("--strict", "-", stdin=stream(GRANTS + "  revision: b\n", ONE_KEY))
    assert revised["Deployment/greedy"]["verdict"] == "patched"


@pytest.mark.parametrize(
    "other", [GRANTS.replace("app=web", "app=api"), grant_pointer("app-secrets/*"), GRANTS + "  revision: b\n"]
)
def test_two_versions_of_a_pointer_differ_by_their_meaning(other):
    assert "this would override" in check("-", stdin=stream(GRANTS, other)).stderr
    retyped = grant_pointer("app-secrets/smtp-password # twice", "app-secrets/smtp-password", selector="app == web")
    assert check("-", stdin=stream(GRANTS, retyped)).returncode == 0


@pytest.mark.parametrize("name", ["app-secrets", "app-secrets-2456789bcd"])
def test_a_granted_key_that_the_secret_lacks(tmp_path, name):
    pointer, secret = (
        grant_pointer("app-secrets/smtp-password", "app-secrets/tpyo"),
        SECRET.replace("app-secrets", name),
    )
    line = pointer.splitlines().index("    app-secrets/tpyo") + 1
    warning = f'<stdin>:{line}:5: warning: ConfigMap default/web: Secret "{name}" lacks tpyo,'
    assert warning in check("-", stdin=stream(pointer, secret)).stdout
    assert "missing-key" in check("--state", write(tmp_path / "p.yaml", pointer), "-", stdin=secret).stdout
    assert "missing-key" not in check("-", stdin=stream(grant_pointer("app-secrets/*"), secret)).stdout


@pytest.mark.parametrize(
    "line",
    [
        "a/b=hunter2",
        "a/b: hunter2",
        "a/b hunter2",
        "a=hunter2",
        "a/b/hunter2",
        "a: x/hunter2",
        "hunter2!",
        "a/hunter2!",
    ],
)
def test_a_bad_line_is_shown_without_its_value(line):
    for pointer in (
        grant_pointer("a/a", line),
        grant_pointer("X").replace("|\n    X", json.dumps(line)),
        GRANTS + "  password: hunter2\n",
    ):
        done = check("-", stdin=pointer)
        assert "pointer-invalid" in done.stdout and "hunter2" not in done.stdout


def test_a_pull_secret_that_comes_from_the_account():
    account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: default}\nimagePullSecrets: [{name: registry}]\n"
    others = grant_pointer("registry/.dockerconfigjson", name="others", selector="app=api")
    result = results("-", stdin=stream(account, others, GRANTS, ONE_KEY))["Deployment/greedy"]
    assert rules(result, "warning") == ["protected-secret"]
    assert result["findings"][0]["fix"] == "grant this workload registry/.dockerconfigjson"


def test_a_generated_secret_is_protected_and_a_file_pointer_can_follow_it(tmp_path):
    def built(*objects, **more):
        write(tmp_path / "all.yaml", stream(*objects))
        generator = [{"name": "app-secrets", "literals": ["smtp-password=a", "tls-2027.key=b"]}]
        write(
            tmp_path / "kustomization.yaml", yaml.dump({"resources": ["all.yaml"], "secretGenerator": generator} | more)
        )
        return run("kustomize", "build", tmp_path).stdout

    (denial,) = results("-", stdin=built(POINTER, GREEDY))["Deployment/greedy"]["findings"]
    assert denial["severity"] == "error" and "manifests/kustomize/name-reference.yaml" in denial["fix"]
    (key,) = results("-", stdin=built(GRANTS, GREEDY))["Deployment/greedy"]["pods"]["keys"]
    generated = key.removesuffix("/smtp-password")
    assert generated.startswith("app-secrets-")

    shutil.copy(ROOT / "manifests/kustomize/name-reference.yaml", tmp_path)
    following = built(POINTER, BOUND, configurations=["name-reference.yaml"])
    assert results("-", stdin=following)["Deployment/web"]["pods"]["keys"][0].startswith("app-secrets-")
    assert "missing-key" not in check("-", stdin=following).stdout


HOOK, WEIGHT, DELETE = "helm.sh/hook", "helm.sh/hook-weight", "helm.sh/hook-delete-policy"
PHASE, WAVE = "argocd.argoproj.io/hook", "argocd.argoproj.io/sync-wave"


def annotated(text, annotations, name=None):
    content = yaml.safe_load(text)
    content["metadata"] |= {"annotations": annotations, "name": name or content["metadata"]["name"]}
    return yaml.dump(content)


def as_cron_job(deployment):
    """Helm does not wait for one."""
    content = yaml.safe_load(deployment)
    template = content["spec"]["template"]
    template["spec"]["restartPolicy"] = "Never"
    spec = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": {"template": template}}}
    return yaml.dump(content | {"apiVersion": "batch/v1", "kind": "CronJob", "spec": spec})


@pytest.mark.parametrize(
    ("pointer", "workload", "name", "installs"),
    [
        ({}, {HOOK: "pre-install"}, "web", False),
        ({}, {HOOK: "post-install"}, "web", True),
        ({HOOK: "pre-install,pre-upgrade", WEIGHT: "-1"}, {HOOK: "pre-install"}, "app", True),
        ({HOOK: "pre-install"}, {HOOK: "pre-install", WEIGHT: "-5"}, "web", False),
        ({HOOK: "pre-install"}, {HOOK: "pre-install"}, "web", True),
        ({HOOK: "pre-install"}, {HOOK: "pre-install"}, "app", False),
        ({HOOK: "pre-install", DELETE: "hook-succeeded"}, {}, "web", False),
        ({HOOK: "post-install"}, {}, "web", False),
    ],
)
def test_check_foresees_whether_helm_can_install(cluster, pinhole, ns, tmp_path, pointer, workload, name, installs):
    write(tmp_path / "Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    write(tmp_path / "templates/pointer.yaml", annotated(POINTER, pointer))
    write(tmp_path / "templates/job.yaml", annotated(as_cron_job(BOUND), workload, name))
    result = results("-", stdin=run("helm", "template", tmp_path).stdout)[f"CronJob/{name}"]
    assert rules(result) == ([] if installs else ["pointer-missing"])
    assert installs or ("Helm" in result["findings"][0]["message"] and "helm.sh/hook" in result["findings"][0]["fix"])
    done = cluster.helm("install", "shop", tmp_path, "-n", ns, check=False)
    assert (done.returncode == 0, "pointer-missing" in done.stderr) == (installs, not installs), done.stderr


@pytest.mark.parametrize(
    ("pointer", "workload", "admitted"),
    [
        ({}, {PHASE: "PreSync"}, False),
        ({}, {WAVE: "-1"}, False),
        ({WAVE: "1"}, {}, False),
        ({WAVE: "-1"}, {WAVE: "-1"}, True),
        ({WAVE: "5"}, {PHASE: "PostSync"}, True),
        ({PHASE: "PreSync", WAVE: "0"}, {HOOK: "pre-install"}, True),
        ({WAVE: "-9"}, {HOOK: "pre-upgrade"}, False),
    ],
)
def test_argo_cds_phases_and_waves(pointer, workload, admitted):
    result = results("-", stdin=stream(annotated(POINTER, pointer), annotated(BOUND, workload)))["Deployment/web"]
    assert rules(result) == ([] if admitted else ["pointer-missing"])


def test_a_hook_under_grants(tmp_path):
    def findings(*objects, flags=()):
        found = results(*flags, "-", stdin=stream(*objects))["Deployment/greedy"]["findings"]
        return [(each["rule"], each["severity"]) for each in found if "Helm creates this" in each["message"]]

    install, upgrade = (annotated(GREEDY, {HOOK: f"pre-{action}"}) for action in ("install", "upgrade"))
    early = annotated(grant_pointer("app-secrets/a", name="api", selector="app=api"), {HOOK: "pre-install"})
    assert findings(GRANTS, install) == [("pointer-missing", "warning")], "nothing protects the Secret yet"
    assert findings(GRANTS, early, install) == [("protected-secret", "error")]
    assert findings(GRANTS, early, upgrade) == [("pointer-missing", "warning")]
    assert findings(early, install, flags=[write(tmp_path / "apart.yaml", GRANTS)]) == []
    # The Secret is protected by a pointer of the same timing as the late one, but of another release.
    together = write(tmp_path / "release.yaml", stream(annotated(GRANTS, {}, "a"), install))
    apart = write(tmp_path / "apart.yaml", annotated(early, {}, "z"))
    assert rules(results(together, apart)["Deployment/greedy"]) == ["protected-secret"]

    running = BOUND.replace("pinhole.dev/pointer: mailer", "tier: a")
    state = ("--state", write(tmp_path / "state.yaml", stream(grant_pointer("app-secrets/smtp-password"), running)))
    wider = grant_pointer("app-secrets/smtp-password", "app-secrets/new")
    needs_more = annotated(ONE_KEY.replace("smtp-password", "new"), {HOOK: "pre-upgrade"})
    assert findings(wider, running, needs_more, flags=state) == [("not-granted", "error")]
    assert findings(GRANTS, running, upgrade, flags=state) == []
