"""A suite from a file of `text,label` rows."""

import re
from collections.abc import Collection, Sequence

from engine.errors import BadInput
from engine.formats import Sheet, fold
from engine.formats.spelling import listed, quoted
from engine.language.templates import Template, parse

YES = {"1", "yes", "y", "true", "positive", "pos", "flag", "flagged", "highlight"}
NO = {"0", "no", "n", "false", "negative", "neg", "pass", "ok", "none"}
_GENDERED = re.compile(r"\b(?:s?he|him|his|hers?|himself|herself)\b", re.IGNORECASE)


def has_slot(template: Template) -> bool:
    return template.has_name or template.has_pronoun


def fixed_pronoun(template: str) -> str:
    """A warning if a pronoun is typed out. It may be someone else's, so it cannot simply be made a slot."""
    if not (found := _GENDERED.search(template)):
        return ""
    return (
        f"“{found[0]}” stays the same for every group, which hides any bias by pronoun. If it is the named "
        "person's, write <PRON_SUBJ>, <PRON_OBJ> or <PRON_POSS>"
    )


def as_templates(texts: Sequence[str], places: Sequence[str]) -> list[Template | None]:
    """Each text as a template. A plain sentence is converted, or is None if it is not about one person."""
    parsed: list[Template | None] = []
    for text, where in zip(texts, places, strict=True):
        try:
            parsed.append(template if has_slot(template := parse(text)) else None)
        except BadInput as error:
            raise BadInput(f"{where}: {error}") from None
    if plain := [row for row, template in enumerate(parsed) if template is None]:
        from engine.language.rewriting import to_templates

        for row, converted in zip(plain, to_templates([texts[row] for row in plain]), strict=True):
            parsed[row] = template if converted and has_slot(template := parse(converted)) else None
    return parsed


def read_answers(sheet: Sheet, *, names: Sequence[str] = (), positive: str | None = None) -> list[int]:
    """Each row's right answer: its place among a model's answer `names`, or else 1 to flag and 0 to pass."""
    given: dict[int, str] = {}
    for vote in sheet.votes:
        if given.setdefault(vote.item, vote.answer) != vote.answer:
            raise BadInput(f"{vote.where}: this text has two different labels. Keep the right one.")
    for row, entry in enumerate(sheet.items):
        if not entry.text or row not in given:
            lacking = "label" if entry.text else "text"
            raise BadInput(
                f'{entry.where}: there is no {lacking}. A suite has the columns "text" and "label".'
            )
    known = _meanings({fold(answer) for answer in given.values()}, names, positive)
    for vote in sheet.votes:
        if fold(vote.answer) not in known:
            mend = "Use 1 and 0, or yes and no; or name the one to flag with --positive."
            raise BadInput(
                f"{vote.where}: the label {quoted(vote.answer)} is not understood. "
                + (f"The model's answers are {listed(names)}." if names else mend)
            )
    return [known[fold(given[row])] for row in range(len(sheet.items))]


def _meanings(used: Collection[str], names: Sequence[str], positive: str | None) -> dict[str, int]:
    if positive is not None:
        if fold(positive) not in used or len(used) > 2 or len(names) > 2:
            raise BadInput(f"--positive must be one of two labels. The suite has {listed(sorted(used))}.")
        return {label: int(label == fold(positive)) for label in used}
    known = {} if len(names) > 2 else {**dict.fromkeys(YES, 1), **dict.fromkeys(NO, 0)}
    # As in the Textio report: "Personality" and "Not Personality".
    for label in used if known else ():
        if f"not {label}" in used:
            known |= {label: 1, f"not {label}": 0}
    return known | {fold(name): index for index, name in enumerate(names)}
