"""A one-node cluster with a real kubelet, through scripts/node.sh. It has a network of its own, with no route out."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from harness.server import CHART, NAMESPACE
from harness.support import ROOT, Completed, Json, run

SCRIPT = ROOT / "scripts/node.sh"
BUSYBOX = "localhost/busybox:test"
IMAGE = "localhost/pinhole:0.3.0"


def why_no_node() -> str:
    """Empty if a node can run here."""
    programs = ("containerd", "ctr", "runc", "busybox", "iptables", "ip", "nsenter", "unshare", "buildah")
    if os.geteuid() != 0:
        return "a node needs root"
    if not Path("/sys/fs/cgroup/freezer").is_dir():
        return "a node needs cgroup v1"
    if missing := [name for name in programs if not shutil.which(name)]:
        return f"a node needs {', '.join(missing)}"
    if not any(Path(place, "bridge").exists() for place in (os.getenv("CNI_PATH", ""), "/usr/lib/cni", "/opt/cni/bin")):
        return "a node needs the CNI plugins"
    if run("unshare", "--net", "--mount", "--pid", "--cgroup", "--fork", "true", check=False).returncode != 0:
        return "a node needs the right to make namespaces"
    return ""


def build_image(folder: Path) -> Path:
    """An archive of the Dockerfile's image, around build/pinhole. With $BUILDER_ROOT, the root file system of a
    Debian, the Dockerfile compiles the binary on that instead."""
    buildah = ("buildah", "--storage-driver=vfs", f"--root={folder}/storage", f"--runroot={folder}/run")
    if root := os.getenv("BUILDER_ROOT"):
        container = run(*buildah, "from", "scratch").stdout.strip()
        run(*buildah, "add", container, root, "/")
        run(*buildah, "commit", "--rm", container, "localhost/builder")
        argument, context = "--build-arg=BUILDER=localhost/builder", ROOT
    else:
        argument, context = "--target=prebuilt", folder / "prefix"
        run("cmake", "--install", ROOT / "build", "--strip", "--prefix", context)
    flags = ("--pull-never", "--isolation=chroot", "--network=host", argument, f"--tag={IMAGE}")
    subprocess.run([*buildah, "bud", *flags, f"--file={ROOT}/Dockerfile", context], check=True)
    archive = folder / "image.tar"
    run(*buildah, "push", IMAGE, f"docker-archive:{archive}:{IMAGE}")
    shutil.rmtree(folder / "storage")
    return archive


class Node:
    """BUSYBOX is preloaded. Only `run` can reach the cluster."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __enter__(self) -> "Node":
        run(SCRIPT, "up", self.folder)
        return self

    def __exit__(self, *_: object) -> None:
        run(SCRIPT, "down", self.folder)

    def run(self, *command: object, stdin: str = "", check: bool = True) -> Completed:
        """In the node's network, with $KUBECONFIG the administrator's."""
        env = {"KUBECACHEDIR": f"{self.folder}/cache"}
        return run(SCRIPT, "run", self.folder, *command, stdin=stdin, check=check, env=env)

    def kubectl(self, *args: object, stdin: str = "", check: bool = True) -> Completed:
        return self.run("kubectl", *args, stdin=stdin, check=check)

    def get(self, *args: object) -> Json:
        return dict(json.loads(self.kubectl("get", *args, "--output=json").stdout))

    def apply(self, *objects: Json, check: bool = True) -> Completed:
        return self.kubectl("apply", "--filename=-", stdin="\n".join(map(json.dumps, objects)), check=check)

    def load(self, archive: Path) -> None:
        run(SCRIPT, "import", self.folder, archive)

    def helm(self, verb: str, *flags: object) -> Completed:
        """`helm install` or `upgrade` of the chart, until pinhole is ready: `node.helm("upgrade", "--set=a=b")`."""
        where = (f"--namespace={NAMESPACE}", "--create-namespace")
        return self.run("helm", verb, "pinhole", CHART, *where, "--wait", *flags)
