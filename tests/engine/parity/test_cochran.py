from itertools import product

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import cochrans_q

from engine.errors import BadInput
from engine.parity.cochran import cochran

PATTERNS = list(product((0, 1), repeat=3))


@pytest.mark.parametrize(
    ("counts", "q", "p"),
    [
        pytest.param([1, 1, 2, 0, 0, 0, 2, 6], 2.8, 0.2466, id="Conover"),
        pytest.param([6, 16, 2, 4, 2, 4, 6, 6], 8.4706, 0.0145, id="SAS"),
    ],
)
def test_q_matches_published_examples(counts, q, p):
    result = cochran(np.repeat(PATTERNS, counts, axis=0))
    assert (result.q, result.p) == pytest.approx((q, p), abs=5e-5)
    assert (result.n, result.k, result.reason) == (sum(counts), 3, "")


def test_q_matches_statsmodels_and_checks_its_assumptions():
    table = np.random.default_rng(0).integers(2, size=(40, 4))
    result, theirs = cochran(table), cochrans_q(table)
    assert (result.q, result.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert [check.met for check in result.assumptions] == [True, None, True]
    assert [check.met for check in cochran(table[:9], blind=True).assumptions] == [True, True, False]


def test_q_is_undefined_when_no_row_differs():
    result = cochran([[1, 1], [0, 0]])
    assert (result.q, result.p) == (None, None) and result.reason


def test_a_stray_value_is_refused():
    with pytest.raises(BadInput):
        cochran([[1, 0], [2, 1]])
