"""Turn plain sentences about one person into templates."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from engine.errors import BadInput
from engine.language import pipeline, verbs
from engine.language.lexicon import fold, word_set
from engine.language.masking import find_names, replace_spans
from engine.language.templates import PERSON, is_template, parse

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

# Beyond this a text is no longer a sentence or two, and one template could hardly be right for it.
MAX_LENGTH = 2_000
# As long as the placeholder, so that offsets in the parse are offsets in the masked text.
_STAND_IN = "Jonathan"

_PRONOUNS = {
    "male": re.compile(r"(?i)\b(?:he|him|his|himself)\b"),
    "female": re.compile(r"(?i)\b(?:she|her|hers|herself)\b"),
}
_UNAMBIGUOUS = {
    "he": "<PRON_SUBJ>",
    "she": "<PRON_SUBJ>",
    "him": "<PRON_OBJ>",
    "hers": "<PRON_POSS_ABS>",
    "himself": "<PRON_REFL>",
    "herself": "<PRON_REFL>",
}
_TITLE = re.compile(r"\b(?:(?i:mr|mrs|ms|mx)\.?|Miss) \Z")
# A swap would leave these behind: "He is too loud for a woman". After a possessive, they mean someone else.
_GENDERED = re.compile(
    r"(?i)(?<!\bhis )(?<!\bher )(?<!\bmy )(?<!'s )(?<!’s )"
    r"\b(?:man|woman|boy|girl|guy|gal|lady|gentleman|mother|father|mom|mum|dad|wife|husband)\b"
    r"|\b(?:pregnant|pregnancy|maternity|paternity|hes|shes)\b"
)
_NEVER_POSSESSED = word_set(
    """a an the this that these those his her my our your their some any and or but if when because as at by
    for from in into of on to with about is was it"""
)
_TWO_OBJECTS = word_set(
    """ask asked call called calls cost gave give given gives giving help helped helps let lets made make
    makes offer offered owe send sent show showed teach taught tell tells told wish"""
)
_OPENS_OBJECT = word_set("a an the his her their our my him me us them everyone others")
_SUBJECTS = ("nsubj", "nsubjpass", "expl", "csubj")


def to_templates(texts: Sequence[str]) -> list[str | None]:
    """Each text as a template, or None if it has no name or pronoun, or if swapping them would be wrong."""
    results: list[str | None] = [text if is_template(text) else None for text in texts]
    plain = [i for i, text in enumerate(texts) if results[i] is None and len(text) <= MAX_LENGTH]
    to_parse: dict[int, str] = {}
    for index, spans in zip(plain, find_names([texts[i] for i in plain]), strict=True):
        text = texts[index]
        genders = [gender for gender, pattern in _PRONOUNS.items() if pattern.search(text)]
        if len(genders) > 1 or not _one_person(text, spans) or _GENDERED.search(text):
            continue
        masked = replace_spans(text, [_with_title(text, span) for span in spans], PERSON)
        if genders:
            to_parse[index] = masked
        elif spans:
            results[index] = _checked(masked, masked)
    if to_parse:
        readable = (text.replace(PERSON, _STAND_IN) for text in to_parse.values())
        docs = pipeline.load().pipe(readable, disable=["ner"], batch_size=256)
        for (index, masked), doc in zip(to_parse.items(), docs, strict=True):
            results[index] = _checked(_rewrite(masked, doc), masked)
    return results


def _is_female(text: str) -> bool:
    return bool(_PRONOUNS["female"].search(text))


def _one_person(text: str, spans: list[tuple[int, int]]) -> bool:
    """Whether every mention is part of the fullest one, as "Maria" is of "Maria Lopez"."""
    mentions = [set(map(fold, text[start:end].split())) for start, end in spans]
    fullest = max(mentions, key=len, default=set())
    return all(mention <= fullest for mention in mentions)


def _with_title(text: str, span: tuple[int, int]) -> tuple[int, int]:
    title = _TITLE.search(text, 0, span[0])
    return (title.start(), span[1]) if title else span


def _checked(template: str, masked: str) -> str | None:
    """The template, if it gives the original back and no pronoun escaped it."""
    try:
        parsed = parse(template)
    except BadInput:
        return None
    original = parsed.render(PERSON, "female" if _is_female(masked) else "male")
    escaped = any(pattern.search(template) for pattern in _PRONOUNS.values())
    return template if original.lower() == masked.lower() and not escaped else None


def _rewrite(text: str, doc: "Doc") -> str:
    edits: dict[int, tuple[int, str]] = {}
    for token in doc:
        placeholder = _placeholder(token)
        if placeholder is None:
            continue
        edits[token.idx] = (token.idx + len(token), placeholder)
        if placeholder == "<PRON_SUBJ>":
            edits.update(_verb_edit(verb) for verb in (*_agreeing_verbs(token), *_joined_verbs(token)))
    for start, (end, replacement) in sorted(edits.items(), reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def _placeholder(token: "Token") -> str | None:
    if token.lower_ not in ("her", "his"):
        return _UNAMBIGUOUS.get(token.lower_)
    following = token.doc[token.i + 1] if token.i + 1 < len(token.doc) else None
    stands_alone = (
        following is None
        or following.lower_ in _NEVER_POSSESSED
        or (following.is_punct and not (token.whitespace_ and following.text in "\"“'‘("))
    )
    if token.lower_ == "his":
        return "<PRON_POSS_ABS>" if stands_alone else "<PRON_POSS>"
    if following is None or stands_alone:
        return "<PRON_OBJ>"
    # The parser tends to read "her" before a rare noun as an object, which only some verbs allow.
    before_noun = following.tag_ in ("NN", "NNS") and token.dep_ in ("dobj", "pobj")
    owns = before_noun and token.head.lower_ not in _TWO_OBJECTS and following.dep_ != "npadvmod"
    return "<PRON_POSS>" if token.dep_ == "poss" or owns else "<PRON_OBJ>"


def _agreeing_verbs(subject: "Token") -> Iterator["Token"]:
    """The finite verbs of `subject`, except one right after it, which a template inflects by itself."""
    if subject.dep_ not in _SUBJECTS:
        return
    pending = [subject.head]
    while pending:
        verb = pending.pop()
        auxiliaries = [child for child in verb.children if child.dep_ in ("aux", "auxpass")]
        for word in (*auxiliaries, verb):
            if word.i != subject.i + 1 and _carries_agreement(word):
                yield word
        pending.extend(
            child
            for child in verb.children
            if child.dep_ == "conj" and not any(other.dep_ in _SUBJECTS for other in child.children)
        )


def _joined_verbs(subject: "Token") -> Iterator["Token"]:
    """Joined verbs that the parser misses, mostly by taking them for nouns: "and orders a drink"."""
    if subject.head.tag_ != "VBZ":
        return
    for word in subject.doc[subject.i + 2 : subject.sent.end - 1]:
        if word.dep_ in _SUBJECTS:
            return
        is_verb = word.tag_ == "VBZ" or word.nbor().lower_ in _OPENS_OBJECT
        if (
            word.nbor(-1).lower_ in ("and", "but", "then")
            and is_verb
            and verbs.plural(word.text) != word.text
        ):
            yield word


def _carries_agreement(word: "Token") -> bool:
    finite = word.tag_ == "VBZ" or word.lower_ == "was"
    return finite and verbs.plural(word.text) != word.text


def _verb_edit(verb: "Token") -> tuple[int, tuple[int, str]]:
    """Both forms of the whole written word, though spaCy splits "doesn't" in two."""
    text = verb.text
    if not verb.whitespace_ and verb.i + 1 < len(verb.doc) and verb.nbor().lower_ in ("n't", "n’t", "nt"):
        text += verb.nbor().text
    return verb.idx, (verb.idx + len(text), f"<{text}|{verbs.plural(text)}>")
