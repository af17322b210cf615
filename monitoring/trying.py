"""The Try it page's work. Nothing that is typed there is stored or counted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from accounts.errors import Refused
from accounts.models import Project, User
from annotation.models import Gate, Turn
from catalog.features import values_of
from catalog.highlights import highlights, warm_up
from catalog.models import ModelVersion
from catalog.predict import Case, prepare
from catalog.words import current_words
from engine import sentences
from engine.formats.cells import cell, number
from engine.language.own_words import OwnWords
from engine.learning.families import family_key
from engine.mitigation.results import Explanation
from monitoring.actions.rating import explain

if TYPE_CHECKING:
    from engine.highlighting import Highlight

# How far back the desk lets a rater go.
REMEMBERED = 100
BLIND = (
    "That {} is on your desk, or was lately, and raters do not see the model's answer until its batch ends."
)


@dataclass(frozen=True)
class Sentence:
    """`gap` is the space before it, `pieces` its text with each driving word set apart."""

    gap: str
    pieces: list[tuple[str, bool]]
    answers: list[tuple[ModelVersion, Highlight]]
    seen: list[str]

    @property
    def flags(self) -> list[tuple[ModelVersion, Highlight]]:
        return [(version, found) for version, found in self.answers if found.flagged]


@dataclass(frozen=True)
class Trial:
    """`changed` counts the answers that differ from the text's as written. None if they cannot be paired."""

    written: list[Sentence]
    swapped: list[Sentence]
    changed: int | None
    widest: float
    doubts: Sequence[str]


def try_text(
    project: Project, versions: Sequence[ModelVersion], text: str, name: str, gender: str, *, actor: User
) -> Trial:
    from engine.language.masking import find_names, replace_spans
    from engine.language.swapping import swap

    warm_up()
    own = current_words(project.pk)
    _keep_blind(project, text, own, actor)
    rewritten = swap([text], gender)[0]
    other = rewritten.text
    if name:
        other = replace_spans(other, find_names([other], own=own)[0], name)
    texts = list(dict.fromkeys([text, other]))
    found = highlights(versions, texts)
    written, *swapped = (list(_sentences(each, row)) for each, row in zip(texts, found, strict=True))
    if len(found[0]) != len(found[-1]):
        return Trial(written, swapped[0], None, 0, rewritten.doubts)
    pairs = [(before, after) for (_, before), (_, after) in zip(found[0], found[-1], strict=True)]
    return Trial(
        written,
        swapped[0] if swapped else [],
        sum(before.answer != after.answer for before, after in pairs),
        max((abs(before.score - after.score) for before, after in pairs), default=0),
        rewritten.doubts,
    )


def try_row(version: ModelVersion, case: Case, *, actor: User) -> Explanation:
    """A rater may not ask about the features of an item that is on their desk."""
    assert case.values is not None
    for values in values_of(_on_desk(version.project, actor).values_list("item", flat=True)).values():
        if all(_same(value, values.get(name)) for name, value in case.values.items()):
            raise Refused(BLIND.format("item"))
    return explain(version, [case])[0]


def _same(one: object, other: object) -> bool:
    return cell(one) == cell(other) or (number(one) is not None and number(one) == number(other))


def _on_desk(project: Project, actor: User) -> QuerySet[Turn]:
    """Their open turns, and those that they can go back to: else one could skip, ask, and then answer."""
    own = Turn.objects.filter(rater__project=project, rater__user=actor)
    unjudged = Gate.objects.filter(question__project=project, state=Gate.State.LABELLING).values("batch")
    lately = list(own.filter(batch__in=unjudged).order_by("-pk").values_list("pk", flat=True)[:REMEMBERED])
    return Turn.objects.filter(
        pk__in=[*lately, *own.filter(state=Turn.State.OPEN).values_list("pk", flat=True)]
    )


def _sentences(text: str, answers: list[tuple[ModelVersion, Highlight]]) -> Iterator[Sentence]:
    last = 0
    for start, end in dict.fromkeys((found.start, found.end) for _, found in answers):
        own = [(version, found) for version, found in answers if found.start == start]
        driving = {(word.start, word.end) for _, found in own for word in found.words}
        cuts = sorted({start, end}.union(*driving))
        seen = (way([text[start:end]])[0] for way in dict.fromkeys(prepare(version) for version, _ in own))
        pieces = [(text[a:b], (a, b) in driving) for a, b in pairwise(cuts)]
        yield Sentence(text[last:start], pieces, own, list(dict.fromkeys(seen)))
        last = end


def _keep_blind(project: Project, text: str, own: OwnWords, actor: User) -> None:
    """A rater may not ask the model about a text that is on their desk, under any name."""
    on_desk = list(_on_desk(project, actor).values_list("item__text", flat=True))
    if on_desk and _forms(on_desk, own) & _forms([text], own):
        raise Refused(BLIND.format("text"))


def _forms(texts: Sequence[str], own: OwnWords) -> set[str]:
    from engine.language.masking import model_input

    parts = [text[start:end] for text in texts for start, end in sentences.split(text)]
    return set(map(family_key, model_input(parts, own=own)))
