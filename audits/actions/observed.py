"""Audits of observed groups: of a model version on its gold set, or of an uploaded table of predictions."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.evidence import digest
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from audits.actions import findings
from audits.models import Audit, Kind, PredictionTable
from audits.queries import look, table_audits
from catalog.models import Dataset, Grouping, ModelVersion, Question
from catalog.predict import predict_rows, preprocessing
from engine.errors import BadInput
from engine.formats.grid import read_grid
from engine.formats.spelling import fold, listed
from jobs.actions import enqueue
from jobs.models import Job
from jobs.run import Run

if TYPE_CHECKING:
    import numpy as np

    from engine import groups

SOURCES = [Grouping.Source.SELF_REPORTED, Grouping.Source.PERCEIVED]


def margins_of(project: Project) -> dict[str, float | None]:
    return {
        "accuracy": project.accuracy_margin,
        "mae": project.mae_margin,
        "selection": project.selection_margin,
    }


def standards(project: Project) -> str:
    return digest(margins_of(project))[:16]


def upload_table(
    project: Project,
    data: bytes,
    *,
    name: str,
    truth: str,
    prediction: str,
    sources: Mapping[str, str],
    cuts: Mapping[str, Sequence[float]],
    order: Sequence[str] = (),
    selected_from: str = "",
    actor: User,
) -> Job:
    """Keep a table's counts, and audit them. `sources` has each group column, with one of SOURCES."""
    require(actor, Permission.STEER, project)
    from engine.groups.predictions import count

    grid = read_grid(data, [truth, prediction, *sources])
    chosen = {grid.name(column): source for column, source in sources.items()}
    bands = {grid.name(column): each for column, each in cuts.items()}
    if not set(chosen.values()) <= set(SOURCES):
        raise Refused("Say of each group column whether it is self-reported or perceived.")
    if stray := sorted(bands.keys() - chosen.keys()):
        raise Refused(f"Cuts are given for {listed(stray)}, which is not a group column.")
    counts = count(grid, truth, prediction, {column: bands.get(column, ()) for column in chosen}, order)
    if selected_from and fold(selected_from) not in map(fold, counts.levels[1:]):
        raise Refused(f"Selection must start at one of {listed(counts.levels[1:])}.")
    with transaction.atomic():
        table = PredictionTable.objects.create(
            project=project,
            name=name,
            sha256=hashlib.sha256(data).hexdigest(),
            record={
                "truth": grid.name(truth),
                "prediction": grid.name(prediction),
                "selected_from": selected_from,
                "sources": {column: Grouping.Source(source).label for column, source in chosen.items()},
                "rows": len(grid.where),
                "warnings": grid.warnings,
            },
            counts=asdict(counts),
            uploaded_by=actor,
        )
        record(actor, "table.uploaded", table, f"Uploaded {len(grid.where):,} predictions of {name}.")
        return audit_table(table, actor=actor)


def audit_table(table: PredictionTable, *, actor: User) -> Job:
    """By today's standards."""
    require(actor, Permission.STEER, project := table.project)
    return enqueue(
        f"{__name__}.perform_on_table",
        {"table_id": table.pk, "margins": margins_of(project), "cause": f"{actor} asked for it."},
        project=project,
        title=f"Audit the predictions of {table}",
        key=f"table-audit:{table.pk}:{standards(project)}",
        # Each audit of one model must count the looks before it.
        lane=f"table-audits:{project.pk}",
        actor=actor,
    )


def perform_on_table(run: Run, table_id: int, margins: dict[str, Any], cause: str) -> None:
    from engine.groups.predictions import Counts

    table = PredictionTable.objects.get(pk=table_id)
    counts = Counts(**table.counts)
    truth, predicted, groupings = counts.rows()
    sha256 = digest(table.counts)
    report = _judge(
        run,
        truth,
        predicted,
        counts.levels,
        groupings,
        crossings=[],
        margins=margins,
        selected_from=table.record["selected_from"],
        look=look(table_audits(table.project, table.name), sha256),
    )
    report |= {"answers_sha256": sha256, "sources": table.record["sources"]}
    with run.finishing():
        locked(table.project)
        _keep(run, report, table=table, trigger=Audit.Trigger.PERSON, cause=cause)


