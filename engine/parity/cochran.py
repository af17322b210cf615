"""Cochran's Q on accuracy. It is shown beside the verdict and never decides it."""

import numpy as np
from numpy.typing import ArrayLike
from statsmodels.stats.contingency_tables import cochrans_q

from engine.errors import BadInput
from engine.parity.report import Cochran


def cochran(correct: ArrayLike) -> Cochran:
    """Test that groups are equally accurate, from a row a sentence and a column a group, 1 where right."""
    table = np.asarray(correct)
    if table.ndim != 2 or not np.isin(table, (0, 1)).all():
        # statsmodels would count the largest value as the only success, in silence.
        raise BadInput("Cochran's Q needs a table of 0 and 1, with a row a sentence and a column a group.")
    n, k = table.shape
    if not n:
        return Cochran(None, None, n, k, "No sentence was tested.")
    if (table == table[:, :1]).all():
        return Cochran(None, None, n, k, "No sentence was right for one group and wrong for another.")
    result = cochrans_q(table.astype(int))
    return Cochran(float(result.statistic), float(result.pvalue), n, k, "")
