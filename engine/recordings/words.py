"""Tokens and fillers, and how a corrected transcript inherits the recognised one's timing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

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
    from rapidfuzz.distance import Indel

    if len(text) > MAX_CHARACTERS or len(typed := tokens(text)) > MAX_WORDS:
        raise BadInput(f"A transcript holds at most {MAX_WORDS:,} words and {MAX_CHARACTERS:,} characters.")
    words: list[Word] = []
    i = k = 0
    kept = Indel.editops([bare(word.text) for word in heard], list(map(bare, typed)))
    # The last block is empty, and lies at the end of both.
    for j, m, size in kept.as_matching_blocks():
        old, new = heard[i:j], typed[k:m]
        if len(old) == len(new):
            words += [Word(text, word.start, word.end) for word, text in zip(old, new, strict=True)]
        elif old and new:
            words += _spread(new, old[0].start, old[-1].end)
        elif new:
            words += _spread(new, heard[i - 1].end if i else start, heard[i].start if i < len(heard) else end)
        i, k = j + size, m + size
        words += [replace(word, text=text) for word, text in zip(heard[j:i], typed[m:k], strict=True)]
    return tuple(words)


def error_rate(heard: Sequence[Word], right: Sequence[Word]) -> float:
    """Words replaced, added or removed, over the words in `right`."""
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance(*([bare(word.text) for word in each] for each in (heard, right))) / len(right)


def _spread(typed: Sequence[str], start: float, end: float) -> list[Word]:
    step = max(end - start, 0) / len(typed)
    return [
        Word(text, round(start + n * step, 3), round(start + (n + 1) * step, 3))
        for n, text in enumerate(typed)
    ]
