"""Every page, endpoint, command and job, on a small workspace and a large one, on SQLite and PostgreSQL.

EVENHAND_BENCHMARK_ITEMS sets the large one's items: 1,000,000 by default, and at least 20,000.
EVENHAND_BENCHMARK_DATABASE, if `sqlite` or `postgresql`, leaves the other out. A result that is taken on each
database is the worse of the two. Each one's figures, and whatever was not timed, go to standard error.
"""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Result, lower_is_better, tell
from benchmarks.labelling.common import expect
from benchmarks.load import commands, serving
from benchmarks.load.serving import Filled
from benchmarks.load.sites import Site, new_database, postgresql
from engine.formats.limits import MAX_ROWS

SMALL = 10_000
ASSEMBLED = (6_000, 24_000)
LIMITS = {
    "slowest_page": (100, "ms"),
    "slowest_page_small": (100, "ms"),
    "page_errors": (0, "requests"),
    "label_growth": (1.5, "times"),
    "concurrent_p95": (100, "ms"),
    "concurrent_errors": (0, "requests"),
    "concurrent_lost": (0, "labels"),
    "import_growth": (1, "of linear"),
    "export_growth": (1, "of linear"),
    "judging_growth": (1, "of linear"),
    "assembly_growth": (1, "of linear"),
    "sweeps": (300, "ms"),
    "web_started": (128, "MB"),
    "web_idle": (128, "MB"),
}


def run(data: Path) -> Iterator[Result]:
    size = max(2 * SMALL, int(os.environ.get("EVENHAND_BENCHMARK_ITEMS", 1_000_000)))
    only = os.environ.get("EVENHAND_BENCHMARK_DATABASE")
    expect(only in (None, "sqlite", "postgresql"), "EVENHAND_BENCHMARK_DATABASE to be sqlite or postgresql")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = {} if only == "postgresql" else {"SQLite": ""}
        if only != "sqlite" and (server := stack.enter_context(postgresql())):
            servers["PostgreSQL"] = server
        expect(servers, "a database")
        demo, backup = Site(folder / "demo"), folder / "demo.zip"
        demo.command("fetch")
        yield from commands.run(Site(folder / "files", address="http://localhost"), min(size, MAX_ROWS // 2))
        yield lower_is_better("demo", demo.command("demo").seconds, 90, "s")
        tell(f"The demo's jobs, in seconds: {_listed(demo.step('jobs'))}")
        for line in (["verify"], ["backup", backup]):
            tell(f"{demo.command(*line).seconds:7.2f} s  evenhand {line[0]}, on the demo")
        tell(f"{demo.start_web():7.2f} s  evenhand start web, on the demo")
        tell(f"Filling workspaces of {SMALL:,} and {size:,} items")
        # Nothing is being timed, so the databases may share the machine.
        with ThreadPoolExecutor() as pool:
            pairs = list(
                pool.map(
                    lambda name: [_fill(name, servers[name], folder, backup, n) for n in (SMALL, size)],
                    servers,
                )
            )
        found = [_measure(small, large) for small, large in pairs]
    for name, (limit, unit) in LIMITS.items():
        yield lower_is_better(name, max(figures[name] for figures in found), limit, unit)


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.3g}" for name, value in figures.items())


def _fill(name: str, server: str, folder: Path, backup: Path, size: int) -> Filled:
    site = Site(folder / f"{name}-{size}", server and new_database(server, f"items_{size}"))
    site.command("restore", backup)
    return Filled(name, site, size, site.step("plan", site.step("fill", size)))


def _measure(small: Filled, large: Filled) -> dict[str, float]:
    rows = large.size // 10
    assembled = large.site.step("assemble", *large.site.step("gated", 200, *ASSEMBLED))
    fewer, more = assembled["costs"]
    tell(f"\n{large.name}: freezing {ASSEMBLED[1]:,} texts took {_listed(more)}")
    tell(f"Freezing {ASSEMBLED[0]:,} took {_listed(fewer)}")
    judged = [each.site.step("judge", each.plan["gates"]["open"]) for each in (small, large)]
    tell(f"Judging a batch took {'; '.join(map(_listed, judged))}")
    few, many = serving.measure(small, rows), serving.measure(large, rows, dataset=assembled["dataset"])
    tell(f"{large.name}'s jobs, in seconds: {_listed(large.site.step('jobs'))}")
    if not many["trained_throughout"]:
        tell("The training run ended before the raters stopped.")
    found = {
        "slowest_page": many["slowest_page"],
        "slowest_page_small": few["slowest_page"],
        "page_errors": few["page_errors"] + many["page_errors"],
        "label_growth": many["label"] / few["label"],
        "concurrent_p95": max(many["p95_import"], many["p95_training"]),
        "concurrent_errors": many["errors"],
        "concurrent_lost": many["lost"] + many["doubled"],
        "import_growth": few["import_whole"] / few["import_tenth"] / 10,
        "export_growth": many["export"] / few["export"] * small.size / large.size,
        "judging_growth": (judged[1]["seconds"] / judged[0]["seconds"]) * small.size / large.size,
        "assembly_growth": more["seconds"] / fewer["seconds"] * ASSEMBLED[0] / ASSEMBLED[1],
        "sweeps": many["sweeps"],
        "web_started": many["web_started"],
        "web_idle": many["web_idle"],
    }
    tell(f"{large.name}: {_listed(found)}")
    return found
