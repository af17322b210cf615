"""The learned decision: a small network over `features`, and spaCy's say where the network is unsure.

The network's weights are whole numbers, so a score is exact: the same on every machine and in every batch.
"""

import calendar
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.language import features, lexicon, pipeline, things
from engine.language.collapsing import collapse
from engine.language.names import DATA
from engine.language.templates import PERSON
from engine.language.tokens import Token

WEIGHTS = DATA / "decision.npz"
SCALE = 64
# Scores are log-odds. Above SURE a word is a name at once; within DOUBT of zero, spaCy is asked.
SURE = 3.0
DOUBT = 1.0
# Added where the same text surely uses the word as a name, as in "Ana Long left. Long was missed."
NAMED_ELSEWHERE = 2.5
# Shown to spaCy in place of every known name, so that an audit's renderings of a template are read once.
STAND_IN = "Alex"
# Tokens on each side. spaCy's encoder sees four, so a long text costs no more for each doubt.
_EXCERPT_REACH = 6
_ALWAYS_CAPITALISED = 7
_BEFORE_A_THING = lexicon.word_set(
    "a an the our project operation hurricane storm san santa st saint lake fort mount port new"
)

Excerpt = tuple[str, int, int]


class Network:
    def __init__(self) -> None:
        with np.load(WEIGHTS, allow_pickle=False) as saved:
            self.rows = {name: row for row, name in enumerate(saved["features"].tolist())}
            self.hidden = saved["hidden"].astype(np.int32)
            self.bias = saved["bias"].astype(np.int32)
            self.output = saved["output"].astype(np.int64)
            self.intercept = float(saved["intercept"])
            self.opinions = dict(zip(saved["opinions"].tolist(), saved["trust"].tolist(), strict=True))

    def total(self, names: Iterable[str]) -> NDArray[np.int32]:
        return self.hidden[[self.rows[name] for name in names if name in self.rows]].sum(0, dtype=np.int32)


@cache
def network() -> Network:
    return Network()


@lru_cache(maxsize=100_000)
def _contribution(word: str, offset: int) -> NDArray[np.int32]:
    return network().total(features.describe(word, offset))


@cache
def _start(style: str) -> NDArray[np.int32]:
    return network().bias + network().total([style])


@lru_cache(maxsize=100_000)
def _score(style: str, *window: str) -> float:
    offsets = range(-features.REACH, features.REACH + 1)
    hidden = sum(map(_contribution, window, offsets, strict=True), _start(style))
    before, word = window[features.REACH - 1 : features.REACH + 1]
    score = int(np.maximum(hidden, 0) @ network().output) / SCALE**2 + network().intercept + _prior(word)
    # "Jamal is slow" is no remark about a server. "The Morgan account" and "Hurricane Irma" may be things.
    is_label = before.lower() in _BEFORE_A_THING
    return score if is_label or not _is_only_a_name(word) else max(score, DOUBT)


def _is_only_a_name(word: str) -> bool:
    """Whether it is a capitalised first name, and no word, month, place or listed thing."""
    known = lexicon.facts(lexicon.fold(word))
    # A dictionary also lists "maria", which hardly anyone writes in lower case.
    is_word = known.dictionary > 1 and known.capitalised < _ALWAYS_CAPITALISED
    other_uses = is_word or known.place or things.kind(word) or word in calendar.month_name
    return word.istitle() and lexicon.is_plain_given_name(word) and not other_uses


def _prior(word: str) -> float:
    """Real text has far more things and strange words than generated text. Chosen on the development set."""
    if word[1:2] == ".":
        return 2
    known = lexicon.facts(lexicon.fold(word))
    sense = lexicon.SENSES[known.sense]
    is_given = known.given > 1 and word.istitle()
    if known.dictionary > 1:
        return 0.5 if is_given else -0.8 if known.given or known.surname > 1 else -2
    if known.given > 1 and sense == "person":
        return 2.5
    if known.place > 1 and sense == "place":
        return (-1.8 if known.frequency > 3 else 0) + 0.5 * is_given
    if known.given > 1:
        return 2 if is_given else 1.5
    if sense not in ("none", "person"):
        return -0.5 if known.given or known.surname else -2
    if known.given or known.surname:
        return 1
    # Names that no list has are mostly those of smaller groups, so they get the benefit of the doubt.
    return -1 if not word.istitle() else 0 if known.dictionary or known.place or _is_coined(word) else 2


def _is_coined(word: str) -> bool:
    """Whether it ends in a common word, as "Flowbird" and "Timeboxing" do."""
    return any(lexicon.facts(word[at:]).dictionary > 1 for at in range(2, len(word) - 3))


def scores(tokens: Sequence[Token], style: str) -> list[tuple[int, float]]:
    """The index of each candidate, with the log-odds that it is part of a name."""
    words = features.padded(tokens)
    width = 2 * features.REACH + 1
    judged = (
        index for index in features.candidates(tokens) if not things.is_only_a_thing(tokens[index].text)
    )
    return [(index, _score(style, *words[index : index + width])) for index in judged]


def excerpt(tokens: Sequence[Token], index: int) -> Excerpt:
    """The words round a token, and where it starts and ends among them."""
    first = max(0, index - _EXCERPT_REACH)
    text, start = "", 0
    for at, token in enumerate(tokens[first : index + _EXCERPT_REACH + 1], first):
        if at > first and tokens[at - 1].end < token.start:
            text += " "
        if at == index:
            start = len(text)
        text += token.text
    word = tokens[index].text
    # Collapsed, or spaCy could find a name beside "he" that it misses beside "she".
    before, after = (
        collapse(part).replace(PERSON, STAND_IN) for part in (text[:start], text[start + len(word) :])
    )
    # spaCy cannot take half of a surrogate pair, which JSON can carry.
    return (before + word + after).encode(errors="replace").decode(), len(before), len(before) + len(word)


def opinions(excerpts: Sequence[Excerpt]) -> Iterator[list[str]]:
    """spaCy's entity and tag for the word in each excerpt, and its tag for the next word."""
    if not excerpts:
        return
    # One at a time: a batch's size changes the rounding of spaCy's sums.
    texts = (text for text, _, _ in excerpts)
    docs = pipeline.load().pipe(texts, disable=["parser", "attribute_ruler"], batch_size=1)
    for doc, (_, start, end) in zip(docs, excerpts, strict=True):
        span = doc.char_span(start, end, alignment_mode="expand")
        if not span:
            yield []
            continue
        # A verb after the word makes it a subject, and a noun makes it a label.
        after = doc[span.end].tag_[:2] if span.end < len(doc) else ""
        yield [f"entity={span[0].ent_type_}", f"tag={span[0].tag_[:3]}", f"next={after}"]


def shifts(excerpts: Iterable[Excerpt]) -> dict[Excerpt, float]:
    """How far spaCy's reading of each excerpt moves its word's log-odds."""
    distinct = list(dict.fromkeys(excerpts))
    return {
        each: sum(network().opinions.get(opinion, 0) for opinion in found)
        for each, found in zip(distinct, opinions(distinct), strict=True)
    }
