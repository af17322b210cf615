"""A model with a known bias, for measuring how often the verdict is right."""

import numpy as np

from engine.parity.criteria import Margins
from engine.parity.gaps import count_tests
from engine.parity.outcomes import Outcomes
from engine.parity.report import Dimension
from engine.parity.sampling import deal_casts
from engine.parity.verdict import judge

# Each dimension's groups, and its casts in each stratum: as many as the name bank gives.
_SHAPES = {
    "gender": (("male", "female", "neutral"), [599]),
    "race": (("A", "B", "C", "D"), [329, 403]),
}


def simulate(
    rng: np.random.Generator,
    *,
    shift: float = 0.0,
    name_effect: float = 0.15,
    per_class: int = 100,
    comparisons: int = 20,
) -> dict[str, Dimension]:
    """Judge both dimensions of one simulated audit.

    A template's logit is N(+-1.4, 2), by class. Each name adds N(0, `name_effect`) and each rendering
    N(0, 0.2). One race gets `shift` more: 0.128 is a gap of 2 points in flag rate, and 0.2 about 3.
    """
    truth = np.repeat([1, 0], per_class)
    templates = rng.normal(np.where(truth, 1.4, -1.4), 2)
    family = sum(count_tests(len(groups)) for groups, _ in _SHAPES.values())
    judged = {}
    for name, (groups, strata) in _SHAPES.items():
        casts = deal_casts(len(truth), comparisons, strata, rng)
        names = rng.normal(0, name_effect, (sum(strata), len(groups)))
        if name == "race":
            names[:, 0] += shift
        logits = templates[:, None, None] + names[casts] + rng.normal(0, 0.2, (*casts.shape, len(groups)))
        outcomes = Outcomes(groups, (logits > 0).astype(np.int64), truth, casts, flagged={1})
        judged[name] = judge(name, outcomes, Margins(), family=family, available=(per_class, per_class))
    return judged
