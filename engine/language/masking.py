"""Hide who a text is about before a model sees it.

The sure names are found first. Every other word is then judged with those names hidden, so that its fate
does not depend on who is named. Each text is judged by itself, so a batch changes no result.
"""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from engine.language import collapsing, decision, features, lexicon, pipeline, things
from engine.language.own_words import Marker, OwnWords, marker
from engine.language.spans import join_names
from engine.language.templates import PERSON
from engine.language.tokens import Token, tokenise

# Raise this with any change to what `model_input` returns: sign-offs are bound to it.
RULES_VERSION = 6
# Texts whose tokens are held in memory at once.
_CHUNK = 1_000
_NOT_HANDLES = lexicon.EVIDENCE | {"here", "channel", "everyone", "all", "team"}

Span = tuple[int, int]


def find_names(texts: Sequence[str], *, own: OwnWords | None = None) -> list[list[Span]]:
    """Each text's names in order, as start and end offsets in code points. A literal <PERSON> is not one."""
    found = []
    for start in range(0, len(texts), _CHUNK):
        found += _find(texts[start : start + _CHUNK], own)
    return found


def mask(texts: Sequence[str], *, own: OwnWords | None = None) -> list[str]:
    """Each text with every name as <PERSON>, and nothing else changed."""
    found = find_names(texts, own=own)
    return [replace_spans(text, spans, PERSON) for text, spans in zip(texts, found, strict=True)]


def model_input(texts: Sequence[str], *, own: OwnWords | None = None) -> list[str]:
    """What a model trains and predicts on: masked, and the same for he, she and they."""
    distinct = list(dict.fromkeys(texts))
    masked = dict(zip(distinct, mask(distinct, own=own), strict=True))
    collapsed = {text: collapsing.collapse(text) for text in set(masked.values())}
    return [collapsed[masked[text]] for text in texts]


def fingerprint(*, own: OwnWords | None = None) -> str:
    """A hash of all that decides `model_input`: rules, table, weights, spaCy's pipeline and own words."""
    rules = [RULES_VERSION, collapsing.VERSION]
    parts = [*rules, pipeline.version(), _data_digest(), (own or OwnWords()).to_json()]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def replace_spans(text: str, spans: Sequence[Span], replacement: str) -> str:
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return replacement.join(text[start:end] for start, end in zip(starts, ends, strict=True))


@cache
def _data_digest() -> str:
    files = (lexicon.WORDS, things.THINGS, decision.WEIGHTS)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _known_phrases() -> Marker:
    return Marker(OwnWords.of(keep=things.phrases()))


def _find(texts: Sequence[str], own: OwnWords | None) -> list[list[Span]]:
    judged, doubts = [], []
    for text in texts:
        style = features.style(text)
        tokens = _with_sure_names(text, style, own)
        named = {word for token in tokens if token.is_name for word in text[token.start : token.end].split()}
        for index, alone in decision.scores(tokens, style):
            score = alone + decision.NAMED_ELSEWHERE * (tokens[index].text in named)
            if abs(score) < decision.DOUBT:
                doubts.append((tokens[index], score, decision.excerpt(tokens, index)))
            else:
                tokens[index].is_name = score > 0
        judged.append(tokens)
    shifts = decision.shifts(excerpt for _, _, excerpt in doubts)
    for token, score, excerpt in doubts:
        token.is_name = score + shifts[excerpt] > 0
    return [[(token.start, token.end) for token in join_names(tokens) if token.is_name] for tokens in judged]


def _with_sure_names(text: str, style: str, own: OwnWords | None) -> list[Token]:
    tokens = tokenise(text)
    for token in tokens:
        token.is_name = token.text[0] == "@" and _is_handle(token.key)
    _known_phrases().mark(tokens)
    for title, token in pairwise(tokens):
        if title.key in lexicon.TITLES and title.is_capitalised and token.is_word and token.is_capitalised:
            token.is_name = token.key not in lexicon.NEVER or token.key in lexicon.ALSO_SURNAMES
    if own:
        marker(own).mark(tokens)
    for index, score in decision.scores(tokens, style):
        tokens[index].is_name = score > decision.SURE
    return join_names(tokens)


def _is_handle(key: str) -> bool:
    """Not "@5pm", and not a call to a whole channel."""
    return key[:1].isalpha() and key not in _NOT_HANDLES
