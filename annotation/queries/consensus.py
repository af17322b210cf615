"""How sure each item's answer is, and how reliable each rater."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.core.cache import cache

from accounts.errors import Refused
from accounts.evidence import digest
from accounts.models import Project, User
from annotation.models import Gate
from annotation.queries import answers, work
from annotation.queries.agreement import names
from annotation.queries.sight import Sight
from catalog.models import Question

if TYPE_CHECKING:
    from engine.agreement import Consensus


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


def verdicts(gate: Gate, user: User) -> list[Verdict]:
    """Those that this reader may see, least sure first.

    There are none in a spot check, whose items have one label, nor for a group, which combines its own.
    """
    if gate.sample_size or gate.question.perceives:
        return []
    sight, levels = Sight(gate.project, user), gate.question.answers
    seen = sight.items().filter(batches=gate.batch_id).exclude(sight.veiled()).values_list("pk", flat=True)
    given, ruled = answers.compared(gate), set(gate.rulings.values_list("item", flat=True))
    agreed, outcomes = answers.combined(gate.question, given), dict(answers.outcomes(gate))
    found = []
    for item in (item for item in seen if len(given.get(item, ())) > 1):
        outcome, each, votes = outcomes[item], agreed[item], Counter(given[item].values())
        found.append(
            Verdict(
                item,
                answer=levels[outcome] if isinstance(outcome, int) else None,
                ruled=item in ruled,
                left_out=outcome if isinstance(outcome, str) else None,
                consensus=None if each.tied else levels[each.answer],
                confidence=each.confidence,
                votes={name: votes[index] for index, name in gate.question.choices},
            )
        )
    return sorted(found, key=lambda each: (each.consensus is not None, each.confidence, each.item))


def raters(gate: Gate) -> list[dict[str, Any]]:
    """Each rater's reliability on the labels that the gate compares, the least reliable first."""
    from engine.agreement.voting import reliability

    found, named = reliability(answers.ratings(answers.compared(gate)), gate.question.order), names(gate)
    found.sort(key=lambda each: (each.agreement is None, each.agreement))
    return [{**vars(each), "rater": int(each.rater), "name": named[each.rater]} for each in found]


def doubts(gate: Gate) -> dict[int, "Consensus"]:
    """The consensus on each item of an open gate whose raters differ. A run of rulings works it out once."""

    def read() -> dict[int, "Consensus"]:
        given = answers.compared(gate)
        split = {item: by for item, by in given.items() if len(set(by.values())) > 1}
        # Dawid-Skene learns about the raters from the items on which they agree, too.
        learns = question.consensus == Question.Consensus.DAWID_SKENE
        found = answers.combined(question, given if learns else split)
        return {item: found[item] for item in split}

    question, key = gate.question, ["doubts", gate.pk, str(gate.batch.created_at)]
    return {} if gate.sample_size else cache.get_or_set(digest([*key, question.consensus]), read, 600) or {}


def disputes(project: Project) -> list[tuple[Gate, int]]:
    """What waits for a ruling: ties, which are left out until they have one, and then the least sure."""
    waiting = work.disputes(project)
    known = {gate.pk: doubts(gate) for gate in {gate for gate, _ in waiting}}

    def sureness(pair: tuple[Gate, int]) -> float:
        found = known[pair[0].pk].get(pair[1])
        return found.confidence if found and not found.tied else 0

    return sorted(waiting, key=sureness)
