"""Tokens and fillers, and how a corrected transcript inherits the recognised one's timing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from engine.errors import BadInput

# Half an hour of fast speech is about 7,000 words.
MAX_WORDS = 10_000
MAX_CHARACTERS = 100_000

# um, uh, er, ah and hmm, however long they are spelled. "err", "ER" and "mm" are words.
_FILLER = re.compile(r"u+h*m+|u+h+|er|er+m+|a+h+|h+m+|mmm+")
_NOTE = re.compile(r"\[[^][]*\]")
_BREAK = re.compile(r"\s+|(?<=[—–…])|(?<=\.\.)(?=\w)|(?<=--)|(?<=[^\W\d][,;?!])(?=\w)")


@dataclass(frozen=True)
class Word:
    """One token, with its punctuation. A word that a person typed has no confidence."""

    text: str
    start: float
    end: float
    confidence: float | None = None

    @property
    def is_filler(self) -> bool:
        return is_filler(self.text)


def bare(token: str) -> str:
    return "".join(filter(str.isalnum, token)).casefold()


def is_filler(token: str) -> bool:
    return bool(_FILLER.fullmatch(bare(token))) and not re.search(r"ER|\w[-.]\w", token)


def tokens(text: str) -> list[str]:
    """What stands between spaces or dashes and holds a letter or digit. [Notes] are not speech."""
    return [token for token in _BREAK.split(_NOTE.sub(" ", text)) if bare(token)]


def corrected(heard: Sequence[Word], text: str, start: float, end: float) -> tuple[Word, ...]:
    """The words of `text`. New ones share the time of those that they replace, or of the gap they fill."""
    if len(text) > MAX_CHARACTERS or len(typed := tokens(text)) > MAX_WORDS:
        raise BadInput(f"A transcript holds at most {MAX_WORDS:,} words and {MAX_CHARACTERS:,} characters.")
    words: list[Word] = []
    for change, i, j, k, m in _changes([word.text for word in heard], typed):
        if change == "equal":
            words += [replace(word, text=new) for word, new in zip(heard[i:j], typed[k:m], strict=True)]
        elif change == "replace" and j - i == m - k:
            words += [Word(new, old.start, old.end) for old, new in zip(heard[i:j], typed[k:m], strict=True)]
        elif change == "replace":
            words += _spread(typed[k:m], heard[i].start, heard[j - 1].end)
        elif change == "insert":
            words += _spread(
                typed[k:m], heard[i - 1].end if i else start, heard[i].start if heard[i:] else end
            )
    return tuple(words)


def error_rate(heard: Sequence[Word], right: Sequence[Word]) -> float:
    """Words replaced, added or removed, over the words in `right`."""
    changes = _changes([word.text for word in heard], [word.text for word in right])
    return sum(max(j - i, m - k) for change, i, j, k, m in changes if change != "equal") / len(right)


def _changes(old: Sequence[str], new: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, list(map(bare, old)), list(map(bare, new))).get_opcodes()


def _spread(typed: Sequence[str], start: float, end: float) -> list[Word]:
    step = max(end - start, 0) / len(typed)
    return [
        Word(text, round(start + n * step, 3), round(start + (n + 1) * step, 3))
        for n, text in enumerate(typed)
    ]
