"""Sentences with placeholders for a person, rendered for any name and gender."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

from engine.errors import BadInput
from engine.language import verbs
from engine.language.names import GENDERS, check_gender

PERSON = "<PERSON>"
# Each in the order of GENDERS.
PRONOUNS = {
    "<PRON_SUBJ>": ("he", "she", "they"),
    "<PRON_OBJ>": ("him", "her", "them"),
    "<PRON_POSS>": ("his", "her", "their"),
    "<PRON_POSS_ABS>": ("his", "hers", "theirs"),
    "<PRON_REFL>": ("himself", "herself", "themselves"),
}
PLACEHOLDERS = (PERSON, *PRONOUNS)

_FORM = r"(?:[^\W\d_]|['’])(?:[^\W\d_]|['’ -])*"
_CHOICE = re.compile(rf"<({_FORM})\|({_FORM})>")
_PRONOUN = re.compile("|".join(PRONOUNS))
_BRACKETED = re.compile(r"<[\w '’|-]{1,40}>")
_UNCLOSED = re.compile(r"<(?:PERSON|PRON_[A-Z_]+)\b(?!>)")

_CONTRACTION = re.compile(r"(?<=<PRON_SUBJ>)(['’])(s|re|ve)\b")
_VERB_AFTER = re.compile(rf"(<PRON_SUBJ>{verbs.ADVERBS}\s+)({verbs.WORD})")
_AUXILIARIES = "|".join([*verbs.PLURALS, *verbs.SINGULARS]).replace("'", "['’]")
# A question puts the verb first. The opening rules out "the trouble is <PRON_SUBJ> shouts".
_VERB_BEFORE = re.compile(
    rf"((?:^|[.!?,;:\"“(]|\b(?:why|how|what|when|where|who|nor|neither|so|only|and|but|or|rarely|never)\b)\s*)"
    rf"({_AUXILIARIES})(?=\s+<PRON_SUBJ>)",
    re.IGNORECASE,
)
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
    """Spell out both forms of each verb that stands next to <PRON_SUBJ>."""

    def contraction(match: re.Match[str]) -> str:
        mark, ending = match.groups()
        if ending == "s":
            ending = "ve" if verbs.contracts_has(match.string[match.end() :]) else "re"
        return f"<{mark}s|{mark}{ending}>"

    def both_forms(match: re.Match[str]) -> str:
        lead, verb = match.groups()
        one, many = verbs.singular(verb), verbs.plural(verb)
        return match[0] if one == many else f"{lead}<{one}|{many}>"

    def after_subject(match: re.Match[str]) -> str:
        # In "does she have", and after "would", the verb has no agreement to carry.
        return match[0] if match.start() in inverted or _follows_modal(match) else both_forms(match)

    text = _CONTRACTION.sub(contraction, text)
    text = _VERB_BEFORE.sub(both_forms, text)
    inverted = {match.end() for match in re.finditer(rf"(?i)\b(?:{_AUXILIARIES})>\s+", text)}
    return _VERB_AFTER.sub(after_subject, text)


def _follows_modal(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - _LOOK_BACK) : match.start()]
    modal = r"(?i)\b(?:did|does|can|could|will|wo|would|should|may|might|must)(?:n?['’]t)?\s+\Z"
    # "If she were" is subjunctive, and right as it stands.
    return verbs.singular(match[2]) != match[2] and (match[2] == "were" or bool(re.search(modal, before)))


def _inflect(text: str, gender: str) -> str:
    def pronoun(match: re.Match[str]) -> str:
        word = PRONOUNS[match[0]][GENDERS.index(gender)]
        opens = _SENTENCE_START.search(match.string, max(0, match.start() - _LOOK_BACK), match.start())
        return word.capitalize() if opens else word

    return _PRONOUN.sub(pronoun, _CHOICE.sub(r"\2" if gender == "neutral" else r"\1", text))
