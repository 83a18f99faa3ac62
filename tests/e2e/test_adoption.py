"""The worked examples of docs/adoption.md, on a real API server with its controllers."""

import shutil

import pytest
import yaml

from harness.offline import GREEDY, check, suggest, write
from harness.suggestions import lines_of
from harness.support import eventually, run

LABELS = """
      app.kubernetes.io/name: shop
      app.kubernetes.io/component: COMPONENT"""
WORKLOAD = f"""\
apiVersion: apps/v1
kind: Deployment
metadata: {{name: shop-COMPONENT}}
spec:
  selector:
    matchLabels: {LABELS}
  template:
   metadata:
    labels: {LABELS}
      helm.sh/chart: shop-{{{{ .Chart.Version }}}}
      app.kubernetes.io/version: "{{{{ .Chart.AppVersion }}}}"
   spec:
    containers:
    - name: app
      image: example.com/app:1
      """
MIGRATION = """\
apiVersion: v1
kind: PodTemplate
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
template:
  metadata: {labels: {app.kubernetes.io/component: migrate}}
  spec:
    containers:
    - {name: app, image: example.com/app:1, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: admin}}}]}
"""


def chart(folder, version):
    write(folder / "Chart.yaml", f"apiVersion: v2\nname: shop\nversion: {version}.0.0\nappVersion: v{version}\n")
    one_key = "env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}]\n"
    write(folder / "templates/api.yaml", WORKLOAD.replace("COMPONENT", "api") + one_key)
    write(
        folder / "templates/mail.yaml", WORKLOAD.replace("COMPONENT", "mail") + "envFrom: [{secretRef: {name: smtp}}]\n"
    )
    write(folder / "templates/migrate.yaml", MIGRATION)
    return folder


def names(cluster, ns, kind):
    return sorted(cluster.kubectl("get", kind, "-n", ns, "-o", "name").stdout.split())


def live(cluster, ns):
    return "--cluster", "--kubeconfig", cluster.kubeconfig, "-n", ns


def test_three_commands_adopt_a_running_helm_release(cluster, pinhole, ns, tmp_path):
    def set_mode(mode):
        cluster.kubectl("label", "namespace", ns, f"pinhole.dev/mode={mode}", "--overwrite")

    def denials():
        return cluster.kubectl("get", "events", "-n", ns, "--field-selector=reason=FailedCreate", "-o", "name").stdout

    cluster.kubectl(
        "patch", "serviceaccount", "default", "-n", ns, "-p", '{"imagePullSecrets": [{"name": "registry"}]}'
    )
    cluster.helm("install", "shop", chart(tmp_path, 1), "-n", ns)
    eventually(lambda: len(names(cluster, ns, "pods")) == 2)
    replica_sets, pods = names(cluster, ns, "replicasets"), names(cluster, ns, "pods")

    assert "helm get hooks" in suggest(*live(cluster, ns)).stderr
    hooks = cluster.helm("get", "hooks", "shop", "-n", ns).stdout
    set_mode("audit")
    pointers = suggest(*live(cluster, ns), "-", stdin=hooks).stdout
    assert {each["data"]["selector"].split("=")[1]: lines_of(each) for each in yaml.safe_load_all(pointers)} == {
        "api": ["db/password", "registry/.dockerconfigjson"],
        "mail": ["registry/.dockerconfigjson", "smtp/*"],
        "migrate": ["db/admin", "registry/.dockerconfigjson"],
    }
    cluster.kubectl("apply", "-f-", stdin=pointers)
    assert cluster.status("-n", ns).returncode == 0
    set_mode("enforce")
    assert cluster.status("-n", ns).returncode == 0
    assert suggest(*live(cluster, ns), "-", stdin=hooks).stdout == ""
    assert (names(cluster, ns, "replicasets"), names(cluster, ns, "pods")) == (replica_sets, pods)

    cluster.kubectl("scale", "deployment", "--all", "-n", ns, "--replicas=2")
    eventually(lambda: len(names(cluster, ns, "pods")) == 4)
    assert names(cluster, ns, "replicasets") == replica_sets
    assert cluster.kubectl("apply", "-n", ns, "-f-", stdin=GREEDY.replace("app-secrets", "db"), check=False).returncode

    cluster.kubectl("scale", "deployment", "--all", "-n", ns, "--replicas=1")
    assert check(*live(cluster, ns), "-", stdin=run("helm", "template", chart(tmp_path, 2)).stdout).returncode == 0
    cluster.helm("upgrade", "shop", tmp_path, "-n", ns)
    upgraded = ("get", "pods", "-n", ns, "-l", "app.kubernetes.io/version=v2,helm.sh/chart=shop-2.0.0", "-o", "name")
    eventually(lambda: len(cluster.kubectl(*upgraded).stdout.split()) == 2)
    assert denials() == ""


