"""What pinhole records on a Namespace, beside the tools that own it."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.objects import SECRET, grants, greedy_template, pointer, workload
from harness.server import VALIDATING
from harness.support import eventually

LIST = "pinhole.dev/protected-secrets"


def namespace(ns, listed=None):
    annotations = {"annotations": {LIST: listed}} if listed is not None else {}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": ns, **annotations}}


def listed(api, ns):
    return set(api.get(namespace(ns))["metadata"].get("annotations", {}).get(LIST, "").split(",")) - {""}


def is_closed(api, ns, secret=SECRET):
    return api.create(workload(ns, "Pod", greedy_template(secret), "stranger"), "?dryRun=All").status == 403


@pytest.mark.parametrize("verb", [["apply"], ["apply", "--server-side"], ["replace"]], ids=" ".join)
@pytest.mark.parametrize("first", [None, "own"])
def test_a_recorded_secret_survives_the_tool_that_owns_the_namespace(api, cluster, ns, verb, first):
    def write(names):
        cluster.kubectl(*verb, "-f", "-", stdin=json.dumps(namespace(ns, names)))

    write(first)
    api.create(grants(ns, [f"{SECRET}/a"])).ok()
    api.delete(grants(ns, [])).ok()
    for names in (first, "own,more", None):
        write(names)
        assert listed(api, ns) == {SECRET, *(names.split(",") if names else [])}
        assert is_closed(api, ns)

    write("own")
    cluster.kubectl("annotate", "namespace", ns, f"{LIST}=own", "--overwrite")
    eventually(lambda: not is_closed(api, ns))
    write("own")
    assert listed(api, ns) == {"own"}
    assert api.get(namespace(ns))["metadata"]["labels"]["pinhole.dev/mode"] == "enforce"
    assert is_closed(api, ns, "own")


@pytest.mark.parametrize("listing", ["*", f"other {SECRET}", f"other\r\n{SECRET}\n", f"other, {SECRET},"])
def test_the_write_that_lists_a_secret_enrols_the_namespace(api, ns, listing):
    created = api.create(namespace(f"{ns}-new", listing)).ok()
    annotated = api.patch(namespace(ns), namespace(ns, listing)).ok()
    for stored in (created, annotated):
        assert stored["metadata"]["labels"]["pinhole.dev/mode"] == "enforce"
        eventually(lambda name=stored["metadata"]["name"]: is_closed(api, name))


@pytest.mark.parametrize("entry", ["app-*", "db;smtp", "db/*", "DB"])
def test_an_entry_that_would_protect_nothing_is_refused(api, ns, entry):
    labelled = namespace(f"{ns}-new", entry)
    labelled["metadata"]["labels"] = {"pinhole.dev/mode": "audit"}
    replies = [api.create(labelled), api.patch(namespace(ns), namespace(ns, entry))]
    api.patch(namespace(ns), namespace(ns, "db")).ok()
    replies.append(api.patch(namespace(ns), namespace(ns, f"db,{entry}")))
    for reply in replies:
        assert reply.status == 403
        assert f'"{entry}" is no Secret\'s name' in reply.message


def test_a_list_that_release_132a789_wrote_is_taken_over(api, ns):
    as_released = {"metadata": {"labels": {"pinhole.dev/mode": "enforce"}, "annotations": {LIST: f"gone,{SECRET}"}}}
    api.patch(namespace(ns), as_released, "?fieldManager=pinhole").ok()
    assert is_closed(api, ns, "gone")
    eventually(lambda: api.apply(namespace(ns, "own")).ok())
    assert listed(api, ns) == {"own", "gone", SECRET}


def test_a_first_pointer_is_stored_only_once_the_api_server_guards_its_namespace(api, cluster):
    """The probe's webhook is made to match a labelled namespace, as it does while the API server's cache lags."""
    index = [hook["name"] for hook in api.get(VALIDATING)["webhooks"]].index("enrolment.pinhole.dev")
    ns = cluster.new_namespace()

    def select(selector):
        patch = [{"op": "replace", "path": f"/webhooks/{index}/namespaceSelector", "value": selector}]
        api.request("PATCH", VALIDATING + "?fieldManager=helm", patch, "application/json-patch+json").ok()

    original = api.get(VALIDATING)["webhooks"][index]["namespaceSelector"]
    probe = {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": "p", "namespace": ns, "labels": {"pinhole.dev/probe": "enrolment"}},
    }
    probe["involvedObject"] = {"namespace": ns}
    api.patch(namespace(ns), {"metadata": {"labels": {"pinhole.dev/mode": "enforce"}}}).ok()
    select({"matchLabels": {"kubernetes.io/metadata.name": ns}})
    try:
        eventually(lambda: api.create(probe, "?dryRun=All").status == 403)
        reply = api.create(pointer(ns))
        assert (reply.status, reply.retry_after) == (503, 1), reply.message
    finally:
        select(original)
    eventually(lambda: api.create(pointer(ns)).ok())


def test_no_pod_slips_in_after_a_first_pointer_on_a_busy_api_server(api, cluster):
    def race(ns):
        while (reply := api.create(pointer(ns))).status == 503:
            time.sleep(0.1)
        reply.ok()
        return is_closed(api, ns)

    namespaces = [cluster.new_namespace() for _ in range(48)]
    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(race, namespaces))
