"""The masker's second pass: spaCy's entities and tags settle the words that the tables could not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.language import pipeline
from engine.language.candidates import Token, Verdict
from engine.language.collapsing import collapse
from engine.language.lexicon import LABEL_NAMES, Kind
from engine.language.templates import PERSON

if TYPE_CHECKING:
    from spacy.tokens import Span

# Shown to spaCy in place of every known name. Its reading of the other words then cannot depend on who is
# named, and an audit's many renderings of one template are read once.
STAND_IN = "Alex"
# Tokens on each side. spaCy's encoder sees four, so a long text costs no more for each doubt.
_REACH = 6
_FINITE = ("VBZ", "VBD", "MD")


def settle(texts: Sequence[list[Token]]) -> None:
    """Turn every open verdict into NAME or NOT_NAME, in place."""
    asked: defaultdict[str, list[tuple[Token, int]]] = defaultdict(list)
    for tokens in texts:
        for index, token in enumerate(tokens):
            if token.verdict not in (Verdict.NAME, Verdict.NOT_NAME):
                excerpt, offset = _excerpt(tokens, index)
                asked[excerpt].append((token, offset))
    if not asked:
        return
    docs = pipeline.load().pipe(asked, disable=["parser", "attribute_ruler"], batch_size=256)
    for doc, doubts in zip(docs, asked.values(), strict=True):
        for token, offset in doubts:
            span = doc.char_span(offset, offset + len(token.text), alignment_mode="expand")
            token.verdict = Verdict.NAME if span and _is_name(token, span) else Verdict.NOT_NAME


def _excerpt(tokens: list[Token], index: int) -> tuple[str, int]:
    """The words around a token, and where it starts among them."""
    first = max(0, index - _REACH)
    text, offset = "", 0
    for at, token in enumerate(tokens[first : index + _REACH + 1], first):
        if at > first and tokens[at - 1].end < token.start:
            text += " "
        if at == index:
            offset = len(text)
        text += STAND_IN if token.verdict is Verdict.NAME or token.text == PERSON else token.text
    # Collapsed, or spaCy could find a name beside "he" that it misses beside "she".
    before, after = collapse(text[:offset]), collapse(text[offset + len(tokens[index].text) :])
    return before + tokens[index].text + after, len(before)


def _is_name(token: Token, span: "Span") -> bool:
    word = span[0]
    if token.verdict is Verdict.UNLESS_PLACE:
        return word.ent_type_ not in ("GPE", "LOC", "NORP", "LANGUAGE")
    if token.verdict is Verdict.IF_ENTITY:
        return word.ent_type_ == "PERSON"
    following = next((later.tag_ for later in span.doc[span.end :] if later.tag_ != "RB"), ".")
    if following in _FINITE:
        return True
    if token.key in LABEL_NAMES:
        return word.tag_ == "NNP" and not following.startswith(("NN", "JJ"))
    # "Mark the bill" and "Hope you are well" are often tagged as names.
    if token.kind is Kind.WORD_NAME and following in ("DT", "PRP", "PRP$"):
        return False
    return word.ent_type_ == "PERSON" or (
        word.tag_ == "NNP" and following in ("CC", ",", "VBN", "VBP", "NNS")
    )
