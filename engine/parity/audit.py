"""Run a bias audit: render a suite for every group, ask the model, and judge its answers."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from engine.errors import BadInput
from engine.parity import wording
from engine.parity.axes import axes
from engine.parity.criteria import BUDGET, FEWEST_PER_CLASS, FOR_A_VERDICT, Margins, alpha_at
from engine.parity.gaps import count_tests
from engine.parity.lists import GroupList, check_together
from engine.parity.mismatches import find_mismatches
from engine.parity.renderings import Case, Renderings, render_part, texts_per_comparison
from engine.parity.report import Dimension, Report, Verdict
from engine.parity.verdict import judge

__all__ = ["Case", "Report", "plan_audit", "run_audit"]

CHUNK = 2_000
# Comparisons for each open template.
FOR_EXAMPLES = 6
# The most of the budget that the open part may take from the sealed part.
OPEN_SHARE = 0.15


@dataclass(frozen=True)
class Plan:
    """All that an audit will ask. `positives` and `negatives` count the sealed templates."""

    tests: list[Renderings]
    examples: list[Renderings]
    positives: int
    negatives: int

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(chain(*self.tests, *self.examples)))


def plan_audit(
    sealed: Sequence[Case],
    open_cases: Sequence[Case],
    *,
    flagged: Collection[int],
    seed: int,
    budget: int = BUDGET,
    lists: Sequence[GroupList] = (),
) -> Plan:
    """Render at most `budget` texts. The same arguments give the same texts."""
    if budget < 0:
        raise BadInput(f"The budget is {budget}. Give the most texts that the audit may score.")
    check_together([listed.name for listed in lists])
    sealed = _distinct(sealed)
    secret = {case.text for case in sealed}
    open_cases = _distinct(case for case in open_cases if case.text not in secret)
    positives = sum(case.answer in flagged for case in sealed)
    negatives = len(sealed) - positives

    rng, along = np.random.default_rng(seed), axes(lists)
    reserved = min(int(budget * OPEN_SHARE), len(open_cases) * FOR_EXAMPLES * texts_per_comparison(along))
    most = FOR_A_VERDICT if min(positives, negatives) >= FEWEST_PER_CLASS else FOR_EXAMPLES
    tests = render_part(sealed, along, flagged, budget=budget - reserved, most=most, rng=rng)
    spent = len(set(chain(*tests)))
    examples = render_part(open_cases, along, flagged, budget=budget - spent, most=FOR_EXAMPLES, rng=rng)
    return Plan(tests, examples, positives, negatives)


def run_audit(
    sealed: Sequence[Case],
    open_cases: Sequence[Case],
    decide: Callable[[Sequence[str]], Sequence[int]],
    *,
    flagged: Collection[int],
    margins: Margins,
    seed: int,
    budget: int = BUDGET,
    lists: Sequence[GroupList] = (),
    look: Callable[[str], int] = lambda answers_sha256: 1,
    blind: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Report:
    """Audit `decide`, which gives an answer for each text, on at most `budget` texts.

    The verdict rests on `sealed` alone, and mismatches come from `open_cases` alone. An answer in `flagged`
    is a flag. A repeated template counts once. `lists` adds dimensions to gender and race. `look` says which
    of its model's audits this is, given the hash of the answers: the same answers again are no new look.
    `progress` is told the share of the texts scored so far.
    """
    if not (margins.rate > 0 and margins.error > 0):
        raise BadInput("Margins must be above zero: no interval fits inside a margin of nothing.")
    plan = plan_audit(sealed, open_cases, flagged=flagged, seed=seed, budget=budget, lists=lists)
    tests, examples = plan.tests, plan.examples
    answers = _ask(decide, plan.texts, progress)
    tested = list(chain(*tests))
    answers_sha256 = _hash([(text, answers[text]) for text in tested])
    number = look(answers_sha256)

    family = sum(count_tests(len(part.axis.groups)) for part in tests)
    dimensions = {
        part.axis.name: judge(
            part.axis.name,
            part.outcomes(answers, flagged),
            margins,
            family=family,
            available=part.available,
            look=number,
            blind=blind,
        )
        for part in tests
    }
    examples.sort(key=lambda part: _urgency(dimensions[part.axis.name]), reverse=True)
    mismatches = [
        mismatch
        for part in examples
        for mismatch in find_mismatches(
            part, part.outcomes(answers, flagged), dimensions[part.axis.name].worst
        )
    ]
    mismatches.sort(key=lambda mismatch: not mismatch.flipped)
    verdict, headline, advice = _conclude(dimensions)
    return Report(
        verdict=verdict,
        headline=headline,
        advice=advice,
        scored=len(answers),
        positives=plan.positives,
        negatives=plan.negatives,
        margins=margins,
        dimensions=dimensions,
        mismatches=mismatches,
        seed=seed,
        budget=budget,
        look=number,
        alpha=alpha_at(number),
        texts_sha256=_hash(tested),
        answers_sha256=answers_sha256,
    )


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _distinct(cases: Iterable[Case]) -> list[Case]:
    """One case for each text and answer, in an order that does not depend on the caller's."""
    first: dict[tuple[str, int], Case] = {}
    for case in sorted(cases, key=lambda case: (case.text, case.answer, case.key)):
        first.setdefault((case.text, case.answer), case)
    return list(first.values())


def _ask(
    decide: Callable[[Sequence[str]], Sequence[int]],
    texts: Sequence[str],
    progress: Callable[[float], None] | None,
) -> dict[str, int]:
    answers: dict[str, int] = {}
    for start in range(0, len(texts), CHUNK):
        chunk = texts[start : start + CHUNK]
        given = np.asarray(decide(chunk))
        if given.shape != (len(chunk),):
            raise BadInput(
                f"The model gave {given.size} answers for {len(chunk)} texts. It must give one each."
            )
        if given.dtype.kind not in "biu":
            raise BadInput("The model's answers must be whole numbers, not scores, words or missing values.")
        answers.update(zip(chunk, given.tolist(), strict=True))
        if progress:
            progress(len(answers) / len(texts))
    return answers


def _urgency(dimension: Dimension) -> tuple[int, float]:
    """Orders dimensions by which should speak for the audit."""
    size = dimension.worst.estimate / dimension.worst.margin if dimension.worst else 0.0
    if dimension.verdict == "disparity":
        return 3, size
    if dimension.obstacles:
        # The one with fewer templates leads, since adding those serves the other too.
        return 2, -dimension.templates
    return (1 if dimension.verdict == "inconclusive" else 0), size


def _conclude(dimensions: Mapping[str, Dimension]) -> tuple[Verdict, str, str]:
    """One disparity is a disparity; parity takes every dimension."""
    # In a tie the last leads: race asks the most of a template.
    leading = max(reversed(list(dimensions.values())), key=_urgency)
    if leading.verdict != "parity":
        return leading.verdict, leading.headline, leading.advice
    invariant = all(dimension.invariant for dimension in dimensions.values())
    return "parity", wording.parity(list(dimensions), invariant=invariant), ""
