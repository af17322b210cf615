"""The jobs that compare methods and train one. Only a job's process imports this module."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from accounts.events import record
from accounts.locks import locked
from catalog import predict
from catalog.models import Comparison, Dataset, Question, Row
from catalog.queries import next_number
from engine.groups.grouping import Grouping, group
from engine.learning import encoder_files, vector_cache
from engine.mitigation import model, protocol
from engine.mitigation.problem import Problem, from_table, from_vectors
from jobs.run import Run
from retraining import encodings
from retraining.handlers import save_version

# The share of a job's progress that reading and encoding take.
READING = 0.1


def _rows(dataset: Dataset) -> list[Row]:
    """A text is taken once, as its main form. Its copies are taken only for another answer or group."""
    if not dataset.of_text:
        return list(dataset.rows.order_by("pk"))
    distinct: dict[object, Row] = {}
    for row in dataset.rows.order_by("-weight", "pk"):
        distinct.setdefault((row.family, row.answer, *sorted((row.groups or {}).items())), row)
    return sorted(distinct.values(), key=lambda row: row.pk)


def _groups(rows: Sequence[Row], groupings: Sequence[str]) -> list[Grouping]:
    return [group(name, [(row.groups or {}).get(name) for row in rows]) for name in groupings]


def _problem(run: Run, dataset: Dataset, rows: Sequence[Row], groupings: Sequence[str]) -> Problem:
    run.report(0.02, f"Reading {len(rows):,} {dataset.item_kind}s.")
    labels, order = np.array([row.answer for row in rows]), dataset.question.answers
    groups = _groups(rows, groupings)
    families = [row.family for row in rows]
    if not dataset.of_text:
        columns = {name: [(row.values or {}).get(name) for row in rows] for name in dataset.record["columns"]}
        return from_table(columns, labels, order, groups, families=families)
    run.report(0.02, "Encoding them. The first time, this downloads 24 MB.")
    encoder_files.fetch()
    vectors = vector_cache.vectors(
        [row.text for row in rows],
        encodings.cache_file(),
        lambda done, total: run.report(READING * max(0.2, done / total)),
    )
    return from_vectors(vectors, labels, order, groups, families=families)


def compare(run: Run, dataset_id: int, groupings: list[str]) -> None:
    dataset, actor = Dataset.objects.get(pk=dataset_id), run.job.created_by
    assert actor is not None
    problem = _problem(run, dataset, _rows(dataset), groupings)

    def progress(done: int, total: int) -> None:
        said = f"Fitted {done} of {total} models." if done % protocol.SPLITS == 0 else ""
        run.report(READING + (0.98 - READING) * done / total, said)

    result = protocol.compare(problem, progress=progress)
    with run.finishing():
        number = next_number(Comparison.objects.filter(dataset__question=locked(dataset.question)))
        comparison = dataset.comparisons.create(
            number=number, groupings=groupings, result=asdict(result), created_by=actor
        )
        summary = f"Compared mitigation methods on {str(dataset).lower()}. {result.headline}"
        record(actor, "methods.compared", comparison, summary)
        run.leads_to(comparison.get_absolute_url())


def train(
    run: Run, dataset_id: int, method: str, why: str, groupings: list[str], comparison_id: int | None
) -> None:
    dataset = Dataset.objects.get(pk=dataset_id)
    rows = _rows(dataset)
    problem = _problem(run, dataset, rows, groupings)
    run.report(0.3, f"Training on {len(problem.labels):,} of them.")
    fitted = model.train(problem, method, ordered=dataset.question.kind != Question.Kind.UNORDERED)
    parts = [each.values for each in _groups(rows, groupings)]
    crossed = {", ".join(map(str, each)): each for each in zip(*parts, strict=True)}
    save_version(
        run,
        dataset,
        method=method,
        description=why,
        groupings=groupings,
        adjusts_for=[crossed[name] for name in fitted.groups],
        comparison_id=comparison_id,
        **predict.store_file(fitted.to_bytes(), "npz"),
    )
