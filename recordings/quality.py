"""How well extraction went for each group. Where recognition errs more, the features carry its errors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from accounts.models import Project
from annotation.queries.groups import groupings, groups_of
from recordings.queries import Line

UNKNOWN = "unknown"
# Fewer recordings than this say little about a group.
FEW = 10


@dataclass(frozen=True)
class Mean:
    """Over the recordings that have the figure, with a 95% t interval if there are enough for one."""

    value: float | None
    interval: tuple[float, float] | None
    recordings: int


@dataclass(frozen=True)
class GroupQuality:
    group: str
    recordings: int
    recognition_confidence: Mean
    corrected_words: Mean
    not_measurable: Mean
    face_found: Mean

    @property
    def few(self) -> bool:
        return self.recordings < FEW


@dataclass(frozen=True)
class Quality:
    grouping: str
    source: str
    summary: str
    groups: list[GroupQuality]


def by_group(project: Project, lines: Sequence[Line]) -> list[Quality]:
    tried = [line for line in lines if line.features or line.problem]
    groups, tables = groups_of(project, [line.id for line in tried]), []
    for grouping in groupings(project):
        members = defaultdict(list)
        for line in tried:
            members[groups[line.id].get(grouping.name, UNKNOWN)].append(line)
        if members.keys() - {UNKNOWN}:
            rows = [_group(name, members[name]) for name in sorted(members, key=lambda n: (n == UNKNOWN, n))]
            tables.append(Quality(grouping.name, grouping.get_source_display(), _summary(rows), rows))
    return tables


def _group(name: str, lines: Sequence[Line]) -> GroupQuality:
    def mean(figure: str) -> Mean:
        return _mean([line.quality[figure] for line in lines if line.quality and figure in line.quality])

    return GroupQuality(
        name,
        len(lines),
        mean("recognition_confidence"),
        mean("corrected_words"),
        _mean([1 - line.found / line.expected for line in lines]),
        mean("face_found"),
    )


def _mean(values: Sequence[float]) -> Mean:
    from scipy.special import stdtrit

    if not values:
        return Mean(None, None, 0)
    mean, count = fmean(values), len(values)
    # Equal values would claim certainty.
    if len(set(values)) < 2:
        return Mean(mean, None, count)
    margin = float(stdtrit(count - 1, 0.975)) * stdev(values) / count**0.5
    return Mean(mean, (max(0.0, mean - margin), min(mean + margin, max(1.0, *values))), count)


def _summary(groups: Sequence[GroupQuality]) -> str:
    compared = sorted(
        (heard.value, heard.interval, each.group)
        for each in groups
        if (heard := each.recognition_confidence).interval
        and heard.recordings >= FEW
        and each.group != UNKNOWN
    )
    if len(compared) < 2:
        return (
            f"Comparing recognition takes two groups with {FEW} or more transcribed recordings each. "
            "Small ones, such as single ages, can be merged or binned under Groups."
        )
    low, (high, (above, _), best) = compared[0][0], compared[-1]
    if worse := [f"“{name}” ({value:.0%})" for value, (_, below), name in compared if below < above]:
        return (
            f"Recognition is less sure of {' and '.join(worse)} than of “{best}” ({high:.0%}). "
            "Check their transcripts before training."
        )
    return f"Recognition confidence runs from {low:.0%} to {high:.0%}, with no group clearly below the best."
