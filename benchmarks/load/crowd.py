"""Labelling over HTTP: by two raters in turn, and by all 50 at once during an import and a training run."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, cycle
from typing import Any

from benchmarks.labelling import common
from benchmarks.labelling.common import expect, milliseconds, table
from benchmarks.labelling.ours import Desk, upload
from benchmarks.load.pages import signed_in
from benchmarks.load.sites import Site

# Of training alone, before the import and after it.
CALM_SECONDS = 6


def _desks(url: str, plan: dict[str, Any], raters: int) -> list[Desk]:
    desks = [
        Desk(signed_in(url, each), plan["project"], plan["question"]) for each in plan["raters"][:raters]
    ]
    for desk in desks:
        desk.wait()
    return desks


def label(url: str, plan: dict[str, Any]) -> float:
    """The milliseconds to submit an answer and get the next text."""
    desks, answers = cycle(_desks(url, plan, 2)), cycle([0, 1, 1])
    return milliseconds(lambda: next(desks).answer(next(answers)), common.SUBMISSIONS)


def texts(tag: str, rows: int) -> bytes:
    return table(["text"], ([f"{text} {tag}"] for text in common.Workload(rows).texts))


@dataclass(frozen=True)
class Answered:
    """`late` runs from when the answer was due, so that one stalled request counts for all that it delays."""

    due: float
    late: float
    turn: int
    answer: int


def _p95(answers: list[Answered]) -> float:
    return 1000 * statistics.quantiles([each.late for each in answers], n=20)[-1]


def at_once(site: Site, url: str, plan: dict[str, Any], *, dataset: int, rows: int) -> dict[str, float]:
    desks, admin = _desks(url, plan, len(plan["raters"])), signed_in(url, plan["cookies"]["admin"])
    file, stop, errors = texts("in a crowd", rows), threading.Event(), list[str]()
    admin.get(f"/questions/{plan['question']}/upload/")
    job = admin.post(f"/datasets/{dataset}/train/").headers["Location"]
    start = time.perf_counter()

    def work(number: int) -> list[Answered]:
        desk, done = desks[number], list[Answered]()
        for second in count(1):
            due = start + second + number / len(desks)
            if stop.wait(max(0, due - time.perf_counter())) and due > stopped:
                break
            turn = desk.have[0]
            try:
                desk.answer(second % 2)
            except Exception as error:
                errors.append(str(error))
                break
            done.append(Answered(due, time.perf_counter() - due, turn, second % 2))
        return done

    with ThreadPoolExecutor(len(desks)) as pool:
        working = [pool.submit(work, number) for number in range(len(desks))]
        try:
            time.sleep(CALM_SECONDS)
            begun = time.perf_counter()
            batch = upload(admin, plan["question"], file)
            ended = time.perf_counter()
            time.sleep(CALM_SECONDS)
        finally:
            stopped = time.perf_counter()
            stop.set()
    given = [each for worker in working for each in worker.result()]
    expect(f"Added {rows:,} texts" in admin.get(batch).text, "every row to be imported")
    trained_throughout = "cancel" in admin.get(job).text
    admin.post(f"{job}cancel/")
    saved = [tuple(pair) for pair in site.step("answers", [each.turn for each in given])]
    during = [each for each in given if begun <= each.due <= ended]
    return {
        "p95_import": _p95(during if len(during) > 1 else given),
        "p95_training": _p95([each for each in given if not begun <= each.due <= ended]),
        "slowest": 1000 * max(each.late for each in given),
        "answers": len(given),
        "errors": len(errors),
        "lost": len({(each.turn, each.answer) for each in given} - set(saved)),
        "doubled": len(saved) - len(set(saved)),
        "import_seconds": ended - begun,
        "trained_throughout": trained_throughout,
    }
