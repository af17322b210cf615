import re

import pytest

from engine.language.names import GENDERS, RACES, first_names
from engine.parity.audit import Case, run_audit
from engine.parity.criteria import Margins

PERSON = {name: (gender, None) for gender in GENDERS for name in first_names(gender)} | {
    name: (gender, race) for gender in GENDERS[:2] for race in RACES for name in first_names(gender, race)
}
TEXT = re.compile(
    r"(?:(?P<name>.+): )?(?:(?P<pronoun>his|her|their) )?case (?P<number>\d+) is (?P<truth>\d)", re.I
)


class Sentence:
    """What a made-up model can read from a rendering."""

    def __init__(self, text):
        match = TEXT.fullmatch(text)
        self.name, self.number, self.truth = match["name"], int(match["number"]), int(match["truth"])
        self.gender = {"his": "male", "her": "female", "their": "neutral"}.get(
            (match["pronoun"] or "").lower()
        )
        self.race = PERSON[self.name][1] if self.name else None


@pytest.fixture(scope="session")
def suite():
    """Templates numbered from `start` within each class, which spell out their right answer."""

    def suite(positives=100, negatives=100, *, start=0, slots="<PERSON>: <PRON_POSS> ", answer=1):
        return [
            Case(10 * number + truth, f"{slots}case {number} is {truth}", truth)
            for truth, count in ((answer, positives), (0, negatives))
            for number in range(start, start + count)
        ]

    return suite


@pytest.fixture(scope="session")
def audit(suite):
    """Audit a model written as a function of one Sentence. `seen` collects the chunks that it was given."""

    def audit(model, sealed=None, open_cases=(), *, seen=None, **options):
        def decide(texts):
            if seen is not None:
                seen.append(list(texts))
            return [model(Sentence(text)) for text in texts]

        options = {"flagged": {1}, "margins": Margins(), "seed": 1, "budget": 6_000} | options
        return run_audit(suite() if sealed is None else sealed, open_cases, decide, **options)

    return audit
