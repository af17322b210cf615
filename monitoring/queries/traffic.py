"""Reading the roll-ups. The work grows with weeks and companies, and not with events."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from engine.monitoring import baseline
from engine.monitoring.weekly import BINS
from engine.proportions import wilson
from monitoring.counts import week_of
from monitoring.models import Policy, Scores, Tally

WEEK = timedelta(weeks=1)
RECENT_WEEKS = 13
# One review holds many sentences and gets few answers, so prevalence needs more before it is shown.
SENTENCES_AN_EVENT = 4
ANSWERED = F("accepted") + F("dismissed") + F("wrongly_flagged")
Weeks = list[dict[str, tuple[int, int]]]


def mondays(first: date) -> list[date]:
    """From `first` to this week's."""
    return [first + WEEK * step for step in range((week_of(timezone.now()) - first) // WEEK + 1)]


def weeks_ago(weeks: int) -> date:
    return week_of(timezone.now()) - WEEK * weeks


def _summed(tallies: QuerySet[Tally], *by: str) -> QuerySet[Tally, tuple]:
    return tallies.values_list(*by).annotate(
        yes=Sum("accepted"),
        answered=Sum(ANSWERED),
        flags=Sum("flagged"),
        read=Sum("sentences"),
        lacked=Sum("missed"),
    )


def by_week(tallies: QuerySet[Tally], weeks: list[date]) -> tuple[Weeks, Weeks]:
    """For acceptance and for prevalence, each week's hits and trials by company."""
    acceptance: dict[date, dict[str, tuple[int, int]]] = defaultdict(dict)
    prevalence: dict[date, dict[str, tuple[int, int]]] = defaultdict(dict)
    for week, company, *counts in _summed(tallies.filter(week__gte=weeks[0]), "week", "company"):
        acceptance[week][company], prevalence[week][company] = (counts[0], counts[1]), (counts[2], counts[3])
    return [acceptance[week] for week in weeks], [prevalence[week] for week in weeks]


def histograms(scores: QuerySet[Scores], weeks: list[date]) -> list[list[int]]:
    found = {week: [0] * BINS for week in weeks}
    for week, number, count in scores.filter(week__range=(weeks[0], weeks[-1])).values_list(
        "week", "bin", "sentences"
    ):
        found[week][number] += count
    return list(found.values())


@dataclass(frozen=True)
class Rate:
    """`limits` is where an ordinary company's rate would lie."""

    value: float
    trials: int
    interval: tuple[float, float]
    limits: tuple[float, float] | None = None

    @property
    def outside(self) -> bool:
        return self.limits is not None and not self.limits[0] <= round(self.value, 6) <= self.limits[1]


@dataclass(frozen=True)
class Line:
    """A rate that is withheld is None."""

    name: str
    acceptance: Rate | None
    prevalence: Rate | None
    missed: int

    @property
    def outside(self) -> bool:
        return any(rate and rate.outside for rate in (self.acceptance, self.prevalence))


def floors(policy: Policy) -> tuple[int, int]:
    """The fewest answers for which acceptance is shown, and the fewest sentences for prevalence."""
    return policy.least_events, policy.least_events * SENTENCES_AN_EVENT


def lines(tallies: QuerySet[Tally], by: str, policy: Policy) -> list[Line]:
    """The recent rates of each question, model or company."""
    rows = list(_summed(tallies.filter(week__gt=weeks_ago(RECENT_WEEKS)), by).order_by(by))
    columns = []
    for first, floor in zip((1, 3), floors(policy), strict=True):
        counts = [row[first : first + 2] for row in rows]
        prior = baseline.fit(counts) if by == "company" else None
        columns.append([_rate(hits, trials, prior) if trials >= floor else None for hits, trials in counts])
    return [Line(row[0], *rates, missed=row[5]) for row, *rates in zip(rows, *columns, strict=True)]  # type: ignore[misc]


def _rate(hits: int, trials: int, prior: baseline.Prior | None) -> Rate:
    limits = None
    if prior:
        low, high = prior.limits(trials)
        # Limits on the log-odds never reach 0 or 1, where a small company may well lie.
        limits = max(0, low - 1 / trials), min(1, high + 1 / trials)
    return Rate(hits / trials, trials, wilson(hits, trials), limits)


def monthly_feedback(question_id: int) -> int:
    recent = Tally.objects.filter(question=question_id, week__gte=weeks_ago(4))
    return recent.aggregate(total=Sum(ANSWERED))["total"] or 0


def watched(project_id: int) -> int:
    """How many of a project's questions have traffic."""
    recent = Tally.objects.filter(question__project=project_id, week__gte=weeks_ago(4))
    return recent.values("question").distinct().count()
