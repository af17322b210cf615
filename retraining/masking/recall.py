"""The masker's recall by group, with a project's words and imported names. A job measures it."""

from collections.abc import Mapping
from dataclasses import asdict
from math import floor
from typing import Any

from accounts.evidence import digest
from accounts.models import Project
from catalog.models import MaskerCheck
from catalog.predict import masker_hash
from catalog.words import current_list, words_in
from engine.proportions import wilson
from engine.reports.plots import POINT, interval_plot, ticks
from jobs.actions import enqueue
from jobs.models import Job
from jobs.run import Run

# The share of each group's names that the masker is meant to find.
AIMS = {"ordinary": 0.99, "hard": 0.93}
# Names drawn for each sentence and group. With few, one unlucky name would put a group below its aim.
ROUNDS = 20


def imported_names(project: Project) -> dict[str, list[str]]:
    """The groups of the project's name lists, which are those that its audits test."""
    return {
        f"{dimension.name}: {group}": [name for name, _ in entries]
        for dimension in project.dimensions.filter(kind="name").order_by("pk")
        for group, entries in dimension.groups
    }


def measured(project: Project) -> dict[str, Any] | Job:
    """The recall as things stand; or the job that is to measure it, started if need be."""
    wanted = digest([masker_hash(current_list(project.pk)), imported_names(project)])
    key = f"recall:{project.pk}:{wanted}"
    # Read first: a job that ends in between has then left its result.
    last = project.jobs.filter(key=key).order_by("pk").last()
    if check := MaskerCheck.objects.filter(project=project, measured=wanted).first():
        return check.recall
    if last and last.state != Job.State.DONE:
        return last
    return enqueue(
        "retraining.masking.recall.measure",
        {},
        project=project,
        title="Measure the masker’s recall by group",
        key=key,
        lane=f"recall:{project.pk}",
        actor=None,
    )


def measure(run: Run) -> None:
    from engine.language import recall

    project = run.job.project
    word_list, lists = current_list(project.pk), imported_names(project)
    run.report(0.2, "Masking test sentences with each group’s names.")
    found = asdict(recall.measure(lists, own=words_in(word_list), rounds=ROUNDS))
    with run.finishing():
        MaskerCheck.objects.update_or_create(
            project=project, defaults={"measured": digest([masker_hash(word_list), lists]), "recall": found}
        )


def summary(recall: Mapping[str, Any]) -> dict[str, Any]:
    """A chart for ordinary sentences and one for hard ones, on one scale, lowest group first."""
    parts = {part: _rows(recall[part]) for part in AIMS}
    lowest = min(row["interval"][0] for rows in parts.values() for row in rows)
    scale = min(0.9, floor(lowest * 20) / 20), 1
    charts = {
        part: {
            "aim": aim,
            "share": sum(row["right"] for row in parts[part]) / sum(row["total"] for row in parts[part]),
            "rows": [
                {
                    **row,
                    "plot": interval_plot(
                        row["share"], row["interval"], scale, (aim, 1), row["share"] >= aim
                    ),
                }
                for row in parts[part]
            ],
        }
        for part, aim in AIMS.items()
    }
    traps, words = (_row("", recall[tally]) for tally in ("traps_kept", "words_kept"))
    return {
        **charts,
        "ticks": ticks(scale, POINT),
        "kinds": _rows(recall["kinds"]),
        "traps": traps,
        "words": words,
    }


def _rows(tallies: Mapping[str, Any]) -> list[dict[str, Any]]:
    return sorted((_row(*pair) for pair in tallies.items()), key=lambda row: (row["share"], row["name"]))


def _row(name: str, tally: Mapping[str, Any]) -> dict[str, Any]:
    right, total = tally["right"], tally["total"]
    return {**tally, "name": name, "share": right / total, "interval": wilson(right, total)}
