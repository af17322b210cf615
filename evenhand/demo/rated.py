"""The demo's second project: simulated speakers, their ratings, and a model that fails one accent."""

import random
from collections.abc import Sequence
from functools import cache

from accounts.models import Role
from annotation.actions.uploads import upload
from annotation.models import Gate, Origin
from catalog.models import Dataset, Grouping, Purpose, Question
from catalog.speaker_confidence import QUESTION
from engine.formats import Entry, Sheet, Vote
from evenhand.demo import cast, raters
from jobs.run import Run
from retraining.actions import mitigating, training

RATED, WAITING = 700, 60
LEFT_FOR_THE_VISITOR = 6
ACCENTS = {"majority": "Accent A", "minority": "Accent B"}


@cache
def speakers() -> dict[str, tuple[Entry, int]]:
    """Each one's row and level, by id. Accent B's speaking rate reads too low, as if words were lost."""
    from engine.mitigation.simulation import ORDER, planted

    columns, labels, groups = planted(RATED + WAITING, seed=0)
    found = {}
    for at, (label, group) in enumerate(zip(labels, groups, strict=True)):
        rate, fluency, length = (float(columns[name][at]) for name in ("x1", "x2", "x3"))
        values: dict[str, float | str | None] = {
            "speaking_rate": round(2.4 + 0.4 * rate, 2),
            "pause_ratio": round(0.25 - 0.05 * fluency, 3),
            "response_length": float(round(130 + 25 * length)),
        }
        name, age = f"simulated-{at + 1}", random.Random(at).choice(["under 35", "35 and over"])
        entry = Entry(name, "", f"Row {at + 2}", {"accent": ACCENTS[group], "age": age}, values=values)
        found[name] = entry, ORDER.index(label)
    return found


def _upload(question: Question, name: str, rows: Sequence[tuple[Entry, int]], *, rated: bool) -> Gate:
    levels = QUESTION["answers"]
    votes = [
        Vote(
            at, raters.name(rater), levels[raters.answer(level, len(levels), 3 * slips, rater + entry.id)], ""
        )
        for at, (entry, level) in enumerate(rows if rated else ())
        for rater, slips in raters.SLIPS.items()
    ]
    sources = dict.fromkeys(["accent", "age"], Grouping.Source.SELF_REPORTED.value)
    sheet = Sheet([entry for entry, _ in rows], votes, [], [], sources=sources)
    return upload(
        question,
        sheet,
        name=name,
        purpose=Purpose.TRAINING,
        raters=2,
        origin=Origin.SIMULATION,
        actor=cast.member(Role.ADMIN),
    ).gates[0]


def rate(run: Run, question: Question) -> None:
    run.report(0.2, "Uploading simulated speakers' features, with simulated raters' ratings.")
    rows = list(speakers().values())
    with run.finishing():
        _upload(question, "Simulated interviews, first round", rows[:RATED], rated=True)
        label(_upload(question, "Simulated interviews, second round", rows[RATED:], rated=False))
        training.freeze(question, actor=cast.member(Role.ADMIN))


def compare(run: Run, question: Question) -> None:
    """The model is left unmitigated, so that the visitor has its finding to decide and a method to choose."""
    admin = cast.member(Role.ADMIN)
    with run.finishing():
        dataset = question.datasets.filter(kind=Dataset.Kind.TRAINING, trial=False).latest("pk")
        training.train(dataset, standard=True, actor=admin)
        mitigating.compare(dataset, ["accent"], actor=admin)


def label(gate: Gate) -> None:
    known = speakers()
    items = gate.batch.items.values_list("family", "source_id")
    levels = {family: known[name][1] for family, name in items if name in known}
    raters.label(gate, levels, leave=LEFT_FOR_THE_VISITOR)
