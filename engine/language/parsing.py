"""Add spaCy's opinion to a text's words."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from engine.language import pipeline, verbs
from engine.language.templates import PERSON
from engine.language.words import Words, split

# As long as the placeholder, so that offsets in the parse are offsets in the text.
_STAND_IN = "Jonathan"
_SHOUTED = re.compile(r"\b[A-Z]{2,}\b")
_UNUSED = ["ner", "parser"]


def tagged(texts: Sequence[str]) -> Iterator[Words]:
    readable = (_SHOUTED.sub(_lower, text.replace(PERSON, _STAND_IN)).replace("’", "'") for text in texts)
    docs = pipeline.load().pipe(readable, disable=_UNUSED, batch_size=64)
    for text, doc in zip(texts, docs, strict=True):
        sentence = split(text.replace(PERSON, _STAND_IN))
        tags = {token.idx: token.tag_ for token in doc}
        last_tags = {token.idx + len(token): token.tag_ for token in doc}
        for word in sentence:
            word.tag = last_tags.get(word.end, "") if "-" in word.text else tags.get(word.start, "")
            word.may_be = _parts_of_speech(word.lower.rpartition("-")[2])
        yield sentence


def _lower(match: re.Match[str]) -> str:
    return match[0].lower()


@cache
def _dictionary() -> tuple[dict[str, frozenset[str]], frozenset[str]]:
    """The base forms of each part of speech, and the irregular verb forms, that spaCy's lemmatizer holds."""
    from spacy.lookups import Lookups

    tables = Lookups().from_disk(pipeline.fetch() / "lemmatizer" / "lookups")
    index = tables.get_table("lemma_index")
    bases = {part: frozenset(index[part]) for part in ("noun", "verb", "adj")}
    return bases, frozenset(tables.get_table("lemma_exc")["verb"])


@lru_cache(maxsize=50_000)
def _parts_of_speech(word: str) -> frozenset[str]:
    bases, irregular = _dictionary()
    stem = verbs.plural(word)
    parts = {part for part, known in bases.items() if word in known or (part != "adj" and stem in known)}
    return frozenset(parts | {"verb"} if word in irregular else parts)
