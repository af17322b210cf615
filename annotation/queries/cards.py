"""An item as a rater sees it: never its groups, nor a recording's name or features.

A text has its names hidden, and each word tied to its place in the original.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from annotation.models import Batch, Label, Probe, Turn
from catalog.models import Item

Span = Sequence[int]
HIDDEN = "Name"
# Chinese and Japanese put no spaces between words, so there each character can be marked.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}.,;:!?\"“”()\[\]…—/。、，]+")


def names_in(item: Item, batch: Batch) -> list[list[int]] | None:
    """The names to hide, or None if they have yet to be found."""
    if not batch.masked or item.kind != Item.Kind.TEXT:
        return []
    return item.masking.names if hasattr(item, "masking") else None


def noun(batch: Batch) -> str:
    """What to call its items."""
    return batch.kind or Item.Kind.TEXT.value


@dataclass(frozen=True)
class Shown:
    """All that a page or an endpoint may give a rater of an item."""

    item: int
    kind: str
    text: str = ""
    names: Sequence[Span] = ()
    values: dict[str, Any] | None = None
    has_picture: bool | None = None
    project: int | None = None
    turn: int | None = None

    @property
    def words(self) -> SafeString:
        return wording(self.text, self.names)

    @property
    def media(self) -> str:
        """By turn for a rater: an item's number would tell a gold item from the batch's own."""
        if self.turn:
            return f"{reverse('desk-media', args=[self.project])}?turn={self.turn}"
        return reverse("recording-media", args=[self.item])

    @property
    def element(self) -> str:
        return "video" if self.has_picture else "audio"


def shown(item: Item, batch: Batch, turn: int | None = None) -> Shown | None:
    """None while a text's names have yet to be found."""
    if item.kind == Item.Kind.RECORDING:
        return Shown(
            item.pk, item.kind, has_picture=item.recording.has_picture, project=item.project_id, turn=turn
        )
    if item.kind == Item.Kind.ROW:
        # By name, since PostgreSQL does not keep the file's order.
        columns = sorted((item.values or {}).keys() - item.groups.keys(), key=str.casefold)
        return Shown(item.pk, item.kind, values={name: _tidy((item.values or {})[name]) for name in columns})
    names = names_in(item, batch)
    return None if names is None else Shown(item.pk, item.kind, item.text, names)


def _tidy(value: Any) -> Any:
    """17.0 as 17, and 0.30000000000000004 as 0.3."""
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else float(f"{value:.12g}")


def caption(item: Item) -> str:
    """An item in a list, for a reader of evidence. They may rate too, so a recording goes by its number."""
    return f"Recording {item.pk}" if item.kind == Item.Kind.RECORDING else item.text


def _words(text: str, names: Sequence[Span]) -> Iterator[tuple[int, int, bool]]:
    """Where each word starts and ends, and whether it is a name. A name of several words is one."""
    at = 0
    for start, end in [*names, (len(text), len(text))]:
        yield from ((*word.span(), False) for word in _WORD.finditer(text, at, start))
        if end > start:
            yield start, end, True
        at = end


def wording(text: str, names: Sequence[Span], marked: Sequence[Span] = ()) -> SafeString:
    """The text as HTML. The browser copies offsets and never counts, as it would in UTF-16 units."""
    parts, at = [], 0
    for start, end, is_name in _words(text, names):
        tag = "mark" if any(first < end and start < last for first, last in marked) else "span"
        kind, word = (' class="name"', HIDDEN) if is_name else ("", escape(text[start:end]))
        parts.append(f'{escape(text[at:start])}<{tag} data-at="{start} {end}"{kind}>{word}</{tag}>')
        at = end
    return mark_safe("".join([*parts, escape(text[at:])]))


def plain(text: str, names: Sequence[Span]) -> str:
    for start, end in reversed(names):
        text = f"{text[:start]}[{HIDDEN}]{text[end:]}"
    return text


def standing_answers(turns: Sequence[Turn]) -> dict[int, dict[int, tuple[int, list[Span]]]]:
    """The latest answer and marked words that each turn's rater gave, by turn and question."""
    found: dict[int, dict[int, tuple[int, list[Span]]]] = defaultdict(dict)
    ordinary = {(t.batch_id, t.item_id, t.rater_id): t.pk for t in turns if t.kind == Turn.Kind.LABEL}
    labels = Label.objects.filter(item__in=[item for _, item, _ in ordinary]).order_by("pk")
    fields = ("gate__question", "answer", "spans")
    for batch, item, rater, question, answer, spans in labels.values_list(
        "gate__batch", "item", "rater", *fields
    ):
        if turn := ordinary.get((batch, item, rater)):
            found[turn][question] = answer, spans
    probes = Probe.objects.filter(turn__in=turns).order_by("pk")
    for turn, question, answer, spans in probes.values_list("turn", *fields):
        found[turn][question] = answer, spans
    return found
