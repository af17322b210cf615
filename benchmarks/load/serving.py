"""All that is measured on one running site."""

import time
from dataclasses import dataclass
from typing import Any

import httpx

from benchmarks.harness import seconds, tell
from benchmarks.labelling.common import expect
from benchmarks.labelling.ours import upload
from benchmarks.load import crowd, pages
from benchmarks.load.sites import Site, web_megabytes

SLOWEST_SHOWN = 8


@dataclass(frozen=True)
class Filled:
    name: str
    site: Site
    size: int
    plan: dict[str, Any]


def measure(filled: Filled, import_rows: int, *, dataset: int | None = None) -> dict[str, float]:
    """With a `dataset` to train on, all the raters work during the import."""
    site, plan = filled.site, filled.plan
    tell(f"\nTiming {filled.name} with {filled.size:,} items")
    sweeps = site.step("sweeps")
    with site.serving() as url:
        found = {"sweeps": sum(sweeps.values()), "web_started": web_megabytes(url)["now"]}
        timed, failed = pages.time_all(
            url, plan, [visit for visit in plan["visits"] if not pages.predicts(visit)]
        )
        found |= {"web_idle": web_megabytes(url)["now"], "label": crowd.label(url, plan)}
        admin = pages.signed_in(url, plan["cookies"]["admin"])
        found |= {"export": _export(admin, filled), "export_megabytes": web_megabytes(url)["peak"]}
        predicting, more_failed = pages.time_all(url, plan, list(filter(pages.predicts, plan["visits"])))
        timed, found["page_errors"] = timed + predicting, failed + more_failed
        found["ready"] = site.command("ready").seconds
        if dataset:
            found |= crowd.at_once(site, url, plan, dataset=dataset, rows=import_rows)
        else:
            found |= _imports(admin, plan["question"], import_rows)
        found["import_megabytes"] = web_megabytes(url)["peak"]
    staged = site.step("writes", plan["gates"])
    timed += [
        pages.Timed(each["route"], f"GET {each['route']}", each["first"], each["milliseconds"])
        for each in staged
        if "first" in each
    ]
    found["slowest_page"] = max(each.milliseconds for each in timed if each.is_page)
    _report(plan, timed, [each for each in staged if "first" not in each])
    tell(", ".join(f"{name} {value:,.4g}" for name, value in found.items()))
    return found


def _export(admin: httpx.Client, filled: Filled) -> float:
    start, page = time.perf_counter(), f"/questions/{filled.plan['question']}/export/"
    with admin.stream("POST", page, data={"format": "csv"}) as response:
        lines = sum(chunk.count(b"\n") for chunk in response.iter_bytes())
    expect(lines > 2 * filled.size, "every label in the export")
    return time.perf_counter() - start


def _imports(admin: httpx.Client, question: int, rows: int) -> dict[str, float]:
    def timed(count: int) -> float:
        file = crowd.texts(f"of {count}", count)
        return seconds(lambda: upload(admin, question, file))

    timed(100)
    return {"import_tenth": timed(rows // 10), "import_whole": timed(rows)}


def _report(plan: dict[str, Any], timed: list[pages.Timed], writes: list[dict[str, Any]]) -> None:
    timed = sorted(timed, key=lambda each: -each.milliseconds)
    shown = [each for each in timed if each.is_page][:SLOWEST_SHOWN]
    for each in sorted({*shown, *(each for each in timed if each.milliseconds > 100)}, key=timed.index):
        kind = "" if each.is_page else " (a download)"
        tell(f"{each.milliseconds:7.0f} ms, first {each.first:5.0f}  {each.request}{kind}")
    for write in sorted(writes, key=lambda write: -write["milliseconds"]):
        if write["milliseconds"] > 100:
            tell(f"{write['milliseconds']:7.0f} ms  {write['route']} (a write that happens once)")
    routes = {each.route for each in timed} | {write["route"] for write in writes}
    tell(f"Timed {len(timed) + len(writes)} requests to {len(routes)} routes.")
    if missed := sorted({visit["route"] for visit in plan["visits"]} - routes - pages.TIMED_APART):
        tell(f"Routes not timed: {', '.join(missed)}")
