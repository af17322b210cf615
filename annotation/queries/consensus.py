"""How sure each item's answer is, and how reliable each rater."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef

from accounts.errors import Refused
from accounts.models import User
from annotation.models import Gate, Ruling
from annotation.queries import answers, work
from annotation.queries.agreement import names
from annotation.queries.paging import Pages
from annotation.queries.plans import by_item
from annotation.queries.sight import Sight
from annotation.summaries import stored, verdicts
from catalog.erased import is_erased

# Past this many items, finding each one that a reader may not see would take too long for a page.
MOST_COUNTED = 1_000


@dataclass(frozen=True)
class Verdict:
    """An item's answer in one batch. `confidence` is in the raters' own consensus, whatever a lead ruled."""

    item: int
    answer: str | None
    ruled: bool
    left_out: str | None
    consensus: str | None
    confidence: float
    votes: dict[str, int]


def require_judged(gate: Gate, user: User) -> None:
    if gate.state not in (Gate.State.OPEN, Gate.State.SHUT):
        raise Refused("A batch has a consensus once its last label is in.")
    if gate.batch_id in work.blind_to(user, gate.project):
        raise Refused("The consensus is hidden from this batch's raters until their work in it is done.")


class Verdicts(Pages[Verdict]):
    """Those that this reader may see, least sure first.

    There are none in a spot check, whose items have one label, nor for a group, which combines its own.
    A large batch's counts take in the items that are hidden from the reader, and its pages leave those out.
    """

    def __init__(self, gate: Gate, user: User) -> None:
        verdicts.ensure([gate])
        sight, self.gate = Sight(gate.project, user), gate
        seen = sight.items().filter(pk=OuterRef("item")).exclude(sight.veiled()).exclude(is_erased())
        self.seen, self.large = Exists(seen), gate.batch.size > MOST_COUNTED
        rows = (
            gate.verdicts.none()
            if gate.sample_size or gate.question.perceives
            else gate.verdicts.order_by("place")
        )
        self.rows = rows if self.large else rows.filter(self.seen)

    def __len__(self) -> int:
        if self.large:
            return next((last + 1 for last in self.rows.reverse().values_list("place", flat=True)[:1]), 0)
        return self.rows.count()

    @property
    def tied(self) -> int:
        return self.rows.filter(waiting=True, answer=None).count()

    @property
    def ruled(self) -> int:
        rulings = self.gate.rulings.values("item").distinct()
        return (rulings if self.large else rulings.filter(item__in=self.rows.values("item"))).count()

    def page(self, part: slice) -> list[Verdict]:
        gate, levels = self.gate, self.gate.question.answers
        if self.large:
            rows = list(self.rows.filter(self.seen, place__gte=part.start, place__lt=part.stop))
        else:
            rows = list(self.rows[part])
        items = [row.item_id for row in rows]
        given = answers.votes(answers.voices([gate.pk], items))
        rulings = by_item(Ruling.objects.filter(item__in=items), "gate").filter(gate_no=gate.pk)
        ruled, found = dict(rulings.order_by("pk").values_list("item", "answer")), []
        for row in rows:
            answer, votes = ruled.get(row.item_id, row.answer), Counter(given[row.item_id].values())
            found.append(
                Verdict(
                    row.item_id,
                    answer=None if answer is None else levels[answer],
                    ruled=row.item_id in ruled,
                    left_out=answers.TIED if answer is None else None,
                    consensus=None if row.answer is None else levels[row.answer],
                    confidence=row.confidence,
                    votes={name: votes[index] for index, name in gate.question.choices},
                )
            )
        return found


def raters(gate: Gate) -> list[dict[str, Any]]:
    """Each rater's reliability on the labels that the gate compares, the least reliable first."""

    def read() -> list[dict[str, Any]]:
        from engine.agreement import ByItem
        from engine.agreement.voting import reliability

        found = reliability(ByItem(answers.each_compared(gate)), gate.question.order)
        return [
            vars(each) for each in sorted(found, key=lambda each: (each.agreement is None, each.agreement))
        ]

    named, rows = names(gate), stored.summary(gate, "reliability", read)
    return [{**row, "rater": int(row["rater"]), "name": named[row["rater"]]} for row in rows]
