"""Hide who a text is about before a model sees it.

`candidates` judges each word from tables and context, `doubts` asks spaCy about the rest, and `spans` joins
the parts of a name. Each text is judged by itself, so a batch changes no result.
"""

import hashlib
from collections.abc import Sequence
from itertools import islice

from engine.language import pipeline
from engine.language.candidates import judge
from engine.language.collapsing import collapse
from engine.language.doubts import settle
from engine.language.names import DATA
from engine.language.spans import name_spans
from engine.language.templates import PERSON

# Raise this with any change to what `model_input` returns: sign-offs are bound to it.
RULES_VERSION = 1
# Texts whose tokens are held in memory at once.
_CHUNK = 10_000


def find_names(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """Each text's names in order, as start and end offsets in code points. A literal <PERSON> is not one."""
    found: list[list[tuple[int, int]]] = []
    remaining = iter(texts)
    while chunk := [judge(text) for text in islice(remaining, _CHUNK)]:
        settle(chunk)
        found.extend(name_spans(tokens) for tokens in chunk)
    return found


def mask(texts: Sequence[str]) -> list[str]:
    """Each text with every name as <PERSON>, and nothing else changed."""
    return [replace_spans(text, spans, PERSON) for text, spans in zip(texts, find_names(texts), strict=True)]


def model_input(texts: Sequence[str]) -> list[str]:
    """What a model trains and predicts on: masked, and the same for he, she and they."""
    masked = mask(texts)
    collapsed = {text: collapse(text) for text in set(masked)}
    return [collapsed[text] for text in masked]


def fingerprint() -> str:
    """A hash of all that decides `model_input`: the rules, the tables and spaCy's pipeline."""
    digest = hashlib.sha256(f"{RULES_VERSION} {pipeline.version()}".encode())
    for path in sorted(DATA.glob("*.txt.gz")):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def replace_spans(text: str, spans: Sequence[tuple[int, int]], replacement: str) -> str:
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return replacement.join(text[start:end] for start, end in zip(starts, ends, strict=True))
