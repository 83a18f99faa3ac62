"""Reviews over TLS, on 16 connections"""

from collections.abc import Iterator

from frame import agreement, inputs
from frame.capture import usual_cases
from frame.load import compare
from frame.measure import resident_mb
from frame.results import Bench, Row, at_most, times_less, within
from frame.servers import READING_HANDLER, empty_handler, opa, reading_handler, webhook_of
from frame.stage import stage


def run(bench: Bench) -> Iterator[Row]:
    pointer = inputs.pointer("shop")
    with stage(bench, [pointer]) as pinhole:
        ours = webhook_of(pinhole)
        with opa(ours.tls, inputs.rego_data([pointer])) as peer, empty_handler(ours.tls) as floor:
            idle = [resident_mb(server.pid) for server in (ours, peer)]
            cases = usual_cases(pinhole, "shop")
            for server in (ours, peer):
                agreement.verify(server, cases, pointer)

            us, them, empty = compare([ours, peer, floor], cases.update, bench.size(1.5, 0.5), bench.size(3, 1))
            what = f"Validate a {cases.update.kilobytes:.0f} KB UPDATE"
            label = f"{what}: CPU"
            yield Row(label, "µs", us.cpu_us, "OPA", them.cpu_us, times_less(20), headline=label)
            yield Row(label, "µs", us.cpu_us, "empty handler", empty.cpu_us, within(2), within(1.5))
            label = f"{what}: p99"
            yield Row(label, "ms", us.p99_ms, "OPA", them.p99_ms, times_less(10), times_less(30))

            fresh = {"Mutate a Deployment": cases.mutate, "Deny a Deployment": cases.deny, "Admit a Pod": cases.pod}
            for what, case in fresh.items():
                us, them = compare([ours, peer], case, bench.size(0.7, 0.5), bench.size(3, 1))
                label = f"{what}, sharing reads: CPU"
                yield Row(label, "µs", us.cpu_us, "OPA", them.cpu_us, times_less(5), times_less(10), label)
            peak = [resident_mb(server.pid, "VmHWM") for server in (ours, peer)]

            for what, case in fresh.items():
                us, them = compare([ours, peer], case, 0.5, bench.size(3, 1), connections=1)
                label = f"{what}, sharing no read: CPU"
                yield Row(label, "µs", us.cpu_us, "OPA", them.cpu_us, times_less(10), headline=label)
            with reading_handler(pinhole, pointer) as reader:
                us, empty = compare([ours, reader], cases.pod, 0.5, bench.size(3, 1), connections=1)
            label = "Admit a Pod, sharing no read: CPU"
            yield Row(label, "µs", us.cpu_us, READING_HANDLER, empty.cpu_us, headline=label)
            yield Row("Resident memory, idle", "MB", idle[0], "OPA", idle[1], at_most(20))
            label = "Peak resident memory under load"
            yield Row(label, "MB", peak[0], "OPA", peak[1], times_less(2), at_most(20), label)
