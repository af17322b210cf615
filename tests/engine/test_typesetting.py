import io
import json

import numpy as np
import pytest
import typst
from PIL import Image

from engine.reports.output import HERE
from engine.reports.tables import table

PLOT = {"good": True, "band": 10, "band_width": 20, "zero": 20, "ends": [10, 30], "dot": 20}
GROUP = {"measure": "Group", "between": "100 rows", "points": "80", "interval": "70 to 90", "plot": PLOT}
REASON = "The gap is small and we accept it. " * 28
WORD = "years_of_experience_at_company_" * 5
# In points, on A4.
RIGHT_MARGIN, FOOTER = 538, 785


def forest(rows):
    return {"kind": "forest", "header": ["Group", "Accuracy"], "ticks": [], "rows": rows}


def ink(*blocks):
    """Whether each square point of each page, above its footer, is printed on."""
    report = json.dumps({"title": "Report", "blocks": blocks})
    pages = typst.compile(str(HERE / "report.typ"), sys_inputs={"report": report}, format="png", ppi=72)
    pictures = map(io.BytesIO, pages if isinstance(pages, list) else [pages])
    return np.array([Image.open(each).convert("L") for each in pictures])[:, :FOOTER] < 160


@pytest.mark.parametrize(
    "block",
    [
        forest([GROUP] * 36),
        table(["Date", "Manager", "Decision", "Reason"], [["2027-01-01", "Ann", "Approved", REASON]] * 6),
        {"kind": "pairs", "rows": [["Reason", REASON]] * 9},
    ],
    ids=lambda block: block["kind"],
)
def test_what_is_taller_than_a_page_goes_on_to_the_next(block):
    assert len(ink(block)) > 1


@pytest.mark.parametrize(
    ("block", "edge"),
    [
        (table(["Column", ""], [[WORD, " " * 48]]), 300),
        (forest([GROUP | {"measure": WORD, "points": "", "interval": ""}]), RIGHT_MARGIN),
        ({"kind": "pairs", "rows": [["Model", WORD]]}, RIGHT_MARGIN),
        ({"kind": "h2", "text": WORD}, RIGHT_MARGIN),
        ({"kind": "verdict", "verdict": "parity", "text": WORD}, RIGHT_MARGIN),
    ],
)
def test_a_long_word_stays_in_its_column(block, edge):
    assert not ink(block)[..., edge:].any()
