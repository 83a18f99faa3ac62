"""Reviews of other shapes: CPU for each"""

import json
from collections.abc import Iterator

from frame import inputs
from frame.capture import Recorder, recording
from frame.load import PATCHED, Case, compare, in_turns
from frame.results import Bench, Row, within
from frame.servers import empty_handler, opa, webhook_of
from frame.stage import stage
from harness import objects
from harness.support import Json


def smallest(recorder: Recorder) -> Case:
    """No API server sends so little: this one has lost its managedFields."""
    review = recorder.creation(objects.workload("shop", "Deployment", objects.template(""), "tiny"))["validate"]
    del review["request"]["object"]["metadata"]["managedFields"]
    return Case("validate", review)


def moved(case: Case, ns: str, bound_to: str = "mailer", expect: str = "") -> Case:
    text = objects.compact(case.review).replace('"namespace":"shop"', f'"namespace":"{ns}"')
    review: Json = json.loads(text)
    objects.template_of(review["request"]["object"])["metadata"]["labels"][objects.POINTER] = bound_to
    return Case(case.phase, review, expect or case.expect)


def tenfold_pairs(recorder: Recorder, usual: Case) -> Iterator[tuple[str, Case, str, Case]]:
    """What is measured, at one size and at ten times that."""

    def update(name: str, bound_to: str = "mailer", containers: int = 1, settings: int = 4) -> Case:
        return recorder.update(inputs.deployment("shop", name, bound_to, containers, settings), client_side=False)

    def mutation(bound_to: str) -> Case:
        return Case("mutate", recorder.creation(inputs.deployment("shop", "new", bound_to))["mutate"], PATCHED)

    small, large = (update(f"large-{count}", settings=count) for count in (355, 3810))
    yield f"Validate {small.kilobytes:,.0f} KB", small, f"Validate {large.kilobytes:,.0f} KB", large
    few, many = (update(f"items-{count}", f"items-{count}") for count in (64, 640))
    yield "Validate 64 items", few, "Validate 640 items", many
    yield "Mutate 64 items", mutation("items-64"), "Mutate 640 items", mutation("items-640")
    few, many = (update(f"containers-{count}", containers=count) for count in (50, 500))
    yield "Validate 50 containers", few, "Validate 500 containers", many
    few, many = (moved(usual, f"pointers-{count}") for count in (100, 1000))
    yield "Validate among 100 pointers", few, "Validate among 1,000 pointers", many
    few, many = (moved(usual, f"pointers-{count}", "absent", "pointer-missing") for count in (100, 1000))
    yield "Deny a missing pointer, among 100", few, "Deny a missing pointer, among 1,000", many
    greedy = Case("validate", recorder.creation(inputs.greedy(inputs.deployment("shop", "greedy")))["validate"])
    few, many = (moved(greedy, f"pointers-{count}", expect="protected-secret") for count in (100, 1000))
    yield "Deny a whole Secret, among 100 pointers", few, "Deny a whole Secret, among 1,000 pointers", many


def run(bench: Bench) -> Iterator[Row]:
    pointers = [inputs.pointer("shop")]
    pointers += [inputs.pointer("shop", f"items-{n}", (f"key-{i}" for i in range(n))) for n in (64, 640)]
    for count in (100, 1000):
        pointers += [inputs.pointer(f"pointers-{count}", f"other-{i}" if i else "mailer") for i in range(count)]
    seconds = bench.size(0.6, 0.25)

    with stage(bench, pointers) as pinhole:
        ours = webhook_of(pinhole)
        with recording(pinhole, "shop") as recorder:
            usual, tiny = recorder.update(inputs.deployment("shop")), smallest(recorder)
            pairs = list(tenfold_pairs(recorder, usual))

        with opa(ours.tls, inputs.rego_data(pointers)) as peer, empty_handler(ours.tls) as floor:

            def beside_opa(what: str, case: Case, connections: int = 16, reconnect: bool = False) -> Row:
                us, them = compare([ours, peer], case, seconds, connections=connections, reconnect=reconnect)
                return Row(what, "µs", us.cpu_us, "OPA", them.cpu_us)

            yield beside_opa(f"Validate {tiny.kilobytes:.1f} KB", tiny)
            yield beside_opa("Validate on 1 connection", usual, connections=1)
            yield beside_opa("Validate on 256 connections", usual, connections=256)
            yield beside_opa("Validate with a new TLS handshake", usual, reconnect=True)
            us, empty = compare([ours, floor], usual, seconds, reconnect=True)
            yield Row("Validate with a new TLS handshake", "µs", us.cpu_us, "empty handler", empty.cpu_us)
            yield beside_opa(
                "Deny a missing pointer, again and again", moved(usual, "shop", "absent", "pointer-missing")
            )

            for small_name, small, large_name, large in pairs:
                trials = [(server, case) for server in (ours, peer) for case in (small, large)]
                costs = in_turns(trials, 0.25, bench.size(3, 1), connections=4)
                base, grown, peer_base, peer_grown = (cost.cpu_us for cost in costs)
                yield Row(small_name, "µs", base, "OPA", peer_base)
                yield Row(large_name, "µs", grown, "OPA", peer_grown)
                yield Row(large_name, "µs", grown, "a tenth of the input", base, within(11))
