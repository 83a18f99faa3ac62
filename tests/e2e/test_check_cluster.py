"""`check --cluster`, and `kubectl get` as input, against a real API server."""

import json
import socket

import pytest
import yaml

from harness.offline import BOUND, ENV_FROM, GREEDY, POINTER, UNBOUND, check, render, results, rules, stream, write


@pytest.fixture
def live(cluster, pinhole, ns):
    """Checks a text against the cluster."""
    env = {"KUBECONFIG": str(cluster.kubeconfig)}
    return lambda text, *flags: results("--cluster", "-n", ns, *flags, "-", stdin=text, env=env)


def test_state_comes_from_the_cluster_and_nothing_is_written(cluster, ns, live):
    def stored():
        return cluster.api.get(f"/api/v1/namespaces/{ns}"), cluster.api.items(f"/api/v1/namespaces/{ns}/configmaps")

    assert rules(live(BOUND)["Deployment/web"]) == ["pointer-missing"]
    assert live(stream(POINTER, BOUND))["ConfigMap/mailer"]["findings"] == []
    namespace, config_maps = stored()
    assert "pinhole.dev/mode" not in namespace["metadata"]["labels"]
    assert "mailer" not in [each["metadata"]["name"] for each in config_maps]

    cluster.kubectl("apply", "-n", ns, "-f-", stdin=POINTER)
    assert [each["verdict"] for each in live(stream(BOUND, GREEDY)).values()] == ["patched", "denied"]


def test_the_cluster_is_not_asked_about_a_namespace_that_is_a_variable(live):
    def unplaced(text):
        return text.replace("metadata:\n", "metadata:\n  namespace: ${NS}\n", 1)

    assert live(unplaced(GREEDY)) == {}
    found = live(stream(*map(unplaced, [POINTER, BOUND, GREEDY])))
    assert {name: each["verdict"] for name, each in found.items()} == {
        "ConfigMap/mailer": "allowed",
        "Deployment/greedy": "denied",
    }


def test_rbac_is_asked(live):
    assert rules(live(POINTER, "--as", "ada")["ConfigMap/mailer"]) == ["pointer-publisher"]


def test_the_installed_config_is_used_or_a_note_says_why_not(cluster, ns, tmp_path):
    def judged(*flags, kubeconfig=cluster.kubeconfig):
        flags = ("--cluster", "--kubeconfig", kubeconfig, "--pinhole-namespace", ns, *flags)
        done = check(*flags, "-", stdin=BOUND.replace("apps/v1", "example.com/v1").replace("Deployment", "Worker"))
        return done.returncode, done.stderr

    status, note = judged()
    assert status == 0 and f"default config, since ConfigMap {ns}/pinhole does not exist" in note

    config = json.dumps({"workloads": {"workers.example.com": {"version": "v1", "kind": "Worker"}}})
    cluster.kubectl("create", "configmap", "pinhole", "-n", ns, f"--from-literal=config.yaml={config}")
    assert judged() == (1, "")
    assert judged("--config", write(tmp_path / "config.yaml", "{}")) == (0, "")

    status, note = judged(kubeconfig=cluster.write_kubeconfig({"token": cluster.api.token, "as": "bob"}))
    assert status == 0 and "cannot be read: " in note and 'User "bob"' in note


def as_job(deployment):
    job = yaml.safe_load(deployment) | {"apiVersion": "batch/v1", "kind": "Job"}
    del job["spec"]["selector"]
    job["spec"]["template"]["spec"]["restartPolicy"] = "Never"
    return yaml.dump(job)


@pytest.mark.parametrize("how", [(), ("--server-side",)], ids=["client-side", "server-side"])
def test_an_update_gets_the_verdict_of_kubectl_apply(cluster, ns, live, how):
    def apply(text, *flags):
        return cluster.kubectl("apply", "-n", ns, *how, *flags, "-f-", stdin=text, check=False).returncode == 0

    assert apply(GREEDY)
    assert apply(stream(POINTER, BOUND, as_job(BOUND)))
    updates = [
        (BOUND.replace("web:1", "web:2"), True),
        (as_job(BOUND), True),
        (UNBOUND, False),  # The volume that pinhole added stays behind.
        (BOUND + ENV_FROM, False),
        (GREEDY.replace("web:1", "web:2"), True),
        (BOUND.replace("name: web", "name: greedy"), True),
    ]
    for text, admitted in updates:
        (result,) = live(text).values()
        assert (apply(text, "--dry-run=server"), result["verdict"] != "denied") == (admitted, admitted), text


def test_kubectl_get_all_passes_through(cluster, pinhole, ns, tmp_path):
    cluster.kubectl("apply", "-n", ns, "-f-", stdin=stream(POINTER, BOUND))
    text = cluster.kubectl("get", "all", "-A", "-o", "yaml").stdout
    pointers = write(tmp_path / "state.yaml", cluster.kubectl("get", "configmaps", "-A", "-o", "yaml").stdout)
    expected = [(each["kind"], each["metadata"]["name"]) for each in yaml.safe_load(text)["items"]]
    done = check("-o", "json", "--state", pointers, "-", stdin=text)
    assert done.stderr == ""
    assert [(each["kind"], each["name"]) for each in json.loads(done.stdout)["results"]] == expected

    ours = cluster.kubectl("get", "all", "-n", ns, "-o", "yaml").stdout
    assert render("--state", pointers, "-", stdin=ours).stdout == ours


def test_a_cluster_that_does_not_answer_is_no_pass(cluster):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        kubeconfig = cluster.write_kubeconfig({"token": "x"}, url=f"https://127.0.0.1:{closed.getsockname()[1]}")
        done = check("--cluster", "--kubeconfig", kubeconfig, "--context", "test", "-", stdin=UNBOUND)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot read from the cluster" in done.stderr
