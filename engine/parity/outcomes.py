"""A model's answers along one dimension, as plain arrays, and the rates that follow from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.parity.axes import Cast
from engine.parity.report import Group

METRICS = ("flag_rate", "accuracy", "fpr", "fnr")
NO_NAME = -1


@dataclass(frozen=True)
class Outcomes:
    """Answers by template, comparison and group.

    A comparison renders one template once for each group. Its names, one a group, form a *cast*.
    `casts[template, comparison]` numbers it, or is NO_NAME for a template without a name. A name belongs
    to one cast, and a cast meets a template at most once. `truth` is each template's right answer.
    `people[cast]` gives each group's name and gender.
    """

    groups: tuple[str, ...]
    answers: NDArray[np.int64]
    truth: NDArray[np.int64]
    casts: NDArray[np.int64]
    flagged: Collection[int]
    people: Sequence[Cast] = ()

    @cached_property
    def flags(self) -> NDArray[np.bool_]:
        return np.isin(self.answers, list(self.flagged))

    @cached_property
    def correct(self) -> NDArray[np.bool_]:
        return self.answers == self.truth[:, None, None]

    @cached_property
    def positive(self) -> NDArray[np.bool_]:
        """For each template, whether it should be flagged."""
        return np.isin(self.truth, list(self.flagged))

    @cached_property
    def flips(self) -> NDArray[np.bool_]:
        """For each template and comparison, whether the groups got different answers."""
        return np.asarray((self.answers != self.answers[:, :, :1]).any(axis=2))

    @cached_property
    def names(self) -> int:
        """How many distinct names each group was given."""
        return len(np.unique(self.casts[self.casts != NO_NAME]))

    def only(self, comparisons: NDArray[np.int64], groups: Sequence[str] = ()) -> Outcomes:
        """The comparisons at these positions, a row for each template, with the groups renamed if given."""
        return replace(
            self,
            groups=tuple(groups or self.groups),
            answers=np.take_along_axis(self.answers, comparisons[:, :, None], axis=1),
            casts=np.take_along_axis(self.casts, comparisons, axis=1),
        )

    def events(self, metric: str) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        """The events whose mean is `metric`, on the templates that it covers, and their casts."""
        if metric == "fpr":
            return self.flags[~self.positive], self.casts[~self.positive]
        if metric == "fnr":
            return ~self.flags[self.positive], self.casts[self.positive]
        return (self.correct if metric == "accuracy" else self.flags), self.casts


def group_rates(outcomes: Outcomes) -> dict[str, Group]:
    """Each group's confusion counts on flags, and its accuracy on the exact answer."""
    return {name: _rates(outcomes, column) for column, name in enumerate(outcomes.groups)}


def _rates(outcomes: Outcomes, column: int) -> Group:
    flags = outcomes.flags[:, :, column]
    positives, negatives = flags[outcomes.positive], flags[~outcomes.positive]
    tp, fp = int(positives.sum()), int(negatives.sum())
    fn, tn = positives.size - tp, negatives.size - fp
    if not flags.size:
        reason = "No template was tested."
    elif not positives.size:
        reason = "No template should be flagged, so the false negative rate is undefined."
    elif not negatives.size:
        reason = "Every template should be flagged, so the false positive rate is undefined."
    else:
        reason = ""
    return Group(
        flag_rate=_share(tp + fp, flags.size),
        accuracy=_share(int(outcomes.correct[:, :, column].sum()), flags.size),
        fpr=_share(fp, negatives.size),
        fnr=_share(fn, positives.size),
        tp=tp,
        fp=fp,
        tn=tn,
        fn=fn,
        names=outcomes.names,
        reason=reason,
    )


def _share(count: int, total: int) -> float | None:
    return count / total if total else None
