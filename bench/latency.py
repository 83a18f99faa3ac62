"""Time added to a create through the API server, by mutation and validation together"""

import dataclasses
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from frame import grant_inputs, inputs
from frame.results import Bench, Row, Target, within
from frame.servers import POLICY, READING_HANDLER, Webhook, opa, reading_handler, webhook_of
from frame.stage import create_all, stage
from harness import objects
from harness.api import Api, collection_of
from harness.server import MUTATING, VALIDATING, Pinhole
from harness.support import Json, eventually

POLICY_NAME = "ValidatingAdmissionPolicy"


@dataclass(frozen=True)
class Create:
    what: str
    pointers: str
    """ "files" or "grants". Each guard has a namespace for each."""
    manifest: Callable[[str, str], Json]
    """From a namespace and a name."""
    is_right: Callable[[Json], bool]
    """Of what a mutating guard stores."""
    must: Target
    goal: Target
    beside: str = "OPA"
    has_floor: bool = False
    """It takes one call and no patch, so an empty handler can stand in for pinhole."""


def leave_to_peers(api: Api, namespaces: list[str]) -> None:
    """Not even pinhole's conditions are evaluated there."""
    term = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": namespaces}
    for path in (MUTATING, VALIDATING):
        patch = [
            {"op": "add", "path": f"/webhooks/{index}/namespaceSelector/matchExpressions/-", "value": term}
            for index, hook in enumerate(api.get(path)["webhooks"])
            if hook["namespaceSelector"].get("matchExpressions")
        ]
        api.request("PATCH", path, patch, "application/json-patch+json").ok()


def register_like_pinhole(api: Api, handler: Webhook, ns: str) -> None:
    """With the conditions that pinhole has for a new Pod."""
    likes = ((MUTATING, "pods.projection.pinhole.dev"), (VALIDATING, "workloads.pinhole.dev"))
    registrations = dataclasses.replace(handler, name=ns).registrations(ns)
    for registration, (path, name) in zip(registrations, likes, strict=True):
        original = next(hook for hook in api.get(path)["webhooks"] if hook["name"] == name)
        registration["webhooks"][0]["matchConditions"] = original["matchConditions"]
    create_all(api, registrations)


def install_admission_policy(pinhole: Pinhole, pointer: Json) -> None:
    wanted = inputs.projection(pointer)
    data = {key: str(value) for key, value in wanted.items()}
    data["items"] = ",".join(f"{item['key']}={item['path']}" for item in wanted["items"])
    metadata = {"name": "projection", "namespace": "policy"}
    pinhole.cluster.api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}).ok()
    pinhole.cluster.kubectl("create", "--filename", POLICY / "admission-policy.yaml")


def await_denial(api: Api, ns: str) -> None:
    stranger = objects.workload(ns, "Pod", objects.greedy_template())
    eventually(lambda: "protected-secret" in api.create(stranger, "?dryRun=All").message)


def added_ms(api: Api, create: Create, serial: int, count: int) -> dict[str, float]:
    """By guard, and under "none" the whole time with no guard."""
    guards = {"none": "none", "pinhole": create.pointers, "OPA": f"opa-{create.pointers}", POLICY_NAME: "policy"}
    if create.has_floor:
        guards[READING_HANDLER] = "floor"
    times: dict[str, list[float]] = {guard: [] for guard in guards}
    # Where nothing mutates, the object is written as pinhole leaves it, so the same is stored everywhere.
    mutated = api.create(create.manifest(create.pointers, "mutated"), "?dryRun=All").ok()
    # Each create is slowed by what the one before left to do, so every guard follows every other equally often.
    for turn, order in zip(range(count), itertools.cycle(itertools.permutations(guards))):
        for guard in order:
            made = create.manifest(guards[guard], f"web-{serial}-{turn}")
            if guard in ("none", POLICY_NAME):
                objects.template_of(made)["spec"] = objects.template_of(mutated)["spec"]
                objects.template_of(made)["metadata"]["annotations"] = objects.template_of(mutated)["metadata"][
                    "annotations"
                ]
            path, body = collection_of(made), objects.compact(made).encode()
            began = time.perf_counter()
            reply = api.request("POST", path, body)
            times[guard].append(time.perf_counter() - began)
            assert create.is_right(reply.ok()), (create.what, guard)
    medians = {guard: statistics.median(each) * 1000 for guard, each in times.items()}
    return {guard: median - (medians["none"] if guard != "none" else 0) for guard, median in medians.items()}


