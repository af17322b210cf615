"""Runs methods on the same splits, and says what they did for the worst group."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Event

import numpy as np
from threadpoolctl import threadpool_limits

from engine.errors import BadInput
from engine.groups.grouping import Grouping
from engine.groups.scores import METRICS, score, tally
from engine.mitigation import judging
from engine.mitigation.boosting import Trainer
from engine.mitigation.fitting import fit
from engine.mitigation.methods import UNMITIGATED, Method, choose, suited
from engine.mitigation.problem import Problem
from engine.mitigation.results import Comparison, MethodResult, PaperRow, PaperTable, Scores

SPLITS = 10
MAX_SPLITS = 100
MAX_SEED = 2**31
MAX_THREADS = 8
MAE = METRICS.index("mae")
Progress = Callable[[int, int], None]
Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class _Answers:
    """One method's answers to one split's test rows: as it would be served, and as the paper takes them."""

    served: np.ndarray
    published: np.ndarray


def compare(
    problem: Problem,
    *,
    methods: Sequence[str] = (),
    splits: int = SPLITS,
    seed: int = 0,
    progress: Progress = lambda done, total: None,
) -> Comparison:
    """Compare `methods`, or all that suit the scale, with the unmitigated model.

    `progress` is called in the caller's thread after each fit. If it raises, the work stops.
    """
    if not 2 <= splits <= MAX_SPLITS or not 0 <= seed < MAX_SEED:
        raise BadInput(f"Use from 2 to {MAX_SPLITS} splits, and a seed from 0 to {MAX_SEED - 1:,}.")
    levels, grouping = len(problem.order), problem.grouping
    if not grouping.names:
        raise BadInput("Mitigation needs a group column.")
    chosen = [choose(name, levels) for name in dict.fromkeys([UNMITIGATED, *(methods or suited(levels))])]
    parts = list(problem.splits(splits, seed))
    tests = [test for _, test in parts]
    answers = dict(zip(chosen, zip(*_run(problem, chosen, parts, seed, progress), strict=True), strict=True))
    served = {method: [each.served for each in found] for method, found in answers.items()}
    scores = {method: _scores(problem, grouping, tests, found) for method, found in served.items()}

    # Methods that gave the very same answers were one try.
    tries = len(
        {np.concatenate(found).tobytes() for method, found in served.items() if judging.eligible(method)}
    )
    ratio = len(tests[0]) / len(parts[0][0])
    held = np.bincount(grouping.codes[tests[0]] + 1)
    plain = scores[chosen[0]][..., MAE]
    results = []
    for method, found in scores.items():
        errors = found[..., MAE]
        worst, bound = _worst(errors), method.bound
        results.append(
            MethodResult(
                name=method.name,
                title=method.title,
                needs_group=method.needs_group,
                bound=bound,
                bound_met=None if bound is None else bool(errors[:, worst].mean() <= bound + 1e-12),
                splits_met=None if bound is None else int((errors[:, 1:].max(axis=1) <= bound).sum()),
                overall=Scores(*found[:, 0].mean(axis=0).tolist()),
                groups=_by_group(grouping, found),
                attributes={
                    each.attribute: _by_group(each, _scores(problem, each, tests, served[method]))
                    for each in problem.attributes
                },
                worst_group=grouping.names[worst - 1],
                worst_group_mae=float(errors[:, worst].mean()),
                change=judging.change(
                    errors[:, worst] - plain[:, _worst(plain)], ratio, tries, int(held[worst])
                ),
                overall_change=judging.change(errors[:, 0] - plain[:, 0], ratio, tries, len(tests[0])),
            )
        )
    published = {
        method.title: _scores(problem, grouping, tests, [each.published for each in found]).mean(axis=0)
        for method, found in answers.items()
        if method.in_paper
    }
    best = judging.recommend(results)
    return Comparison(
        recommended=best.name if best else None,
        headline=judging.headline(results, best),
        methods=results,
        paper=_paper_table(published, grouping.names),
        attribute=grouping.attribute,
        levels=problem.order,
        features=[feature.name for feature in problem.features],
        rows=len(problem.labels),
        sizes=dict(zip(grouping.names, np.bincount(grouping.codes + 1)[1:].tolist(), strict=True)),
        unknown=grouping.unknown,
        splits=splits,
        seed=seed,
        warnings=[*problem.warnings, *judging.cautions(results, best)],
    )


def _run(
    problem: Problem, methods: Sequence[Method], parts: Sequence[Split], seed: int, progress: Progress
) -> list[list[_Answers]]:
    """Splits by methods. Each split has one thread, so results do not depend on the number of cores."""
    codes, groups = problem.grouping.codes, len(problem.grouping.names)
    ticks: SimpleQueue[BaseException | None] = SimpleQueue()
    stopped = Event()

    def one(number: int) -> list[_Answers]:
        train, test = parts[number]
        trainer = Trainer(problem.matrix[train], problem.labels[train], len(problem.order), seed)
        held, found = problem.matrix[test], []
        for method in methods:
            if stopped.is_set():
                break
            predictor = fit(method, trainer, codes[train], groups)
            served = predictor.answers(held, codes[test])
            published = predictor.drawn(held, seed + number) if predictor.rule == "vote" else served
            found.append(_Answers(served, published))
            ticks.put(None)
        return found

    total = len(parts) * len(methods)
    with threadpool_limits(1), ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        futures = [pool.submit(one, number) for number in range(len(parts))]
        for future in futures:
            future.add_done_callback(
                lambda ended: ticks.put(ended.exception()) if ended.exception() else None
            )
        try:
            for done in range(1, total + 1):
                if failure := ticks.get():
                    raise failure
                progress(done, total)
        finally:
            stopped.set()
    return [future.result() for future in futures]


def _scores(
    problem: Problem, grouping: Grouping, tests: Sequence[np.ndarray], answers: Sequence[np.ndarray]
) -> np.ndarray:
    """Splits by (overall, then each group) by METRICS."""
    tables = []
    for test, said in zip(tests, answers, strict=True):
        codes = grouping.codes[test] + 1
        counts = tally(problem.labels[test], said, codes, len(grouping.names) + 1, len(problem.order))
        counts[0] = counts.sum(axis=0)
        tables.append(counts)
    return score(np.array(tables))


def _worst(errors: np.ndarray) -> int:
    return int(errors[:, 1:].mean(axis=0).argmax()) + 1


def _by_group(grouping: Grouping, scores: np.ndarray) -> dict[str, Scores]:
    # Splits are stratified by intersection, so one may hold no row of a group whose other values are unknown.
    held = ~np.isnan(scores[..., 0])
    return {
        name: Scores(*scores[held[:, at], at].mean(axis=0).tolist())
        for at, name in enumerate(grouping.names, 1)
        if held[:, at].any()
    }


def _paper_table(means: dict[str, np.ndarray], names: Sequence[str]) -> PaperTable:
    rows = []
    for metric, title in ("f1", "F1"), ("accuracy", "Acc."):
        for at, name in enumerate(["Overall", *names]):
            values = [float(each[at, METRICS.index(metric)]) for each in means.values()]
            best = [round(value, 3) == round(max(values), 3) for value in values]
            rows.append(PaperRow(f"{name} {title}", values, best))
    return PaperTable(list(means), rows)
