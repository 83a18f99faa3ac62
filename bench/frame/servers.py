"""The webhooks under test, all on loopback and with one certificate."""

import base64
import contextlib
import json
import socket
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.api import Api, path_of
from harness.server import Pinhole, free_port
from harness.support import PINHOLE, ROOT, Json, eventually

POLICY = ROOT / "bench/policy"
READING_HANDLER = "an empty handler with one read"


@dataclass(frozen=True)
class Webhook:
    name: str
    pid: int
    port: int
    tls: Path
    prefix: str = "/"

    def answer(self, phase: str, review: Json) -> Json:
        api = Api(f"https://127.0.0.1:{self.port}", self.tls / "ca.crt")
        response: Json = api.request("POST", self.prefix + phase, review).ok()["response"]
        assert response["uid"] == review["request"]["uid"]
        return response

    def registrations(self, namespace: str) -> list[Json]:
        """Both webhook configurations, for one namespace's Pods and Deployments."""
        bundle = base64.b64encode((self.tls / "ca.crt").read_bytes()).decode()
        rule = {"apiGroups": ["", "apps"], "apiVersions": ["v1"], "resources": ["pods", "deployments"]}
        common = {
            "name": f"{self.name.lower()}.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "rules": [{**rule, "operations": ["CREATE", "UPDATE"]}],
        }
        url = f"https://127.0.0.1:{self.port}{self.prefix}"
        return [
            {
                "apiVersion": "admissionregistration.k8s.io/v1",
                "kind": f"{kind}WebhookConfiguration",
                "metadata": {"name": self.name.lower()},
                "webhooks": [{**common, "clientConfig": {"url": url + phase, "caBundle": bundle}}],
            }
            for kind, phase in (("Mutating", "mutate"), ("Validating", "validate"))
        ]


def webhook_of(pinhole: Pinhole) -> Webhook:
    assert pinhole.tls_dir, "the peers need its certificate"
    return Webhook("pinhole", pinhole.pid, pinhole.replicas[0].port, pinhole.tls_dir)


@contextlib.contextmanager
def _listening(command: Sequence[object], port: int) -> Iterator[int]:
    def accepts() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} exited {process.returncode}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([str(word) for word in command], stderr=subprocess.DEVNULL) as process:
        try:
            eventually(accepts, 60)
            yield process.pid
        finally:
            process.kill()


@contextlib.contextmanager
def opa(tls: Path, data: Json, for_speed: bool = True) -> Iterator[Webhook]:
    """`for_speed` keeps the data in the form that is quickest to read, which takes more memory."""
    port, file = free_port(), tls.with_name("data.json")
    file.write_text(json.dumps(data))
    command = ["opa", "run", "--server", f"--addr=127.0.0.1:{port}", "--log-level=error", "--skip-version-check"]
    command += [f"--tls-cert-file={tls}/tls.crt", f"--tls-private-key-file={tls}/tls.key"]
    command += [f"--optimize-store-for-read-speed={for_speed}", *map(str, POLICY.glob("*.rego")), str(file)]
    with _listening(command, port) as pid:
        yield Webhook("OPA", pid, port, tls, "/v0/data/pinhole/")


@contextlib.contextmanager
def empty_handler(tls: Path, *to_read: object) -> Iterator[Webhook]:
    port = free_port()
    command = [PINHOLE.with_name("bench_empty_handler"), port, tls / "tls.crt", tls / "tls.key", *to_read]
    with _listening(command, port) as pid:
        yield Webhook("empty handler", pid, port, tls)


def reading_handler(pinhole: Pinhole, pointer: Json) -> contextlib.AbstractContextManager[Webhook]:
    """It does nothing but read the pointer afresh, as pinhole and with pinhole's client."""
    return empty_handler(webhook_of(pinhole).tls, pinhole.kubeconfig, path_of(pointer))
