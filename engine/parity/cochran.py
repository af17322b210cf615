"""The Textio report's test: Cochran's Q on accuracy. It is shown beside the verdict and never decides it."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from engine.errors import BadInput
from engine.parity.report import Assumption, Cochran

# Kanji's rule, which the report follows.
FEWEST_ROWS = 10


def cochran(correct: ArrayLike, *, blind: bool = False) -> Cochran:
    """Test that groups are equally accurate, from a row a sentence and a column a group, 1 where right.

    `blind` says that the sentences are known to be sealed, so that the model's answers did not choose them.
    """
    table = np.asarray(correct)
    if table.ndim != 2 or not np.isin(table, (0, 1)).all():
        raise BadInput("Cochran's Q needs a table of 0 and 1, with a row a sentence and a column a group.")
    n, k = table.shape
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    differing = int(((rows > 0) & (rows < k)).sum())
    checks = _assumptions(n, differing, blind=blind)
    if not n:
        return Cochran(None, None, n, k, "No sentence was tested.", checks)
    if not differing:
        return Cochran(None, None, n, k, "No sentence was right for one group and wrong for another.", checks)
    # The report's own formula. Importing statsmodels for it would take longer than the rest of an audit.
    q = float(k * (k - 1) * ((columns - columns.mean()) ** 2).sum() / (k * rows.sum() - (rows**2).sum()))
    return Cochran(q, float(scipy.special.chdtrc(k - 1, q)), n, k, "", checks)


def _assumptions(n: int, differing: int, *, blind: bool) -> list[Assumption]:
    size = f"{n:,} sentences were tested, and {FEWEST_ROWS} or more are recommended."
    if 0 < differing < FEWEST_ROWS:
        size += f" Q rests on the {differing} where groups differ, so its p is rough."
    return [
        Assumption("The response is binary", True, "A right answer is coded 1, and a wrong one 0."),
        Assumption(
            "The sentences are a random sample of those of interest",
            blind or None,
            "They were sealed from training, and no page shows a model's answer to one. "
            "Whether they resemble real use is for the reader to judge."
            if blind
            else "A file does not show this. It holds if they were not chosen by the model's answers.",
        ),
        Assumption("There are enough sentences for the chi-squared approximation", n >= FEWEST_ROWS, size),
    ]
