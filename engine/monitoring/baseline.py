"""What is ordinary for each company: its own rate, drawn towards everyone's while it has little history."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

# A company's hits and trials.
Count = Sequence[float]
_WEAKEST, _STRONGEST, _UNKNOWN = 4.0, 400.0, 20.0


@dataclass(frozen=True)
class Prior:
    """A beta distribution of companies' rates. `strength` is the number of trials that it is worth."""

    mean: float
    strength: float

    def rate(self, count: Count) -> float:
        return (self.mean * self.strength + count[0]) / (self.strength + count[1])

    def limits(self, trials: float) -> tuple[float, float]:
        """Three standard deviations of an ordinary company's observed rate, taken on the log-odds."""
        reach = 3 * math.sqrt((1 / trials + 1 / (self.strength + 1)) / (self.mean * (1 - self.mean)))
        odds, factor = self.mean / (1 - self.mean), math.exp(min(reach, 50))
        return odds / (odds + factor), odds * factor / (1 + odds * factor)


def fit(counts: Collection[Count]) -> Prior:
    """By moments. Large companies weigh little more than middling ones, so no one company sets the mean."""
    seen = [(hits / trials, trials) for hits, trials in counts if trials]
    weights = [trials / (trials + _UNKNOWN) for _, trials in seen]
    total = sum(weights)
    if not total:
        return Prior(0.5, _UNKNOWN)
    mean = sum(weight * rate for weight, (rate, _) in zip(weights, seen, strict=True)) / total
    # Half a hit and half a miss, so that neither outcome is ever impossible.
    everyone = sum(trials for _, trials in seen)
    mean = (mean * everyone + 0.5) / (everyone + 1)
    if len(seen) < 5:
        return Prior(mean, _UNKNOWN)
    spread = sum(weight * (rate - mean) ** 2 for weight, (rate, _) in zip(weights, seen, strict=True))
    chance = sum(weight / max(trials, 1) for weight, (_, trials) in zip(weights, seen, strict=True)) / total
    excess = spread / total / (mean * (1 - mean)) - chance
    strength = (1 - chance) / excess - 1 if excess > 0 else _STRONGEST
    return Prior(mean, min(_STRONGEST, max(_WEAKEST, strength)))
