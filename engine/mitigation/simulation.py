"""Simulated ratings with a known bias, for tests, benchmarks and demonstrations."""

import numpy as np

ORDER = ("low", "medium", "high")
MINORITY = 0.15


def planted(
    rows: int, seed: int, *, biased: bool = True
) -> tuple[dict[str, list[str]], list[str], list[str]]:
    """Nine feature columns, labels from ORDER, and groups.

    With `biased`, the sharpest feature reads one standard deviation too low for the minority, as when a
    measurement fails on an accent. A model that leans on it rates the minority too low.
    """
    random = np.random.default_rng(seed)
    minority, skill = random.random(rows) < MINORITY, random.normal(size=rows)
    matrix = random.normal(size=(rows, 9))
    matrix[:, 0] = skill + 0.15 * matrix[:, 0] - (minority & biased)
    matrix[:, 1] = skill + 0.55 * matrix[:, 1]
    columns = {f"x{at + 1}": [f"{value:.3f}" for value in column] for at, column in enumerate(matrix.T)}
    labels = [ORDER[at] for at in np.digitize(skill + 0.15 * random.normal(size=rows), [-0.55, 0.55])]
    return columns, labels, ["minority" if each else "majority" for each in minority]
