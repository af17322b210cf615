"""Score each sentence of a text with several models, and say which words drove each flag."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

import numpy as np

from engine import sentences
from engine.language.masking import model_input
from engine.learning.classifier import Classifier
from engine.learning.features import Reading, read
from engine.learning.terms import FUNCTION_WORDS, MASK, token_spans, tokens

if TYPE_CHECKING:
    from engine.mitigation.model import Model

MAX_WORDS = 5
# A word is named if it pushes at least this share as hard as the strongest one.
_FAINTEST = 0.35
# Who a text is about is hidden from the model, so these stand for no one word of the original.
_HIDDEN = frozenset((MASK, "they", "them", "themselves", "they're", "mx"))

Prepare = Callable[[Sequence[str]], list[str]]


@dataclass(frozen=True)
class Flagger:
    """A model and its question. `prepare` turns sentences into its input: `list` for one that does not mask.

    Flaggers with equal `prepare` share the masking and the encoding.
    """

    question: str
    classifier: Classifier | Model
    flagged: Collection[int] = (1,)
    prepare: Prepare = model_input


@dataclass(frozen=True)
class Word:
    """`weight` is how far the word moved the flag's log-odds."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Highlight:
    """A model's answer for one sentence. Offsets count code points in the original text.

    `score` is the probability of a flagged answer. `words` drove the flag, the strongest first.
    """

    question: str
    start: int
    end: int
    score: float
    answer: int
    flagged: bool
    words: tuple[Word, ...]


def highlight(
    texts: Sequence[str], flaggers: Sequence[Flagger], *, unflagged: bool = False
) -> list[list[Highlight]]:
    """Each text's flags, by position and then in the order of `flaggers`.

    With `unflagged`, every sentence has an entry for every flagger. Nothing is stored.
    """
    places = [(row, *span) for row, text in enumerate(texts) for span in sentences.split(text)]
    written = [texts[row][start:end] for row, start, end in places]
    sharing: dict[Prepare, list[int]] = defaultdict(list)
    for number, flagger in enumerate(flaggers):
        sharing[flagger.prepare].append(number)

    found: dict[tuple[int, int], Highlight] = {}
    for prepare, numbers in sharing.items():
        uses: dict[str, list[int]] = defaultdict(list)
        for place, prepared in enumerate(prepare(written)):
            uses[prepared].append(place)
        readings = read(list(uses), encode=any(flaggers[number].classifier.encodes for number in numbers))
        for reading, alike in zip(readings, uses.values(), strict=True):
            for number in numbers:
                flagger = flaggers[number]
                score, answer, pushes = _judge(flagger, reading)
                for place in alike if unflagged or pushes is not None else ():
                    _, start, end = places[place]
                    words = () if pushes is None else _drivers(written[place], start, reading, pushes)
                    found[place, number] = Highlight(
                        flagger.question, start, end, score, answer, pushes is not None, words
                    )

    highlights: list[list[Highlight]] = [[] for _ in texts]
    for place, number in sorted(found):
        highlights[places[place][0]].append(found[place, number])
    return highlights


def _judge(flagger: Flagger, reading: Reading) -> tuple[float, int, np.ndarray | None]:
    """The score, the answer and, for a flag, each token's push towards it."""
    model = flagger.classifier
    if isinstance(model, Classifier):
        scores = model.score(reading)
        answer = int(model.decide(scores)[0])
    else:
        assert reading.encoding is not None
        (answer,), (chances,) = model.answer(reading.encoding.vector[None])
        scores = np.array(chances)
    score = min(1.0, float(scores[sorted(flagger.flagged)].sum()))
    if answer not in flagger.flagged:
        return score, answer, None
    if not isinstance(model, Classifier):
        # A mitigated model reads the sentence as a whole, and singles out no word.
        return score, answer, np.zeros(len(reading.tokens))
    return score, answer, model.pushes(reading, answer, set(model.known) - set(flagger.flagged))


def _drivers(sentence: str, offset: int, reading: Reading, pushes: np.ndarray) -> tuple[Word, ...]:
    spans, words = token_spans(sentence), []
    for seen, original in _aligned(reading.tokens, tokens(sentence)).items():
        start, end = spans[original]
        if pushes[seen] > 0 and reading.tokens[seen] not in _HIDDEN:
            words.append(Word(sentence[start:end], offset + start, offset + end, float(pushes[seen])))
    words = [word for word in words if _says_something(word.text)] or words
    words.sort(key=lambda word: -word.weight)
    return tuple(word for word in words[:MAX_WORDS] if word.weight >= _FAINTEST * words[0].weight)


def _says_something(word: str) -> bool:
    """Function words and punctuation are named only when nothing else spoke for the flag."""
    is_emoji = unicodedata.category(word[0]) == "So"
    return (word[0].isalnum() or is_emoji) and tokens(word)[0] not in FUNCTION_WORDS


def _aligned(seen: list[str], written: list[str]) -> dict[int, int]:
    """For each of the model's tokens that has one, the index of the written token that it came from."""
    pairs: dict[int, int] = {}
    for tag, i, i_end, j, j_end in SequenceMatcher(None, seen, written, autojunk=False).get_opcodes():
        if tag == "equal":
            pairs.update(zip(range(i, i_end), range(j, j_end), strict=True))
        elif tag == "replace":
            # Among changed tokens, a verb that lost its agreement still starts as it did.
            for at in range(i, i_end):
                stem = seen[at][: max(2, len(seen[at]) - 1)]
                same = (k for k in range(j, j_end) if written[k].startswith(stem))
                if (match := next(same, None)) is not None:
                    pairs[at], j = match, match + 1
    return pairs
