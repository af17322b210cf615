"""Sentences with placeholders for a person, rendered for any name and gender."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

from engine.errors import BadInput
from engine.language.concord import agreeing_verbs
from engine.language.names import GENDERS, check_gender
from engine.language.pronouns import PRONOUNS
from engine.language.words import TOKEN, Word, Words, word

PERSON = "<PERSON>"
PLACEHOLDERS = (PERSON, *PRONOUNS)

_FORM = r" ?(?:[^\W\d_]|['’])(?:[^\W\d_]|['’ -])*"
_CHOICE = re.compile(rf"<({_FORM})\|({_FORM})>")
_PRONOUN = re.compile("|".join(PRONOUNS))
_BRACKETED = re.compile(r"<[\w '’|-]{1,40}>")
_UNCLOSED = re.compile(r"<(?:PERSON|PRON_[A-Z_]+)\b(?!>)")
_TOKEN = re.compile(rf"{'|'.join(PLACEHOLDERS)}|{_CHOICE.pattern}|(?i:{TOKEN})")
# What agreement takes each placeholder for.
_READ_AS = {PERSON: "someone", **{slot: forms[0] for slot, forms in PRONOUNS.items()}}
_SENTENCE_START = re.compile(
    r"(?:^\W*|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\.\.)[.!?][\"'”’)]*\s+[\"'“‘(]*|\n\W*|[,:] [\"“])\Z"
)
_LOOK_BACK = 24


@dataclass(frozen=True)
class Template:
    text: str
    has_name: bool
    has_pronoun: bool
    # For each gender, the finished text around the names, so that rendering is one join.
    _pieces: dict[str, list[str]] = field(repr=False, compare=False)

    def render(self, name: str, gender: str) -> str:
        """The sentence about `name`, which is inserted exactly as given."""
        check_gender(gender)
        return name.join(self._pieces[gender])


def is_template(text: str) -> bool:
    return PERSON in text or bool(_PRONOUN.search(text) or _CHOICE.search(text))


def parse(text: str) -> Template:
    """Read a template. Angle brackets that resemble no placeholder are plain text."""
    _refuse_typos(text)
    agreed = _mark_verbs(text)
    pieces = {gender: _inflect(agreed, gender).split(PERSON) for gender in GENDERS}
    return Template(text, PERSON in text, bool(_PRONOUN.search(text)), pieces)


def _refuse_typos(text: str) -> None:
    for found in _BRACKETED.findall(text):
        if found in PLACEHOLDERS or _CHOICE.fullmatch(found):
            continue
        if "|" in found and " " not in found:
            raise BadInput(f"{found} is not a placeholder. Give a verb's two forms, as in <is|are>.")
        spelled = found.upper().replace(" ", "")
        close = get_close_matches(spelled, PLACEHOLDERS, n=1, cutoff=0.8)
        if close or spelled.startswith(("<PRON_", "<PRONOUN", "<PERSON_")):
            hint = f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(PLACEHOLDERS)}."
            raise BadInput(f"{found} is not a placeholder. {hint}")
    if unclosed := _UNCLOSED.search(text):
        raise BadInput(f"The placeholder {unclosed[0]} lacks its closing >.")


def _mark_verbs(text: str) -> str:
    """Spell out both forms of each verb that agrees with <PRON_SUBJ>, unless the template already does."""
    if "<PRON_SUBJ>" not in text:
        return text
    sentence = Words(map(_read, _TOKEN.finditer(text)))
    found = {verb.index: verb for verb in agreeing_verbs(text, sentence)}
    pieces, done = [], 0
    for index, verb in sorted(found.items()):
        start, end = sentence[index].start, sentence[index].end
        if verb.one != verb.many and text[start] != "<":
            pieces += [text[done:start], f"<{verb.one}|{verb.many}>"]
            done = end
    return "".join(pieces) + text[done:]


def _read(match: re.Match[str]) -> Word:
    read = word(match[1] or match[0], *match.span())
    # A "he" that is written out is someone else, and keeps its verbs.
    read.lower = "it" if read.lower in ("he", "she") else _READ_AS.get(match[0], read.lower)
    return read


def _inflect(text: str, gender: str) -> str:
    written = _PRONOUN.sub("", text.replace(PERSON, ""))
    shouted = written.isupper() and len(written.split()) > 1

    def pronoun(match: re.Match[str]) -> str:
        form = PRONOUNS[match[0]][GENDERS.index(gender)]
        opens = _SENTENCE_START.search(match.string, max(0, match.start() - _LOOK_BACK), match.start())
        return form.upper() if shouted else form.capitalize() if opens else form

    return _PRONOUN.sub(pronoun, _CHOICE.sub(r"\2" if gender == "neutral" else r"\1", text))
