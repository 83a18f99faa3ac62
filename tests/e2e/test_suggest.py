"""`pinhole suggest`, from files."""

import json
import random

import pytest
import yaml

from harness.offline import BOUND, GREEDY, POINTER, check, grant_pointer, results, stream, suggest, write
from harness.suggestions import assert_least, disturbed, lines_of


def key(secret, name, **more):
    return {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": secret, "key": name, **more}}}]}


def whole(secret):
    return {"envFrom": [{"secretRef": {"name": secret}}]}


def workload(name, labels, container=None, kind="Deployment", metadata=None, **spec):
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", **(container or {})}], **spec}}
    top = {"kind": kind, "metadata": {"name": name, **(metadata or {})}}
    if kind == "Pod":
        return top | {"apiVersion": "v1", "metadata": top["metadata"] | template["metadata"], "spec": template["spec"]}
    if kind == "CronJob":
        return top | {"apiVersion": "batch/v1", "spec": {"jobTemplate": {"spec": {"template": template}}}}
    version = {"Job": "batch/v1", "Rollout": "argoproj.io/v1alpha1"}.get(kind, "apps/v1")
    return top | {"apiVersion": version, "spec": {"template": template}}


def core(kind, name, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def as_text(*objects):
    return stream(*(each if isinstance(each, str) else yaml.dump(each) for each in objects))


def suggested(*objects, flags=()):
    """By name: whom it binds, and its lines."""
    done = suggest(*flags, "-", stdin=as_text(*objects))
    assert done.returncode == 0, done.stderr
    return {
        each["metadata"]["name"]: (each["data"].get("selector"), each["data"].get("serviceAccount"), lines_of(each))
        for each in yaml.safe_load_all(done.stdout)
    }


def test_the_output_is_ready_for_git():
    done = suggest("-n", "shop", "-", stdin=GREEDY)
    assert done.stderr == "pinhole: 1 workload: 1 pointer suggested\n"
    assert done.stdout == (
        "---\n# For Deployment/greedy\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: greedy-grants\n"
        "  namespace: shop\n  labels:\n    pinhole.dev/active: v1\ndata:\n  selector: app=web\n  grants: |\n"
        "    app-secrets/*  # envFrom takes every key\n"
    )
    assert "namespace" not in suggest("-", stdin=GREEDY).stdout


def test_selectors_are_short_and_survive_an_upgrade():
    shared = {"app.kubernetes.io/instance": "shop", "helm.sh/chart": "shop-1.2.3", "app.kubernetes.io/version": "v7"}
    assert suggested(
        workload("api", shared | {"app": "shop", "tier": "api"}, key("db", "a")),
        workload("web", shared | {"app": "shop"}, key("db", "b")),
        workload("cache", shared | {"app": "cache", "tier": "api"}),
        workload("mail", {"app": "mail", "image": "1.4"}, key("smtp", "a"), serviceAccountName="old"),
        workload("mail-2", {"app": "mail", "image": "1.5"}, key("smtp", "b"), serviceAccountName="new"),
    ) == {
        "api-grants": ("app=shop,tier=api", None, ["db/a"]),
        "web-grants": ("app=shop,!tier", None, ["db/b"]),
        "mail-grants": ("app=mail", "old", ["smtp/a"]),
        "mail-2-grants": ("app=mail", "new", ["smtp/b"]),
    }


def selectors(*objects):
    return [each[0] for each in suggested(*objects).values()]


def test_selectors_prefer_labels_that_are_sure_to_last():
    def selected(name, own, more, secret):
        made = workload(name, own | more, whole(secret))
        made["spec"]["selector"] = {"matchLabels": own}
        return made

    web = selected("web", {"app": "web"}, {"ticket": "41"}, "db")
    assert selectors(web, workload("web-sweep", {"app": "web"}, whole("admin"), "CronJob")) == [
        "app=web,!batch.kubernetes.io/job-name",
        "app=web,batch.kubernetes.io/job-name",
    ]
    assert selectors(selected("a", {"service": "a"}, {"owner": "ann"}, "db")) == ["service=a"]
    shard = {"app.kubernetes.io/name": "mongo", "app.kubernetes.io/component": "shard"}
    shards = [selected(f"shard-{number}", shard, {"shard": number}, "db") for number in "01"]
    assert selectors(*shards) == ["app.kubernetes.io/name=mongo"]
    assert selectors(shards[0], selected("shard-1", shard, {"shard": "1"}, "other")) == ["shard=0", "shard=1"]


def test_the_runs_of_a_task_share_a_pointer():
    def run(name, label):
        owner = {"apiVersion": "tekton.dev/v1", "kind": "TaskRun", "name": name, "controller": True}
        labels = {"app.kubernetes.io/managed-by": "tekton-pipelines", "tekton.dev/task": "build", label: name}
        return workload(f"{name}-pod", labels, key("git", "token"), "Pod", {"ownerReferences": [owner]})

    for label, names in {"tekton.dev/taskRun": ["first", "second"], "id": ["build-x7k2p", "build-m9qzt"]}.items():
        assert selectors(*(run(name, label) for name in names)) == ["tekton.dev/task=build"]


def test_a_key_of_its_own_tells_a_workload_from_any_number_of_others():
    many = [workload(f"a{each}", {"app": "a", f"f{each}": "1.2"}, key("db", f"k{each}")) for each in range(30)]
    assert suggested(*many) == {f"a{each}-grants": (f"app=a,f{each}", None, [f"db/k{each}"]) for each in range(30)}


def test_the_workloads_of_the_state_count(tmp_path):
    admin = workload("admin", {"app": "web", "role": "admin"}, key("db", "admin"))
    replaced = workload("web", {"app": "web"}, key("db", "old"))
    state = write(tmp_path / "state.yaml", as_text(admin, replaced))
    assert suggested(workload("web", {"app": "web"}, key("db", "user")), flags=["--state", state]) == {
        "admin-grants": ("role=admin", None, ["db/admin"]),
        "web-grants": ("app=web,!role", None, ["db/user"]),
    }


def test_an_operators_pod_in_the_state_counts(tmp_path):
    pod = workload("queue-0", {"app": "web", "role": "broker"}, key("db", "queue"), kind="Pod")
    owner = {"apiVersion": "example.com/v1", "kind": "Queue", "name": "queue", "uid": "1", "controller": True}
    pod["metadata"]["ownerReferences"] = [owner]
    state = write(tmp_path / "state.yaml", as_text(pod))
    pointers = suggested(workload("web", {"app": "web"}, key("db", "user")), flags=["--state", state])
    assert sorted(pointers.values()) == [("app=web,!role", None, ["db/user"]), ("app=web,role", None, ["db/queue"])]


def test_a_broken_pointer_is_named(tmp_path):
    broken = as_text(grant_pointer("db/user, db/x", name="typo"))
    done = suggest("-", stdin=as_text(GREEDY, broken))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("<stdin>:") and 'pointer "typo" is broken' in done.stderr
    done = suggest("--state", write(tmp_path / "state.yaml", broken), "-", stdin=GREEDY)
    assert done.returncode == 0 and 'note: pointer "typo" is broken' in done.stderr


def test_jobs_that_share_labels():
    def job(name, secret):
        return workload(name, {"app": "a"}, whole(secret), "Job", {"annotations": {"helm.sh/hook": "pre-upgrade"}})

    web = workload("web", {"app": "a"})
    assert suggested(web, job("migrate", "db")) == {
        "migrate-grants": ("app=a,batch.kubernetes.io/job-name", None, ["db/*"])
    }
    assert [each[0] for each in suggested(web, job("migrate", "db"), job("seed", "data")).values()] == [
        "batch.kubernetes.io/job-name=migrate",
        "batch.kubernetes.io/job-name=seed",
    ]
    nightly = workload("nightly", {"app": "a"}, whole("data"), "CronJob")
    assert (
        suggested(nightly, job("migrate", "db"))["nightly-grants"][0] == "app=a,batch.kubernetes.io/job-name!=migrate"
    )
    done = suggest("-", stdin=as_text(job("migrate-7", "db"), job("seed-7", "data")))
    assert "no lasting label or account tells Job/migrate-7, Job/seed-7 apart" in done.stderr
    assert [lines_of(each) for each in yaml.safe_load_all(done.stdout)] == [["data/*", "db/*"]]


def test_a_pointer_that_names_neither_a_label_nor_an_own_account_gets_a_note():
    def notes(labels, **spec):
        return suggest("-", stdin=as_text(workload("migrate-7", labels, whole("db"), "Job", **spec))).stderr

    assert "Job/migrate-7 has no lasting label or account of its own" in notes({})
    assert "note" not in notes({"app": "a"}) + notes({}, serviceAccountName="migrate")


def test_pods_that_an_operator_made_and_pods_that_a_workload_made():
    def owned_by(version, kind, name):
        return {"ownerReferences": [{"apiVersion": version, "kind": kind, "name": name, "controller": True}]}

    def instance(number, role):
        labels = {"cluster": "pg", "instance": f"pg-{number}", "role": role, "controller-revision-hash": "a"}
        return workload(
            f"pg-{number}", labels, key("pg", "password"), "Pod", owned_by("db.example/v1", "Cluster", "pg")
        )

    web = {"app": "web"}
    assert suggested(
        instance(1, "primary"),
        instance(2, "replica"),
        workload("web", web, key("db", "new")),
        workload("web-1", web, key("db", "old"), "ReplicaSet", owned_by("apps/v1", "Deployment", "web")),
        workload("web-1-a", web, key("sidecar", "token"), "Pod", owned_by("apps/v1", "ReplicaSet", "web-1")),
        workload("canary", {"app": "canary"}, key("db", "new"), "Rollout"),
    ) == {
        "pg-grants": ("cluster=pg", None, ["pg/password"]),
        "web-grants": ("app=web", None, ["db/new", "sidecar/token"]),
        "canary-grants": ("app=canary", None, ["db/new"]),
    }


def test_pull_secrets_come_from_the_account_unless_the_pod_has_its_own():
    assert suggested(
        core("ServiceAccount", "default", imagePullSecrets=[{"name": "registry"}]),
        workload("a", {"app": "a"}),
        workload("b", {"app": "b"}, imagePullSecrets=[{"name": "own"}, {"name": ""}, {"name": "a/*\nb"}]),
    ) == {
        "a-grants": ("app=a", None, ["registry/.dockerconfigjson"]),
        "b-grants": ("app=b", None, ["own/.dockerconfigjson"]),
    }


def test_only_what_is_missing_under_a_name_that_is_free():
    web = workload("web", {"app": "web"}, whole("narrowed") | key("db", "b"))
    existing = grant_pointer("narrowed/one", "db/a", name="web-grants")
    assert suggested(web, existing, core("ConfigMap", "web-grants-2")) == {"web-grants-3": ("app=web", None, ["db/b"])}
    assert suggested(POINTER, BOUND) == {}


def test_chosen_secrets_pinned_keys_and_generated_names():
    web = workload("web", {"app": "web"}, whole("db-2456789bcd") | key("smtp", "a"))
    assert suggested(web, flags=["--secret", "db"])["web-grants"][2] == ["db/*"]
    secret = core("Secret", "db-2456789bcd", stringData={"user": "hunter2"}, data={"password": "aHVudGVyMg=="})
    done = suggest("--pin-keys", "-", stdin=as_text(web, secret))
    assert lines_of(yaml.safe_load(done.stdout)) == ["db/password", "db/user", "smtp/a"]
    assert "hunter2" not in done.stdout + done.stderr and "aHVudGVyMg" not in done.stdout + done.stderr
    assert suggest("--pin-keys", "-", stdin=as_text(web, secret, done.stdout)).stdout == ""
    assert "keeps * for db" in suggest("--pin-keys", "-", stdin=as_text(web)).stderr
    done = suggest("--pin-keys", "-", stdin=as_text(web, secret, grant_pointer("db/*", name="wide")))
    assert "pointer wide already grants * of db" in done.stderr
    assert 'grant of Secret "bd"' in suggest("--secret", "bd", "-", stdin=as_text(web)).stderr


def test_a_privileged_account_is_named():
    binding = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "RoleBinding",
        "metadata": {"name": "a"},
        "roleRef": {"kind": "ClusterRole", "name": "edit"},
        "subjects": [{"kind": "ServiceAccount", "name": "operator", "namespace": "default"}],
    }
    objects = [GREEDY, workload("operator", {"app": "operator"}, serviceAccountName="operator")]
    assert "note" not in suggest("-", stdin=as_text(*objects)).stderr
    note = suggest("-", stdin=as_text(*objects, binding)).stderr
    assert "operator may read these Secrets, exec into Pods, so no pointer limits Deployment/operator\n" in note


def test_names_stay_text():
    name = 'a\nkind: Secret\n---\x1b[2J\u2028\ufffe"#'
    labels = {"bad\nkey": "a", "app": "x\n  grants: all/*", "on": "1e3"}
    done = suggest("-", stdin=json.dumps(workload(name, labels, key("db", "a"), serviceAccountName="true")))
    (pointer,) = yaml.safe_load_all(done.stdout)
    assert pointer["data"] == {"selector": "on=1e3", "grants": "db/a\n"}
    assert "\x1b" not in done.stdout + done.stderr
    assert check("-", stdin=done.stdout).returncode == 0
    assert suggested(workload("a", {}, whole("db"), serviceAccountName="true"))["a-grants"][:2] == (None, "true")


@pytest.mark.parametrize("container", [key("db", "*"), key("db", "a\nall/*"), whole("${NAME}")])
def test_nothing_is_printed_for_faulty_input(container):
    done = suggest("-", stdin=as_text(GREEDY, workload("a", {"app": "a"}, container)))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("<stdin>:") and done.stderr.count("\n") == 1


def random_namespace(rng):
    def secret():
        return rng.choice(["db", "tls", "smtp", "smtp-2456789bcd"])

    def source(name_key):
        items = [{"key": each, "path": each} for each in rng.sample("abc", rng.randrange(3))]
        return {name_key: secret(), "items": items, "optional": rng.random() < 0.2}

    objects = [core("ServiceAccount", "puller", imagePullSecrets=[{"name": "registry"}])]
    for number in range(rng.randrange(2, 8)):
        labels = {name: rng.choice("ab") for name in ("app", "tier", "version") if rng.random() < 0.7}
        container = rng.choice([{}, whole(secret()), key(secret(), rng.choice("abc"), optional=rng.random() < 0.3)])
        volume = rng.choice(
            [
                {"emptyDir": {}},
                {"emptyDir": {}},
                {"secret": source("secretName")},
                {"projected": {"sources": [{"secret": source("name")}]}},
                {"csi": {"driver": "a", "nodePublishSecretRef": {"name": secret()}}},
            ]
        )
        kind = rng.choice(["Deployment", "StatefulSet", "Job", "CronJob", "Pod"])
        name = rng.choice([f"app-{number}", f"app-{'abcdefgh'[number]}"])
        account = rng.choice(["default", "default", "puller"])
        made = workload(name, labels, container, kind, volumes=[{"name": "v", **volume}], serviceAccountName=account)
        if kind == "StatefulSet":
            made["spec"]["selector"] = {"matchLabels": labels}
        objects.append(made)
    return objects


@pytest.mark.parametrize("seed", range(40))
def test_random_namespaces_get_the_least_grants(tmp_path, seed):
    rng = random.Random(seed)
    objects = random_namespace(rng)
    path = write(tmp_path / "in.yaml", as_text(*objects))
    assert_least(path, tmp_path)
    done = suggest(path)
    rng.shuffle(objects)
    assert suggest("-", stdin=as_text(*objects)).stdout == done.stdout

    for each in objects:
        if each["kind"] == "Deployment" and "version" in (labels := each["spec"]["template"]["metadata"]["labels"]):
            labels["version"] = "upgraded"
    assert disturbed(stdin=as_text(*objects, done.stdout)) == []

    # A workload that needs nothing is bound only where a note says so.
    for name, result in results(path, "-", stdin=done.stdout or as_text(objects[0])).items():
        assert "pods" not in result or result["pods"]["keys"] or "apart" in done.stderr, name
