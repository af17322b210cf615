"""Catching a fall in acceptance, event by event: a risk-adjusted CUSUM for a question and for each company.

Each event is weighed against its own company's ordinary rate, so a change in who is writing raises nothing.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.monitoring import baseline, budget

# The falls looked for, as ratios of odds: from 60% to 50% for a question, and to 40% for one company.
QUESTION_FALL, COMPANY_FALL = 2 / 3, 4 / 9
WARM_UP = 200
COMPANY_WARM_UP = 100
# A company's baseline rests on about this many of its latest events.
MEMORY = 20_000
# A question that is new or quiet is held to the limit for this many events a month.
LEAST_VOLUME = 3_000
_BLOCK, _BLOCKS_REMEMBERED, _FEWEST_BLOCKS = 50, 600, 10


@dataclass(frozen=True)
class Fall:
    """`events` came since the evidence began to build. `company` is None for the whole question."""

    company: str | None
    events: int
    observed: float
    expected: float


@dataclass
class Watch:
    """All that is remembered of a question's feedback. It is plain numbers, so JSON can hold it."""

    seen: int = 0
    counts: dict[str, list[float]] = field(default_factory=dict)
    prior: list[float] = field(default_factory=lambda: [0.5, 20.0])
    # Each run holds its evidence, its events, how many were accepted and how many were expected to be.
    run: list[float] = field(default_factory=lambda: [0.0] * 4)
    runs: dict[str, list[float]] = field(default_factory=dict)
    block: float = 0.0
    last_block: float = 0.0
    spread: float = 1.0

    @property
    def dispersion(self) -> float:
        """How much more the feedback varies than independent events would, as when one person sends many."""
        blocks = min(self.seen // _BLOCK - 1, _BLOCKS_REMEMBERED)
        # Less a standard error, so that independent events are seldom discounted by chance.
        return max(1.0, self.spread - math.sqrt(3 / blocks)) if blocks >= _FEWEST_BLOCKS else 1.0

    def observe(self, events: Iterable[tuple[str, bool]], *, monthly: float, watched: int) -> list[Fall]:
        """Take in (company, accepted) in order of time. "" is no company.

        `monthly` is this question's volume of feedback, and `watched` the number of questions.
        """
        falls = []
        prior, dispersion, limits = self._standards(monthly, watched)
        for company, accepted in events:
            count = self.counts.setdefault(company, [0.0, 0.0])
            rate = prior.rate(count)
            if (
                self.seen >= WARM_UP
                and _step(self.run, accepted, rate, QUESTION_FALL, dispersion) > limits[0]
            ):
                falls.append(_fall(None, self.run))
            if company and count[1] >= COMPANY_WARM_UP and len(self.counts) > 1:
                run = self.runs.setdefault(company, [0.0] * 4)
                if _step(run, accepted, rate, COMPANY_FALL, dispersion) > limits[1]:
                    falls.append(_fall(company, run))
            kept = 1 if count[1] < MEMORY else 1 - 1 / MEMORY
            count[:] = count[0] * kept + accepted, count[1] * kept + 1
            self.seen += 1
            self.block += (accepted - rate) / math.sqrt(rate * (1 - rate) * _BLOCK)
            if self.seen % _BLOCK == 0:
                self._end_block()
                prior, dispersion, limits = self._standards(monthly, watched)
        return falls

    def forget(self, company: str | None) -> None:
        """Take what comes next as ordinary, for one company or for all."""
        if company is None:
            vars(self).update(vars(Watch()))
        else:
            self.counts.pop(company, None)
            self.runs.pop(company, None)

    def _end_block(self) -> None:
        blocks = self.seen // _BLOCK
        if blocks > 1:
            # Successive differences, which a lasting shift hardly moves.
            change = (self.block - self.last_block) ** 2 / 2
            self.spread += (min(change, 9 * max(self.spread, 1)) - self.spread) / min(
                blocks - 1, _BLOCKS_REMEMBERED
            )
        self.last_block, self.block = self.block, 0.0
        if blocks <= 20 or blocks % 10 == 0:
            fitted = baseline.fit(self.counts.values())
            self.prior = [fitted.mean, fitted.strength]

    def _standards(self, monthly: float, watched: int) -> tuple[baseline.Prior, float, tuple[float, float]]:
        prior, dispersion = baseline.Prior(*self.prior), self.dispersion
        volume = max(monthly, LEAST_VOLUME) * max(watched, 1) / dispersion
        limits = (
            _limit(prior.mean, QUESTION_FALL, volume / budget.ACCEPTANCE),
            _limit(prior.mean, COMPANY_FALL, volume / budget.COMPANIES),
        )
        return prior, dispersion, limits


def _limit(rate: float, odds: float, events: float) -> float:
    """The evidence that ordinary traffic reaches once in `events`, by Siegmund's approximation."""
    drift = math.log(1 - rate + odds * rate) - rate * math.log(odds)
    overshoot = 1.166 * -math.log(odds) * math.sqrt(rate * (1 - rate))
    return max(4.0, math.log(events * drift) - overshoot)


def _step(run: list[float], accepted: bool, rate: float, odds: float, dispersion: float) -> float:
    evidence = run[0] + math.log((odds if accepted else 1) / (1 - rate + odds * rate)) / dispersion
    run[:] = (evidence, run[1] + 1, run[2] + accepted, run[3] + rate) if evidence > 0 else (0.0,) * 4
    return run[0]


def _fall(company: str | None, run: list[float]) -> Fall:
    _, events, accepted, expected = run
    run[:] = [0.0] * 4
    return Fall(company, int(events), accepted / events, expected / events)
