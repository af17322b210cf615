"""What would become of each line that someone writes for a suite."""

from dataclasses import dataclass, field
from typing import Any

from audits.models import Suite, Template
from engine.errors import BadInput, ModelUnavailable
from engine.formats.spelling import check
from engine.language.names import RACES, first_names
from engine.language.own_words import OwnWords
from engine.language.templates import parse
from engine.parity.suites import fixed_pronoun, has_slot

MOST_LINES = 500
LONGEST = 2_000


@dataclass(frozen=True)
class Line:
    """`fault` says why it cannot be a template; `doubts`, why its renderings should be checked."""

    number: int
    template: str
    fault: str = ""
    converted: bool = False
    doubts: tuple[str, ...] = ()
    renderings: list[tuple[str, str]] = field(default_factory=list)


def preview(text: str, own: OwnWords | None = None) -> list[Line]:
    lines = {number: line.strip() for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    if len(lines) > MOST_LINES:
        raise BadInput(f"There are {len(lines):,} lines. Send {MOST_LINES} at a time, or import a file.")
    found, plain = [], {}
    for number, line in lines.items():
        check(line, "text", f"Line {number}", LONGEST)
        try:
            if has_slot(parse(line)):
                doubts = (warning,) if (warning := fixed_pronoun(line)) else ()
                found.append(Line(number, line, doubts=doubts, renderings=renderings(line)))
            else:
                plain[number] = line
        except BadInput as error:
            found.append(Line(number, line, str(error)))
    return sorted([*found, *(_convert(plain, own) if plain else ())], key=lambda line: line.number)


def _convert(plain: dict[int, str], own: OwnWords | None) -> list[Line]:
    from engine.language.rewriting import rewrite

    try:
        rewrites = rewrite(list(plain.values()), own=own)
    except ModelUnavailable as error:
        raise BadInput(str(error)) from None
    return [
        Line(number, made.template, converted=True, doubts=made.doubts, renderings=renderings(made.template))
        if made.template and has_slot(parse(made.template))
        else Line(
            number,
            line,
            f"{made.obstacle.rstrip('.') or 'It has no identity slot'}. Write <PERSON> for the name.",
        )
        for (number, line), made in zip(plain.items(), rewrites, strict=True)
    ]


def of_open(template: Template, suite: Suite) -> dict[str, Any]:
    doubts = suite.record["doubts"].get(str(template.item_id), ())
    return {"template": template, "doubts": doubts, "renderings": renderings(template.text)}


def doubtful(suite: Suite | None) -> list[dict[str, Any]]:
    """The open templates that were converted from sentences with some doubt, for a linguist to read."""
    if suite is None:
        return []
    templates = suite.templates.filter(item__in=list(suite.record["doubts"])[:MOST_LINES]).order_by("pk")
    return [of_open(template, suite) for template in templates]


def renderings(text: str) -> list[tuple[str, str]]:
    """The template for each group, with that group's commonest name."""
    template = parse(text)
    people = [(gender, gender, None) for gender in ("male", "female", "neutral")]
    by_race = [(race, "female", race) for race in RACES] if template.has_name else []
    return [
        (group, template.render(first_names(gender, race)[0], gender))
        for group, gender, race in [*people, *by_race]
    ]
