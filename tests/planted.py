"""A question about table rows, with simulated ratings in which one group is measured too low."""

from datetime import timedelta

from django.utils import timezone

from annotation.actions.uploads import upload
from catalog.queries import gated_datasets
from engine.formats import read_sheet
from engine.mitigation.simulation import ORDER, planted
from retraining.actions import releases, training
from retraining.standing import Standing
from tests.cast import csv_file, finish_jobs

FEATURES = ["x1", "x2", "room"]
COLUMNS = {"id": "item", "a": "raters", "b": "raters", "accent": "group"}


def table(count, seed=0, biased=True):
    """Each row's features, its level and its group."""
    columns, labels, groups = planted(count, seed, biased=biased)
    rooms = [("attic", "hall", None)[n % 3] for n in range(count)]
    values = zip(map(float, columns["x1"]), map(float, columns["x2"]), rooms, strict=True)
    return [dict(zip(FEATURES, each, strict=True)) for each in values], labels, groups


def add_rows(cast, question, rows, labels, groups, *, prefix="r", purpose="training"):
    """Two simulated raters agree on every row."""
    lines = [
        [f"{prefix}{n}", label, label, group, *row.values()]
        for n, (row, label, group) in enumerate(zip(rows, labels, groups, strict=True))
    ]
    columns = COLUMNS | {"x1": "number", "x2": "number", "room": "category"}
    sheet = read_sheet(csv_file(lines, list(columns)), "rows.csv", columns=columns)
    return upload(question, sheet, name="rows.csv", purpose=purpose, raters=2, actor=cast.admin).gates[0]


def rated_question(cast, count=400, name="Confidence", **options):
    question = cast.ask(name, "ordered", list(ORDER), flagged=[2])
    add_rows(cast, question, *table(count, **options))
    return question


def frozen(cast, question):
    training.freeze(question, actor=cast.admin)
    finish_jobs()
    return gated_datasets(question).first()


def promoted(cast, question):
    """Its newest model, which is too small to show parity, and so goes live by exception."""
    finish_jobs()
    version = question.versions.latest("pk")
    assert Standing(version).objections == []
    tomorrow = timezone.localdate() + timedelta(days=1)
    releases.approve(version, reason="A pilot.", review_on=tomorrow, actor=cast.manager)
    releases.promote(version, actor=cast.admin)
    return version
