"""Rewrite the "he" and "she" of a text, and their verbs. A "they" may be plural, and stays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.language import verbs
from engine.language.concord import agreeing_verbs
from engine.language.names import GENDERS, check_gender
from engine.language.parsing import tagged
from engine.language.possessives import her_owns, his_owns
from engine.language.pronouns import FEMALE, MALE, PRONOUNS, one_of_each_pair
from engine.language.words import Words

_SLOTS = {
    "he": "<PRON_SUBJ>",
    "she": "<PRON_SUBJ>",
    "him": "<PRON_OBJ>",
    "hers": "<PRON_POSS_ABS>",
    "himself": "<PRON_REFL>",
    "herself": "<PRON_REFL>",
}
# A swap leaves these behind: "He is too loud for a woman". After a possessive, they mean someone else.
_GENDERED = re.compile(
    r"(?i)(?<!\bhis )(?<!\bher )(?<!\bmy )(?<!'s )(?<!’s )"
    r"\b(?:man|woman|boy|girl|guy|gal|lady|gentleman|mother|father|mom|mum|dad|wife|husband|son|daughter"
    r"|brother|sister|king|queen|actress|waitress|(?:chair|sales|spokes|business|fore|police)(?:wo)?man)\b"
    r"|\b(?:pregnant|pregnancy|maternity|paternity)\b"
)
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Miss|Sir|Madam)\b(?=\.? [A-Z<])")
# The tagger reads a long text in pieces, cut after a sentence if possible, so that memory stays bounded.
_PIECE = re.compile(r"(?s).{1,2000}\Z|.{1,2000}[.!?]\s|.{1,2000}\s|.{1,2000}")
_THEMSELF = {"themselves": "themself", "Themselves": "Themself", "THEMSELVES": "THEMSELF"}
TWO_PEOPLE = "It has both “he” and “she” forms, so it may be about two people"


@dataclass(frozen=True)
class Slot:
    """A pronoun, with its placeholder, or a verb. Its forms are in the order of GENDERS."""

    start: int
    end: int
    forms: tuple[str, ...]
    placeholder: str = ""
    doubt: str = ""


@dataclass(frozen=True)
class Swap:
    """The rewritten text, and the reasons for a person to check it."""

    text: str
    doubts: tuple[str, ...]


def swap(texts: Sequence[str], gender: str, *, themself: bool = False) -> list[Swap]:
    check_gender(gender)
    texts = [one_of_each_pair(text) for text in texts]
    swaps = []
    for text, slots in zip(texts, find_slots(texts), strict=True):
        edits = [(slot.start, slot.end, slot.forms[GENDERS.index(gender)]) for slot in slots]
        if themself:
            edits = [(start, end, _THEMSELF.get(form, form)) for start, end, form in edits]
        rewritten = edited(text, edits)
        # Verbs change only for "they", and a pronoun that keeps its gender cannot be wrong.
        doubts = [
            slot.doubt
            for slot, (start, end, form) in zip(slots, edits, strict=True)
            if (form != text[start:end] if slot.placeholder else gender == "neutral")
        ]
        if rewritten != text:
            doubts += _doubts_about(text)
        swaps.append(Swap(rewritten, tuple(dict.fromkeys(filter(None, doubts)))))
    return swaps


def _doubts_about(text: str) -> Iterator[str]:
    """Why a swap could change what a text means, though its grammar is right."""
    if MALE.search(text) and FEMALE.search(text):
        yield TWO_PEOPLE
    title = _TITLE.search(text)
    if word := gendered_word(text) or (title and title[0]):
        yield f"“{word}” gives a gender, and is not rewritten"


def gendered_word(text: str) -> str | None:
    found = _GENDERED.search(text)
    return found[0] if found else None


def edited(text: str, edits: Sequence[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for start, end, replacement in edits:
        pieces += [text[done:start], replacement]
        done = end
    return "".join(pieces) + text[done:]


def find_slots(texts: Sequence[str]) -> list[list[Slot]]:
    """Each text's gendered pronouns and their verbs, in order."""
    pieces = [
        (number, piece.start(), piece[0])
        for number, text in enumerate(texts)
        for piece in _PIECE.finditer(text)
        if MALE.search(piece[0]) or FEMALE.search(piece[0])
    ]
    found: list[list[Slot]] = [[] for _ in texts]
    if pieces:
        sentences = tagged([piece for *_, piece in pieces])
        for (number, offset, piece), sentence in zip(pieces, sentences, strict=True):
            found[number] += _slots(piece, sentence, offset)
    return found


def _slots(text: str, sentence: Words, offset: int) -> list[Slot]:
    slots: dict[int, Slot] = {}
    for index, word in enumerate(sentence):
        placeholder, doubt = _SLOTS.get(word.lower), ""
        if word.lower == "his":
            placeholder = "<PRON_POSS>" if his_owns(sentence, index) else "<PRON_POSS_ABS>"
        elif word.lower == "her":
            owns, sure = her_owns(sentence, index)
            placeholder = "<PRON_POSS>" if owns else "<PRON_OBJ>"
            if not sure:
                taken, other = ("his", "him") if owns else ("him", "his")
                phrase = f"{word.text} {sentence.at(index + 1).text}"
                doubt = f"In “{phrase}”, “her” was read as “{taken}”, and may be “{other}”"
        if placeholder:
            forms = tuple(verbs.spelled_like(word.text, form) for form in PRONOUNS[placeholder])
            slots[index] = Slot(offset + word.start, offset + word.end, forms, placeholder, doubt)
    for verb in agreeing_verbs(text, sentence):
        word = sentence[verb.index]
        # The writer's own form stays for he and she, even where it is not the standard one.
        forms = (word.text, word.text, verb.many)
        slots.setdefault(verb.index, Slot(offset + word.start, offset + word.end, forms, doubt=verb.doubt))
    return [slots[index] for index in sorted(slots)]
