"""Calibration rounds and gold items: when they are due, and how raters did."""

import random
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.models import Batch, Gate, Probe, Reference, Seat, Turn
from catalog.models import Purpose


def references_for(batch: Batch) -> QuerySet[Batch]:
    """The batches that could be its reference. Feedback must not show an audit's texts with their answers."""
    passed = Gate.objects.filter(state=Gate.State.OPEN, question__in=batch.gates.values("question"))
    batches = Batch.objects.filter(pk__in=passed.values("batch"), on_show=False)
    return batches.exclude(purpose=Purpose.AUDIT).exclude(pk=batch.pk)


def round_of(seat: Seat) -> list[Reference]:
    """The texts of the rater's calibration round. There are none once the last round has been failed."""
    size = seat.batch.round_size
    references = seat.batch.references.filter(kind=Turn.Kind.CALIBRATION).order_by("pk")
    return list(references[(seat.round - 1) * size : seat.round * size])


def round_turns(seat: Seat, number: int | None = None) -> QuerySet[Turn]:
    return Turn.objects.filter(
        batch=seat.batch_id,
        rater=seat.rater_id,
        expected__isnull=False,
        kind=Turn.Kind.CALIBRATION,
        round=number or seat.round,
    ).exclude(state=Turn.State.LAPSED)


def must_calibrate(seat: Seat) -> bool:
    return bool(seat.batch.round_size) and not seat.admitted


def has_failed(seat: Seat) -> bool:
    """Whether no round is left to them."""
    return must_calibrate(seat) and not round_of(seat)


def gold_due(seat: Seat, handed: int) -> int:
    """How many gold items come among `handed` ordinary ones: one at a random place in each run."""
    if not seat.batch.gold_every:
        return 0
    runs, begun = divmod(handed, seat.batch.gold_every)
    place = random.Random(f"{seat.batch.created_at} {seat.rater_id} {runs}").randrange(seat.batch.gold_every)
    return runs + (begun > place)


def with_probes(seat: Seat, ordinary: int) -> int:
    """How many texts the rater will meet on the way through that many ordinary ones."""
    practice = 0
    if must_calibrate(seat):
        if not (texts := round_of(seat)):
            return 0
        practice = len(texts) - (
            round_turns(seat).filter(state=Turn.State.ANSWERED).count() if seat.pk else 0
        )
    pool = seat.batch.references.filter(kind=Turn.Kind.GOLD).count()
    return practice + ordinary + max(0, min(pool, gold_due(seat, seat.handed + ordinary)) - seat.gold)


@dataclass(frozen=True)
class Compared:
    turn: int
    rater: int
    kind: str
    round: int
    question: int
    answer: int
    expected: int


def compared(probes: QuerySet[Probe]) -> list[Compared]:
    """Each standing answer beside the known one. A reference may lack some of a batch's questions."""
    fields = (
        "turn",
        "turn__rater",
        "turn__kind",
        "turn__round",
        "gate__question",
        "answer",
        "turn__expected",
    )
    latest = {}
    for turn, rater, kind, number, question, answer, expected in probes.order_by("pk").values_list(*fields):
        if str(question) in expected:
            latest[turn, question] = Compared(
                turn, rater, kind, number, question, answer, expected[str(question)]
            )
    return list(latest.values())


def scores(probes: QuerySet[Probe]) -> dict[tuple[int, str, int], tuple[int, int]]:
    """Answers right and answers given, by rater, kind and round."""
    marks = defaultdict(list)
    for each in compared(probes):
        marks[each.rater, each.kind, each.round].append(each.answer == each.expected)
    return {key: (sum(right), len(right)) for key, right in marks.items()}