def test_a_privileged_account_is_found_in_the_cluster(cluster, pinhole, ns):
    cluster.kubectl("apply", "-n", ns, "-f-", stdin=GREEDY)
    assert "note" not in suggest(*live(cluster, ns)).stderr
    cluster.kubectl("create", "role", "a", "-n", ns, "--verb=get", "--resource=secrets", "--resource-name=app-secrets")
    cluster.kubectl("create", "rolebinding", "a", "-n", ns, "--role=a", f"--serviceaccount={ns}:default")
    cluster.kubectl("create", "configmap", "greedy-grants", "-n", ns)
    done = suggest(*live(cluster, ns))
    assert "default may read these Secrets, so no pointer limits Deployment/greedy\n" in done.stderr
    assert "name: greedy-grants-2\n" in done.stdout


def test_a_mistyped_namespace_is_an_error_unless_files_are_for_it(cluster):
    done = suggest(*live(cluster, "typo"))
    assert done.returncode == 2 and 'namespace "typo" not found' in done.stderr
    assert "name: greedy-grants\n" in suggest(*live(cluster, "typo"), "-", stdin=GREEDY).stdout


def test_kustomize(cluster, pinhole, ns, tmp_path):
    def build(password, *resources):
        generator = [{"name": "app-secrets", "literals": [f"password={password}"]}]
        content = {"namespace": ns, "resources": ["app.yaml", *resources], "secretGenerator": generator}
        write(tmp_path / "kustomization.yaml", yaml.dump(content))
        return run("kustomize", "build", tmp_path).stdout

    write(tmp_path / "app.yaml", GREEDY)
    write(tmp_path / "pointers.yaml", suggest("-", stdin=build("one")).stdout)
    for count, password in enumerate(["one", "two"], 1):
        built = build(password, "pointers.yaml")
        assert check("-", stdin=built).returncode == 0
        cluster.kubectl("apply", "-f-", stdin=built)
        eventually(lambda: len(names(cluster, ns, "pods")) == count)  # noqa: B023
    assert check(*live(cluster, ns), "-", stdin=built.replace("app: web", "app: other")).returncode == 1


@pytest.mark.skipif(shutil.which("flux") is None, reason="needs the flux command")
def test_flux(cluster, pinhole, ns, tmp_path):
    def build(name):
        spec = {
            "path": f"./{name}",
            "targetNamespace": ns,
            "interval": "10m",
            "prune": True,
            "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
            "postBuild": {"substitute": {"SECRET": "app-secrets"}},
        }
        metadata = {"name": name, "namespace": "flux-system"}
        content = {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": metadata}
        file = write(tmp_path / f"clusters/{name}.yaml", yaml.dump(content | {"spec": spec}))
        flags = (
            "--path",
            tmp_path / name,
            "--kustomization-file",
            file,
            "--dry-run",
            "--kubeconfig",
            cluster.kubeconfig,
        )
        return run("flux", "build", "kustomization", name, *flags).stdout

    write(tmp_path / "shop/app.yaml", GREEDY.replace("app-secrets", "${SECRET}"))
    pointers = write(tmp_path / "shop-grants/pointers.yaml", suggest("-", stdin=build("shop")).stdout)
    assert "app-secrets/*" in pointers.read_text()
    assert check("--state", pointers.parent, "-", stdin=build("shop")).returncode == 0
    for name in ("shop-grants", "shop"):
        cluster.kubectl("apply", "--server-side", "--field-manager=kustomize-controller", "-f-", stdin=build(name))
    eventually(lambda: names(cluster, ns, "pods"))