def perform(
    run: Run, version_id: int, gold_id: int, trigger: str, margins: dict[str, Any], cause: str
) -> None:
    import numpy as np

    from engine.groups import group

    version, gold = ModelVersion.objects.get(pk=version_id), Dataset.objects.get(pk=gold_id)
    rows, prepared = list(gold.rows.order_by("pk")), preprocessing(version)
    if not rows:
        raise Refused(f"{gold} has no rows to audit with. Upload gold rows, or freeze a dataset.")
    run.report(0.1, f"Asking the model about {len(rows):,} gold rows.")
    answers = [[row.answer for row in rows], predict_rows(version, rows).answers]
    if preprocessing(version) != prepared:
        raise Refused("Other scores were uploaded during this audit. They get an audit of their own.")

    recorded = {each["name"]: each for each in gold.record["groupings"]}
    # A crossing whose parts were not frozen is all that is known of them, so it stands as a grouping.
    crossed = {
        name: parts
        for name, each in recorded.items()
        if (parts := each["crossing"]) and {*parts} <= {*recorded}
    }
    names, frozen = sorted(recorded.keys() - crossed.keys()), [row.groups for row in rows]
    groupings = [group(name, [each.get(name) for each in frozen]) for name in names]
    levels, places, selected_from = _scale(version.question)
    truth, predicted = np.array(places)[answers]
    sha256 = digest([answers, frozen])
    report = _judge(
        run,
        truth,
        predicted,
        levels,
        groupings,
        crossings=list(crossed.values()),
        margins=margins,
        selected_from=selected_from,
        look=look(version.audits.filter(kind=Kind.OBSERVED), sha256),
    )
    report |= {"answers_sha256": sha256, "sources": {name: recorded[name]["source"] for name in names}}
    with run.finishing():
        locked(version.question)
        _keep(run, report, version=version, gold=gold, trigger=trigger, cause=cause, preprocessing=prepared)


def _scale(question: Question) -> tuple[list[str], list[int], str]:
    """The levels, each answer's place among them, and the lowest level that counts as selected."""
    answers, flagged = question.answers, sorted(question.flagged)
    every = list(range(len(answers)))
    if question.kind == Question.Kind.ORDERED:
        from_the_top = flagged and flagged[0] > 0 and flagged == every[flagged[0] :]
        return answers, every, answers[flagged[0] if from_the_top else -1]
    # Answers in no order have no distance between them, so they count as flagged or not.
    places = [int(answer in flagged) for answer in every]
    sides = [" or ".join(answers[at] for at in every if places[at] == side) for side in (0, 1)]
    return sides, places, sides[1]


def _judge(
    run: Run,
    truth: np.ndarray,
    predicted: np.ndarray,
    levels: Sequence[str],
    groupings: Sequence[groups.Grouping],
    *,
    crossings: Sequence[Sequence[str]],
    margins: dict[str, Any],
    **terms: Any,
) -> dict[str, Any]:
    """The report. Unless `crossings` names some, the intersection audited is that of every grouping."""
    from engine.groups import GroupMargins, audit_groups, cross

    run.report(0.6, "Comparing the groups.")
    named = {each.attribute: each for each in groupings}
    intersections, untested, made_of = [], [], {name: [name] for name in named}
    for parts in [each for each in crossings if set(each) <= named.keys()] or [list(named)]:
        if len(parts) < 2:
            continue
        try:
            intersections.append(cross([named[part] for part in parts]))
            made_of[intersections[-1].attribute] = list(parts)
        except BadInput as why:
            untested.append(f"An intersection was not tested. {why}")
    report = audit_groups(
        truth,
        predicted,
        levels,
        groupings,
        intersections=intersections,
        margins=GroupMargins(**margins),
        **terms,
    )
    run.report(0.97, f"Verdict: {report.verdict}.")
    return asdict(report) | {"untested": untested, "made_of": made_of}


def _keep(run: Run, report: dict[str, Any], **fields: Any) -> None:
    margins = report["margins"]
    audit = Audit.objects.create(
        kind=Kind.OBSERVED,
        rate_margin=margins["accuracy"],
        error_margin=margins["mae"],
        selection_margin=margins["selection"],
        verdict=report["verdict"],
        report=report,
        **fields,
    )
    findings.conclude(audit)
    run.leads_to(audit.get_absolute_url())
