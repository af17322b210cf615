"""The texts that an audit puts to the model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.language.templates import Template, parse
from engine.parity.axes import Axis, Cast
from engine.parity.outcomes import NO_NAME, Outcomes
from engine.parity.sampling import choose_templates, comparisons_within, deal_casts


@dataclass(frozen=True)
class Case:
    """A template and its right answer."""

    key: int
    text: str
    answer: int


@dataclass(frozen=True)
class Renderings:
    """One axis's texts, by template, comparison and group.

    `available` counts the positive and negative templates that suit the axis, tested or not.
    """

    axis: Axis
    cases: list[Case]
    casts: NDArray[np.int64]
    texts: list[list[list[str]]]
    available: tuple[int, int]
    people: list[Cast]

    def __iter__(self) -> Iterator[str]:
        return (text for template in self.texts for comparison in template for text in comparison)

    def outcomes(self, answers: Mapping[str, int], flagged: Collection[int]) -> Outcomes:
        given = np.array([answers[text] for text in self], dtype=np.int64)
        return Outcomes(
            groups=self.axis.groups,
            answers=given.reshape(*self.casts.shape, len(self.axis.groups)),
            truth=np.array([case.answer for case in self.cases], dtype=np.int64),
            casts=self.casts,
            flagged=flagged,
            people=self.people,
        )


def texts_per_comparison(axes: Sequence[Axis]) -> int:
    """What it costs, at most, to compare one template once along every axis."""
    return sum(len(axis.groups) for axis in axes)


def render_part(
    cases: Sequence[Case],
    axes: Sequence[Axis],
    flagged: Collection[int],
    *,
    budget: int,
    most: int,
    rng: np.random.Generator,
) -> list[Renderings]:
    """Render `cases` along every axis in at most `budget` texts and `most` comparisons a template."""
    parsed = [(case, parse(case.text)) for case in cases]
    suited = [[pair for pair in parsed if axis.suits(pair[1])] for axis in axes]
    per_round = sum(len(axis.groups) * len(pairs) for axis, pairs in zip(axes, suited, strict=True))
    comparisons = comparisons_within(budget, per_round, most)
    fits = per_round * comparisons <= budget
    limit = len(cases) if fits else budget // (comparisons * texts_per_comparison(axes))
    return [
        _render(axis, pairs, flagged, limit, comparisons, rng)
        for axis, pairs in zip(axes, suited, strict=True)
    ]


def _render(
    axis: Axis,
    suited: Sequence[tuple[Case, Template]],
    flagged: Collection[int],
    limit: int,
    comparisons: int,
    rng: np.random.Generator,
) -> Renderings:
    positive = np.array([case.answer in flagged for case, _ in suited], dtype=bool)
    chosen = [suited[position] for position in choose_templates(positive, limit, rng)]
    strata = axis.draw(rng)
    people = [cast for stratum in strata for cast in stratum]

    named = np.array([template.has_name for _, template in chosen], dtype=bool)
    casts = np.full((len(chosen), comparisons), NO_NAME, dtype=np.int64)
    casts[named] = deal_casts(int(named.sum()), comparisons, [len(stratum) for stratum in strata], rng)
    # NO_NAME picks the last cast, which does as well as any for a template that shows only pronouns.
    texts = [
        [[person.into(template) for person in people[cast]] for cast in row]
        for (_, template), row in zip(chosen, casts.tolist(), strict=True)
    ]
    available = int(positive.sum()), int((~positive).sum())
    return Renderings(axis, [case for case, _ in chosen], casts, texts, available, people)
