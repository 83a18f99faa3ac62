"""The tables that a run prints, and the shorter ones of docs/performance.md."""

import os
import platform
import re
import time
from collections.abc import Iterable
from pathlib import Path

from frame.results import Row, Target
from harness.support import PINHOLE, run

MARKED = re.compile(r"(?<=<!-- bench:begin -->\n).*(?=<!-- bench:end -->)", re.DOTALL)
HEAD = "| | pinhole | Beside | | Ratio | Must reach | Goal | Met |\n|---|--:|---|--:|--:|---|---|---|"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def amount(value: float, unit: str) -> str:
    return f"{number(value)} {unit}".strip()


def ratio(row: Row) -> str:
    if row.value <= 0 or row.peer_value <= 0:
        return ""
    share = row.value / row.peer_value
    return f"{number(1 / share)}× less" if share < 1 else f"{number(share)}× as much"


def wording(target: Target | None, unit: str) -> str:
    if not target:
        return ""
    ways = [f"≤ {amount(target.limit, unit)}"] if target.limit >= 0 else []
    if target.share:
        ways.append(f"{number(1 / target.share)}× less" if target.share < 1 else f"≤ {number(target.share)}×")
    return " or ".join(ways)


def outcome(row: Row) -> str:
    if row.must and not row.meets(row.must):
        return "**no**"
    if row.goal and not row.meets(row.goal):
        return "must, not goal" if row.must else "not goal"
    return "yes" if row.must or row.goal else ""


def line(row: Row) -> str:
    values = [amount(row.value, row.unit), row.peer, amount(row.peer_value, row.unit) if row.peer else "", ratio(row)]
    cells = [row.what, *values, wording(row.must, row.unit), wording(row.goal, row.unit), outcome(row)]
    return f"| {' | '.join(cells)} |"


def table(heading: str, rows: Iterable[Row]) -> str:
    return "\n".join([f"### {heading}", "", HEAD, *map(line, rows), ""])


def setting() -> str:
    """The hardware and the versions."""

    def first(pattern: str, text: str) -> str:
        return str([*re.findall(pattern, text), "unknown"][0])

    processor = first(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    commands = {
        "pinhole": (PINHOLE, "--version"),
        "OPA": ("opa", "version"),
        "Kubernetes": ("kube-apiserver", "--version"),
        "etcd": (Path(os.getenv("OTHER_ETCD", ""), "etcd"), "--version"),
    }
    versions = [name + " " + first(r"\d+\.\d+\.\d+", run(*command).stdout) for name, command in commands.items()]
    # conftest's own build does not know its version.
    versions.append("conftest " + first(r"conftest=(.*)", (Path(__file__).parents[1] / "environment.yml").read_text()))
    return (
        f"Measured on {time.strftime('%Y-%m-%d')}: {len(os.sched_getaffinity(0))} cores of {processor}, "
        f"{memory:.0f} GiB, Linux on {platform.machine()}; {', '.join(versions)}.\n"
    )


def published(heading: str, rows: Iterable[Row]) -> str:
    by_headline: dict[str, list[Row]] = {}
    for row in rows:
        if row.headline:
            by_headline.setdefault(row.headline, []).append(row)
    lines = [f"### {heading}", "", "| | pinhole | Beside |", "|---|--:|---|"]
    for headline, same in by_headline.items():
        peers = (f"{row.peer}: {amount(row.peer_value, row.unit)} ({ratio(row)})" for row in same if row.peer)
        lines.append(f"| {headline} | {amount(same[0].value, same[0].unit)} | {'; '.join(peers)} |")
    return "\n".join([*lines, ""])


def write_page(page: Path, tables: dict[str, list[Row]]) -> None:
    generated = "\n".join([setting(), *(published(heading, rows) for heading, rows in tables.items())])
    text, places = MARKED.subn(lambda _: generated, page.read_text())
    assert places == 1, f"{page} has lost its markers"
    page.write_text(text)
