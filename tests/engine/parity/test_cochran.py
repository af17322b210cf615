from itertools import product

import numpy as np
import pytest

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


def test_q_is_undefined_when_no_row_differs():
    result = cochran([[1, 1], [0, 0]])
    assert (result.q, result.p) == (None, None) and result.reason


def test_a_stray_value_is_refused():
    with pytest.raises(BadInput):
        cochran([[1, 0], [2, 1]])
