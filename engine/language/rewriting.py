"""Turn plain sentences about one person into templates, and say which of them a linguist should check."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.errors import BadInput
from engine.language import lexicon
from engine.language.masking import find_names
from engine.language.names import GENDERS
from engine.language.own_words import OwnWords
from engine.language.pronouns import FEMALE, MALE, one_of_each_pair
from engine.language.swapping import Slot, edited, find_slots, gendered_word
from engine.language.templates import PERSON, is_template, parse
from engine.language.verbs import plural

# Beyond this a text is no longer a sentence or two, and one template could hardly be right for it.
MAX_LENGTH = 2_000

NOBODY = "It has no name, and no “he” or “she”"
SEVERAL = "It is about more than one person"
GENDERED = "It has a word such as “woman” or “maternity”, which a swap would leave behind"
TOO_LONG = f"It is longer than {MAX_LENGTH:,} characters"
UNREADABLE = "It cannot be rewritten without changing its other words"

_TITLE = re.compile(r"\b(?:(?i:mr|mrs|ms|mx)\.?|Miss) \Z")
_ANY_TITLE = re.compile(r"(?i)\b(?:mr|mrs|ms|mx|miss|dr|prof|professor)\.? \Z")
_PLACE_OR_THING = re.compile(
    r"(?i)\b(?:in|near|into|via|the|an?|around|new|san|saint|los|visit(?:ed|ing)?) \Z"
)
_MAYBE_PLACE = re.compile(r"(?i)\b(?:from|to|for|of|at|on) \Z")
_PLACE_AFTER = re.compile(r"(?i) (?:airport|avenue|city|office|road|station|street)\b")
_TRAVEL = re.compile(
    r"(?i)\b(?:fl(?:y|ies|ew|ying|ights?)|travel\w*|trips?|tickets?|moved?|going|depart\w*)\b"
)

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Rewrite:
    """A template with the reasons to check it; or no template, and the `obstacle`."""

    template: str | None
    doubts: tuple[str, ...] = ()
    obstacle: str = ""


def to_templates(texts: Sequence[str]) -> list[str | None]:
    """Each text as a template, or None if it has no name or pronoun, or if swapping them would be wrong."""
    return [each.template for each in rewrite(texts)]


def rewrite(texts: Sequence[str], *, own: OwnWords | None = None) -> list[Rewrite]:
    """Each text's rewrite. One that is already a template is taken at its word."""
    results = {text: Rewrite(text) for text in texts if is_template(text)}
    results |= {
        t: Rewrite(None, obstacle=TOO_LONG) for t in texts if t not in results and len(t) > MAX_LENGTH
    }
    plain = {text: one_of_each_pair(text) for text in texts if text not in results}
    masked: dict[str, tuple[str, list[str]]] = {}
    for (given, text), spans in zip(plain.items(), find_names(list(plain.values()), own=own), strict=True):
        if obstacle := _obstacle(text, spans):
            results[given] = Rewrite(None, obstacle=obstacle)
        else:
            edits = [(*_with_title(text, span), PERSON) for span in spans]
            masked[given] = edited(text, edits), list(_name_doubts(text, spans))
    found = find_slots([text for text, _ in masked.values()])
    for (given, (text, doubts)), slots in zip(masked.items(), found, strict=True):
        template = _template(text, slots)
        reasons = tuple(dict.fromkeys(filter(None, [*doubts, *(slot.doubt for slot in slots)])))
        results[given] = Rewrite(template, reasons) if template else Rewrite(None, obstacle=UNREADABLE)
    return [results[text] for text in texts]


def _obstacle(text: str, spans: list[Span]) -> str:
    male, female = MALE.search(text), FEMALE.search(text)
    if not (male or female or spans):
        return NOBODY
    if (male and female) or not _one_person(text, spans):
        return SEVERAL
    return GENDERED if gendered_word(text) else ""


def _one_person(text: str, spans: list[Span]) -> bool:
    """Whether every mention is part of the fullest one, as "Maria" is of "Maria Lopez"."""
    mentions = [set(map(lexicon.fold, text[start:end].split())) for start, end in spans]
    fullest = max(mentions, key=len, default=set())
    return all(mention <= fullest for mention in mentions)


def _with_title(text: str, span: Span) -> Span:
    title = _TITLE.search(text, 0, span[0])
    return (title.start(), span[1]) if title else span


def _name_doubts(text: str, spans: list[Span]) -> Iterator[str]:
    """The masker would rather hide a city than show a name. A template needs to be sure."""
    if spans and not any(_is_surely_a_person(text, span) for span in spans):
        yield f"“{text[slice(*spans[0])]}” may not be a person’s name"


def _is_surely_a_person(text: str, span: Span) -> bool:
    before, name = text[: span[0]], text[slice(*span)].split()[0]
    if _ANY_TITLE.search(before):
        return True
    maybe_place = _MAYBE_PLACE.search(before)
    if _PLACE_OR_THING.search(before) or (maybe_place and _TRAVEL.search(before)):
        return False
    if _PLACE_AFTER.search(text, span[0], span[1] + 12):
        return False
    # A pronoun confirms a name that it can refer back to.
    pronoun = MALE.search(text) or FEMALE.search(text)
    confirmed = pronoun is not None and pronoun.start() > span[0] and not maybe_place
    return confirmed or lexicon.is_plain_given_name(name)


def _template(text: str, slots: list[Slot]) -> str | None:
    """The plainest template that renders as the slots say: with only the verbs marked that have to be."""
    source = "female" if FEMALE.search(text) else "male"
    they = edited(text, [(slot.start, slot.end, slot.forms[GENDERS.index("neutral")]) for slot in slots])
    subjects = {slot.end for slot in slots if slot.placeholder == "<PRON_SUBJ>"}
    changing = [slot for slot in slots if slot.placeholder or slot.forms[0] != slot.forms[-1]]
    plainest = [slot for slot in changing if slot.placeholder or not {slot.start, slot.start - 1} & subjects]
    for marked in (plainest, changing, _with_the_rest_pinned(text, changing)):
        template = edited(
            text, [(s.start, s.end, s.placeholder or f"<{s.forms[0]}|{s.forms[-1]}>") for s in marked]
        )
        try:
            parsed = parse(template)
        except BadInput:
            return None
        rendered = [parsed.render(PERSON, gender).lower() for gender in (source, "neutral")]
        if rendered == [text.lower(), they.lower()]:
            escaped = MALE.search(template) or FEMALE.search(template)
            return None if escaped else template
    return None


def _with_the_rest_pinned(text: str, slots: list[Slot]) -> list[Slot]:
    """A template agrees joined verbs with no tagger, and <runs|runs> overrules it."""
    taken = {slot.start for slot in slots}
    words = re.finditer(r"(?<![<'’\w-])[a-z]+s\b(?![-'’])", text)
    pinned = [Slot(*w.span(), (w[0],) * 3) for w in words if w.start() not in taken and plural(w[0]) != w[0]]
    return sorted([*slots, *pinned], key=lambda slot: slot.start)
