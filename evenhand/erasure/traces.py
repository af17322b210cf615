"""Recognising what is to be erased: a person's names or other words, and quotations of whole texts."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from annotation.queries.cards import HIDDEN
from catalog.erased import ERASED

# Latin letters and digits alone set a name's edges: other scripts may run it into the next word.
_WORD = re.compile(r"[a-z0-9]+|[^\W_]")
_EXAMPLE = re.compile(r"Example: “(.*)” → ")
# An error message may quote only part of a text.
FEWEST_QUOTED = 4


def words_in(text: str) -> list[str]:
    """Without regard to case, accents, spacing or punctuation."""
    if not text.isascii():
        parts = unicodedata.normalize("NFKD", text.casefold())
        text = "".join(part for part in parts if unicodedata.category(part) not in ("Mn", "Cf"))
    return _WORD.findall(text.lower())


def _spaced(text: str) -> str:
    return f" {' '.join(words_in(text))} "


def _runs(text: str) -> set[tuple[str, ...]]:
    words = words_in(text)
    return set(zip(*(words[start:] for start in range(FEWEST_QUOTED)), strict=False))


class Traces:
    def __init__(self, phrases: Iterable[str], texts: Collection[str] = ()) -> None:
        self.phrases = [spaced for phrase in phrases if (spaced := _spaced(phrase)).strip()]
        self.texts = texts
        self._longest_words = [max(phrase.split(), key=len) for phrase in self.phrases]

    def named_in(self, text: str) -> bool:
        # Most texts can be passed over without finding their words.
        if not self.phrases or (
            text.isascii() and not any(map(text.lower().__contains__, self._longest_words))
        ):
            return False
        spaced = _spaced(text)
        return any(phrase in spaced for phrase in self.phrases)

    @cached_property
    def _whole(self) -> Sequence[str]:
        """A shorter text, such as "Great work", is also other people's words."""
        return [spaced for text in self.texts if (spaced := _spaced(text)).count(" ") > FEWEST_QUOTED]

    @cached_property
    def _parts(self) -> set[tuple[str, ...]]:
        return set().union(*map(_runs, self.texts))

    def in_remark(self, line: str) -> bool:
        """Whether something that a person wrote has one of the phrases, or the whole of one of the texts."""
        if self.named_in(line) or self._is_example(line):
            return True
        spaced = _spaced(line)
        return bool(_runs(line) & self._parts) and any(text in spaced for text in self._whole)

    def in_message(self, line: str) -> bool:
        """Whether a job's message has one of the phrases, or part of one of the texts."""
        return self.named_in(line) or line in self.texts or bool(_runs(line) & self._parts)

    def _is_example(self, line: str) -> bool:
        """A guideline quotes a text with its names hidden."""
        if not (quoted := _EXAMPLE.match(line)):
            return False
        first, *rest = quoted[1].split(f"[{HIDDEN}]")
        return any(_fits(" ".join(text.split()), first, rest) for text in self.texts)


def _fits(text: str, first: str, rest: Sequence[str]) -> bool:
    if not rest or not (text.startswith(first) and text.endswith(rest[-1])):
        return text == first and not rest
    at = len(first)
    for piece in rest:
        if (at := text.find(piece, at + 1)) < 0:
            return False
        at += len(piece)
    return True


def without(value: Any, found: Callable[[str], bool]) -> Any:
    """A text, or JSON that holds texts, with each line in which something is `found` blanked."""
    if isinstance(value, dict):
        return {key: without(each, found) for key, each in value.items()}
    if isinstance(value, list):
        return [without(each, found) for each in value]
    if isinstance(value, str):
        return "\n".join(ERASED if line and found(line) else line for line in value.split("\n"))
    return value