def creates(api: Api) -> list[Create]:
    def pod_of(deployment: Callable[[str, str], Json], ns: str) -> Callable[[str, str], Json]:
        """A controller makes a Pod from the template as it is stored."""
        template = objects.template_of(api.create(deployment(ns, "template"), "?dryRun=All").ok())
        return lambda its_ns, name: objects.workload(its_ns, "Pod", template, name)

    def has_files(stored: Json) -> bool:
        return objects.keys_of(stored) == list(inputs.KEYS)

    def takes_no_whole_secret(stored: Json) -> bool:
        return objects.env_keys_of(stored) == []

    def has_digest(stored: Json) -> bool:
        return "pinhole.dev/grants-digest" in objects.template_of(stored)["metadata"]["annotations"]

    plain, keyed, whole = grant_inputs.without_secrets, grant_inputs.keyed, grant_inputs.whole
    return [
        Create(
            "a Pod with no Secret",
            "grants",
            pod_of(plain, "grants"),
            takes_no_whole_secret,
            within(1),
            within(0.5),
            POLICY_NAME,
        ),
        Create(
            "a Deployment with no Secret", "grants", plain, takes_no_whole_secret, within(1), within(0.5), POLICY_NAME
        ),
        Create(
            "a Pod that names granted keys",
            "grants",
            pod_of(keyed, "grants"),
            takes_no_whole_secret,
            within(0.6),
            within(0.4),
            has_floor=True,
        ),
        Create(
            "a Pod that is narrowed",
            "grants",
            pod_of(whole, "grants"),
            grant_inputs.is_narrowed,
            within(0.9),
            within(0.5),
        ),
        Create(
            "a Pod with a file pointer",
            "files",
            pod_of(inputs.deployment, "files"),
            has_files,
            within(0.9),
            within(0.5),
        ),
        Create("a Deployment with grants", "grants", whole, has_digest, within(0.75), within(0.5)),
        Create("a Deployment with a file pointer", "files", inputs.deployment, has_files, within(0.75), within(0.5)),
    ]


def run(bench: Bench) -> Iterator[Row]:
    deniers = ["opa-files", "opa-grants", "policy"]
    peers = ["none", "floor", *deniers]
    pointers = [inputs.pointer("files"), grant_inputs.pointer("grants")]
    account = {
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": {"name": "replicaset-controller", "namespace": "kube-system"},
    }
    with stage(bench, pointers, [*(inputs.namespace(ns, "off") for ns in peers), account]) as pinhole:
        cluster, api = pinhole.cluster, pinhole.cluster.api
        controller = Api(cluster.url, cluster.ca, cluster.token("kube-system", "replicaset-controller"))
        leave_to_peers(api, peers)
        data = inputs.rego_data([inputs.pointer("opa-files")]) | grant_inputs.rego_data(
            [grant_inputs.pointer("opa-grants")]
        )
        with opa(webhook_of(pinhole).tls, data) as peer, reading_handler(pinhole, pointers[1]) as reader:
            register_like_pinhole(api, reader, "floor")
            create_all(api, peer.registrations("opa-files"))
            create_all(
                api, dataclasses.replace(peer, name="OPA-grants", prefix="/v0/data/grants/").registrations("opa-grants")
            )
            install_admission_policy(pinhole, pointers[0])
            for ns in ("files", "grants", *deniers):
                await_denial(api, ns)

            for serial, create in enumerate(creates(api)):
                calls = pinhole.metric("pinhole_reviews_total")
                added = added_ms(controller if "Pod" in create.what else api, create, serial, bench.size(360, 72))
                assert (pinhole.metric("pinhole_reviews_total") == calls) == (create.beside == POLICY_NAME)
                what = f"Create {create.what} ({added['none']:.1f} ms unguarded)"
                for name in (each for each in added if each not in ("none", "pinhole")):
                    must, goal = (create.must, create.goal) if name == create.beside else (None, None)
                    yield Row(what, "ms", added["pinhole"], name, added[name], must, goal, f"Creating {create.what}")
