"""Serving over HTTP beside Presidio with sentence-transformers; the limits under a flood; the alerts."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, higher_is_better, lower_is_better, tell
from benchmarks.serving import load, servers
from engine import starter
from engine.language import names, templates
from engine.monitoring.simulation import Traffic, measure

BATCH, REVIEWS, REVIEW_WORDS = 50, 100, 300


def run(data: Path) -> Iterator[Result]:
    yield from alerts()
    work = workload()
    with tempfile.TemporaryDirectory() as folder:
        with servers.ours(Path(folder)) as site:
            ours = {name: load.send(site.url, site.token, *job) for name, job in work.items()}
            yield from limits(site, work["batch"][0])
        with servers.peer(Path(folder)) as url:
            peer = {name: load.send(url, "", *job) for name, job in work.items()}
    for name, unit in (("single", "sentences/s"), ("batch", "sentences/s")):
        size = BATCH if name == "batch" else 1
        yield higher_is_better(name, ours[name].rate * size, peer[name].rate * size, unit, 2)
    for name, limit in (("sentence", 15), ("review", 100)):
        yield lower_is_better(f"{name}_p50", ours[name].percentile(50), limit, "ms")
        for share in (50, 99):
            both = (side[name].percentile(share) for side in (ours, peer))
            yield lower_is_better(f"{name}_p{share}_beside_peer", next(both), next(both), "ms")


def workload() -> dict[str, tuple[list[list[str]], int]]:
    """Each measure's requests and its number of callers. No model trained on them, and none is cached."""
    chance = random.Random(0)
    suites = sorted({text for name in starter.QUESTIONS for text, _ in starter.sentences(name, "suite")})

    def written(count: int) -> list[str]:
        return [
            templates.parse(text).render(*names.any_person(chance)) for text in chance.sample(suites, count)
        ]

    def review() -> str:
        return " ".join(" ".join(written(60)).split()[:REVIEW_WORDS])

    return {
        "sentence": ([[text] for text in written(500)], 1),
        "single": ([[text] for text in written(900)], 4),
        "batch": ([written(BATCH) for _ in range(40)], 2),
        "review": ([[review()] for _ in range(REVIEWS)], 1),
    }


def limits(site: servers.Site, batches: list[list[str]]) -> Iterator[Result]:
    yield lower_is_better("oversized_413", load.oversized(site.url, site.token), 50, "ms")
    labels, refused = load.flood(site, batches)
    tell(f"{refused:.0%} of the flood got 429.")
    for share in (50, 99):
        yield lower_is_better(f"label_in_flood_p{share}", labels.percentile(share), 1000, "ms")


def alerts() -> Iterator[Result]:
    """Simulated. The limits were chosen on other seeds."""
    found = measure(Traffic(), projects=20, weeks=52, seed=2027)
    tell(f"Over {found.months:.0f} simulated months and {found.falls:,} falls: {found.false_alerts}")
    yield lower_is_better("false_alerts", sum(found.false_alerts.values()), 1, "a month")
    yield higher_is_better("falls_caught", found.caught, 0.8, "within 500 events")
