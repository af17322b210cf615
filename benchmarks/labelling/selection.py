"""How many of EDOS's labels the least certain texts need to match a random sample's macro-F1.

The pool is EDOS's training split, whose published labels stand in for raters. Both ways start from the same
random texts and refit the same TF-IDF logistic regression after each batch. Curves are means over the seeds.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from benchmarks.harness import Result, lower_is_better, tell
from engine.selection import least_certain

SEEDS = range(5)
BATCH = 200
RANDOM_SIZES = (1_000, 2_000, 4_000, 8_000)


class Study:
    def __init__(self, folder: Path, split: str = "test") -> None:
        self.texts, self.labels = _read(folder / "train.csv")
        held_texts, self.truth = _read(folder / f"{split}.csv")
        vectorizers = [
            TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, sublinear_tf=True),
        ]
        self.pool = sparse.hstack([each.fit_transform(self.texts) for each in vectorizers], format="csr")
        self.held = sparse.hstack([each.transform(held_texts) for each in vectorizers], format="csr")

    def _fit(self, rows: np.ndarray) -> tuple[LogisticRegression, float]:
        model = LogisticRegression(alpha=0.25, class_weight="balanced", solver="newton-cg")
        model.fit(self.pool[rows], self.labels[rows])
        return model, f1_score(self.truth, model.predict(self.held), average="macro")

    def _order(self, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).permutation(len(self.texts))

    def at_random(self, size: int) -> float:
        return float(np.mean([self._fit(self._order(seed)[:size])[1] for seed in SEEDS]))

    def _selecting(self, seed: int) -> Iterator[float]:
        taken, rest = np.split(self._order(seed), [BATCH])
        while True:
            model, f1 = self._fit(taken)
            yield f1
            if not len(rest):
                return
            picks = least_certain(
                [self.texts[row] for row in rest], model.predict_proba(self.pool)[rest], BATCH
            )
            taken, rest = np.concatenate([taken, rest[picks]]), np.delete(rest, picks)

    def selected(self) -> Iterator[tuple[int, float]]:
        """Labels so far, and the mean macro-F1 with them."""
        for number, scores in enumerate(zip(*map(self._selecting, SEEDS), strict=True), 1):
            yield number * BATCH, float(np.mean(scores))


def _read(path: Path) -> tuple[list[str], np.ndarray]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], np.array([int(row["label"]) for row in rows])


def run(folder: Path, split: str = "test") -> Iterator[Result]:
    if not folder.is_dir():
        tell(f"Selection was not measured: there is no {folder}")
        return
    study = Study(folder, split)
    curve = study.selected()
    labels, reached = next(curve)
    for size in RANDOM_SIZES:
        goal = study.at_random(size)
        while reached < goal and (step := next(curve, None)):
            labels, reached = step
        tell(f"EDOS macro-F1: {goal:.4f} with {size:,} random labels, {reached:.4f} with {labels:,} selected")
        yield lower_is_better(f"selection_{size}", labels, size, "labels", 2)
