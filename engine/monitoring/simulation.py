"""Simulated production traffic, and how the alerts do on it."""

import copy
import math
import random
from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.monitoring import budget, weekly
from engine.monitoring.acceptance import Watch

WEEKS_A_MONTH = 13 / 3


@dataclass(frozen=True)
class Traffic:
    """Spreads are standard deviations, of log size or of log odds.

    `busy` is how much a company's volume changes by the week, and `wobble` its rates. With `clump`, a person
    sends that many events on average, and repeats their last answer half of the time.
    """

    companies: int = 200
    questions: int = 3
    monthly: int = 30_000
    acceptance: float = 0.6
    prevalence: float = 0.08
    size_spread: float = 1.2
    rate_spread: float = 0.4
    busy: float = 0.5
    wobble: float = 0.1
    clump: float = 1
    sentences_an_event: int = 40


@dataclass(frozen=True)
class Week:
    feedback: list[tuple[str, bool]]
    usage: dict[str, tuple[int, int]]
    scores: list[int]


class Stream:
    """One question's traffic."""

    def __init__(self, traffic: Traffic, seed: int) -> None:
        self.traffic, self.chance = traffic, np.random.default_rng(seed)
        self.names = [f"company-{number:03}" for number in range(1, traffic.companies + 1)]
        self.sizes = self._draw(traffic.size_spread)
        self.accepting, self.flagging = self._draw(traffic.rate_spread), self._draw(traffic.rate_spread)

    def _draw(self, spread: float) -> np.ndarray:
        return self.chance.normal(0, spread, self.traffic.companies)

    def _rates(self, leanings: np.ndarray, overall: float) -> np.ndarray:
        """Each company's rate this week, about a level that makes an ordinary week's `overall`."""
        shares, level = np.exp(self.sizes) / np.exp(self.sizes).sum(), math.log(overall / (1 - overall))
        for _ in range(4):
            level += (overall - shares @ _logistic(level + leanings)) / (overall * (1 - overall))
        return _logistic(level + leanings + self._draw(self.traffic.wobble))

    def week(self, fall: float = 0) -> Week:
        traffic, chance = self.traffic, self.chance
        events = round(traffic.monthly / traffic.questions / WEEKS_A_MONTH)
        shares = np.exp(self.sizes + self._draw(traffic.busy))
        shares /= shares.sum()
        senders = chance.choice(traffic.companies, events, p=shares)
        same_person = chance.random(events) >= 1 / traffic.clump
        senders = senders[_latest(~same_person)]
        accepted = chance.random(events) < self._rates(self.accepting, traffic.acceptance - fall)[senders]
        accepted = accepted[_latest(~same_person | (chance.random(events) < 0.5))]
        sentences = chance.multinomial(events * traffic.sentences_an_event, shares)
        flagged = chance.binomial(sentences, self._rates(self.flagging, traffic.prevalence))
        halving = 0.5 ** np.arange(weekly.BINS // 2)
        passed = chance.multinomial(sentences.sum() - flagged.sum(), halving / halving.sum())
        return Week(
            [(self.names[sender], bool(answer)) for sender, answer in zip(senders, accepted, strict=True)],
            {name: (int(k), int(n)) for name, k, n in zip(self.names, flagged, sentences, strict=True) if n},
            [*passed.tolist(), *chance.multinomial(flagged.sum(), halving[::-1] / halving.sum()).tolist()],
        )


def _logistic(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))


def _latest(fresh: np.ndarray) -> np.ndarray:
    """For each place, the last fresh one up to it."""
    return np.maximum.accumulate(np.where(fresh, np.arange(len(fresh)), 0))


@dataclass(frozen=True)
class Performance:
    """`false_alerts` has each kind's count a month, over all questions."""

    months: float
    false_alerts: dict[str, float]
    falls: int
    caught: float


def measure(
    traffic: Traffic, *, projects: int, weeks: int, seed: int, fall: float = 0.1, within: int = 500
) -> Performance:
    """Run projects from their first event with nothing wrong. After each week from the fourth on, a copy of
    the watch is also given a fall. Every alert counts, as if each were closed at once.
    """
    seeds, false, caught = random.Random(seed), Counter[str](), []
    for _ in range(projects * traffic.questions):
        stream, watch = Stream(traffic, seeds.getrandbits(32)), Watch()
        history = [stream.week() for _ in range(weeks)]
        for number, week in enumerate(history, 1):
            volume = min(watch.seen + len(week.feedback), traffic.monthly / traffic.questions)
            for found in watch.observe(week.feedback, monthly=volume, watched=traffic.questions):
                false["acceptance" if found.company is None else "company"] += 1
            if number >= 4:
                fallen = stream.week(fall).feedback[:within]
                falls = copy.deepcopy(watch).observe(fallen, monthly=volume, watched=traffic.questions)
                caught.append(any(found.company is None for found in falls))
        usage, scores = [week.usage for week in history], [week.scores for week in history]
        prevalence = weekly.rates(usage, budget.weekly_chance(budget.PREVALENCE, traffic.questions))
        drift = weekly.drift(scores, budget.weekly_chance(budget.DRIFT, traffic.questions))
        false["prevalence"] += sum(point.material for point in prevalence if point)
        false["drift"] += sum(point.outside for point in drift if point)
    months = projects * weeks / WEEKS_A_MONTH
    rates = {kind: count / months for kind, count in false.items()}
    return Performance(months, rates, len(caught), sum(caught) / len(caught))
