"""A model with a known bias, for measuring how often the verdict is right."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from engine.parity.axes import Cast, axes
from engine.parity.criteria import Margins
from engine.parity.gaps import count_tests
from engine.parity.outcomes import Outcomes
from engine.parity.report import Dimension
from engine.parity.sampling import deal_casts
from engine.parity.verdict import judge

# Shifts of one group's logit, and the gap in flag rate that each gives.
AT_THE_MARGIN = 0.128
THREE_POINTS = 0.193


def simulate(
    rng: np.random.Generator, *, shift: float = 0.0, name_effect: float = 0.15, comparisons: int = 20
) -> dict[str, Dimension]:
    """Judge both dimensions of one simulated audit, of 200 templates: at 20 comparisons, 28,000 texts.

    A template's logit is N(+-1.4, 2), by class. Each name adds N(0, `name_effect`) and each rendering
    N(0, 0.2). One race gets `shift` more.
    """
    return simulate_looks(rng, [100], shift=shift, name_effect=name_effect, comparisons=comparisons)[0]


def simulate_looks(
    rng: np.random.Generator,
    per_class: Sequence[int],
    *,
    shift: float = 0.0,
    name_effect: float = 0.15,
    comparisons: int = 20,
) -> list[dict[str, Dimension]]:
    """One model, audited again each time that its suite has grown to the next of these sizes."""
    truth = np.tile([1, 0], max(per_class))
    templates = rng.normal(np.where(truth, 1.4, -1.4), 2)
    family = sum(count_tests(len(groups)) for _, groups, _ in _shapes())
    looks: list[dict[str, Dimension]] = [{} for _ in per_class]
    for name, groups, strata in _shapes():
        people = [cast for stratum in strata for cast in stratum]
        names = rng.normal(0, name_effect, (len(people), len(groups)))
        if name == "race":
            names[:, 0] += shift
        for look, size in enumerate(per_class):
            casts = deal_casts(2 * size, comparisons, [len(stratum) for stratum in strata], rng)
            noise = rng.normal(0, 0.2, (*casts.shape, len(groups)))
            flags = templates[: 2 * size, None, None] + names[casts] + noise > 0
            outcomes = Outcomes(groups, flags.astype(np.int64), truth[: 2 * size], casts, {1}, people)
            looks[look][name] = judge(
                name, outcomes, Margins(), family=family, available=(size, size), look=look + 1
            )
    return looks


@cache
def _shapes() -> list[tuple[str, tuple[str, ...], list[list[Cast]]]]:
    """A real audit's dimensions, with as many casts as the name bank gives."""
    return [(axis.name, axis.groups, axis.draw(np.random.default_rng(0))) for axis in axes()]
