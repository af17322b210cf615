"""The paper's protocol beside a plain Fairlearn loop, and group intervals beside MetricFrame's bootstrap.

To keep the run short, larger tables get fewer splits and resamples: the same on both sides, and named in each
result's unit. The tables are simulated.
"""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from fairlearn.metrics import MetricFrame
from fairlearn.reductions import AbsoluteLoss, BoundedGroupLoss, ExponentiatedGradient, GridSearch
from sklearn.metrics import accuracy_score, f1_score, mean_absolute_error
from xgboost import XGBClassifier

from benchmarks.harness import Result, lower_is_better, seconds, tell
from engine.groups import audit_groups, group, levels
from engine.groups.grouping import Grouping
from engine.groups.scores import METRICS, intervals, tally
from engine.mitigation.methods import BOUNDS, PAPER
from engine.mitigation.problem import Problem, from_table
from engine.mitigation.protocol import compare
from engine.mitigation.simulation import ORDER, planted

# Rows, splits, resamples.
SIZES = (233, 10, 2_000), (5_000, 2, 400), (50_000, 2, 40)
AUDITS = 1_000
PEER_METRICS = {
    "accuracy": accuracy_score,
    "f1": partial(f1_score, average="weighted"),
    "mae": mean_absolute_error,
}


def run(data: Path) -> Iterator[Result]:
    yield lower_is_better("group_false_alarms", false_alarms(AUDITS), 0.05, "share of audits")
    for rows, splits, resamples in SIZES:
        yield from protocol(rows, splits)
        yield from bootstrap(rows, resamples)


def simulated(rows: int) -> Problem:
    columns, labels, groups = planted(rows, seed=0)
    return from_table(columns, levels(labels, ORDER, "label"), ORDER, [group("group", groups)])


def plain_loop(problem: Problem, splits: int) -> np.ndarray:
    """The paper's table as Fairlearn's documentation would have it made: rows by methods."""
    matrix, labels, codes, tables = problem.matrix, problem.labels, problem.grouping.codes, []
    base = partial(XGBClassifier, max_depth=2, reg_alpha=5, subsample=0.9, random_state=0)
    for number, (train, test) in enumerate(problem.splits(splits, seed=0)):
        answers = [base().fit(matrix[train], labels[train]).predict(matrix[test])]
        for reduction, options in (ExponentiatedGradient, {"random_state": number}), (GridSearch, {}):
            for bound in BOUNDS:
                model = reduction(base(), BoundedGroupLoss(AbsoluteLoss(0, 2), upper_bound=bound))
                model.fit(matrix[train], labels[train], sensitive_features=codes[train])
                answers.append(model.predict(matrix[test], **options))
        parts = [np.ones(len(test), dtype=bool), *(codes[test] == code for code in np.unique(codes))]
        tables.append(
            [
                [PEER_METRICS[metric](labels[test][part], said[part]) for said in answers]
                for metric in ("f1", "accuracy")
                for part in parts
            ]
        )
    return np.mean(tables, axis=0)


def protocol(rows: int, splits: int) -> Iterator[Result]:
    tell(f"The paper's protocol on {rows:,} rows")
    problem, start = simulated(rows), time.perf_counter()
    ours = [row.values for row in compare(problem, methods=PAPER, splits=splits).paper.rows]
    middle = time.perf_counter()
    theirs = plain_loop(problem, splits)
    yield lower_is_better(
        f"protocol_{rows}", middle - start, time.perf_counter() - middle, f"s, {splits} splits", 2
    )
    difference = float(np.abs(ours - theirs).max())
    yield lower_is_better(f"protocol_difference_{rows}", max(difference, 1e-12), 1e-9, "F1 or accuracy")


def bootstrap(rows: int, resamples: int) -> Iterator[Result]:
    tell(f"Group intervals on {rows:,} rows")
    random = np.random.default_rng(0)
    truth, codes = random.integers(0, 3, rows), random.integers(0, 2, rows)
    said = _noisy(truth, 0.3, random)

    def ours(**options: int) -> np.ndarray:
        # MetricFrame also resamples the table as a whole.
        counts = tally(truth, said, codes, 2, 3)
        return intervals(np.concatenate([counts, counts.sum(axis=0, keepdims=True)]), **options)

    start = time.perf_counter()
    frame = MetricFrame(
        metrics=PEER_METRICS,
        y_true=truth,
        y_pred=said,
        sensitive_features=codes,
        n_boot=resamples,
        ci_quantiles=[0.05, 0.95],
        random_state=0,
    )
    peer = time.perf_counter() - start
    taken = seconds(partial(ours, resamples=resamples), runs=9)
    yield lower_is_better(f"intervals_{rows}", taken, peer, f"s, {resamples} resamples", 1000)
    theirs = np.stack([end[list(PEER_METRICS)].to_numpy(dtype=float) for end in frame.by_group_ci], axis=-1)
    difference = float(np.abs(ours()[:2, [METRICS.index(name) for name in PEER_METRICS]] - theirs).max())
    yield lower_is_better(f"intervals_difference_{rows}", difference, 0.01, "at an interval's end")


def false_alarms(audits: int, rows: int = 600, wrong: float = 0.3) -> float:
    """How often a model that errs alike for all is said to show a disparity, on groups of unequal size."""
    random, alarms = np.random.default_rng(0), 0
    for _ in range(audits):
        truth = random.integers(0, 3, rows)
        groupings = [
            Grouping("sex", ["f", "m"], random.integers(0, 2, rows)),
            Grouping("accent", ["a", "b", "c"], random.choice(3, rows, p=[0.75, 0.2, 0.05])),
        ]
        report = audit_groups(truth, _noisy(truth, wrong, random), ORDER, groupings, resamples=2)
        alarms += report.verdict == "disparity"
    return alarms / audits


def _noisy(truth: np.ndarray, wrong: float, random: np.random.Generator) -> np.ndarray:
    return np.where(random.random(len(truth)) < wrong, (truth + random.integers(1, 3, len(truth))) % 3, truth)
