import io

import pytest
import xlsxwriter

from engine.outside.resuming import text_id
from engine.outside.score_files import read_scores

TEXTS = ["-She is shy", "Total nonsense"]
ONE, OTHER = map(text_id, TEXTS)


def workbook(rows):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        tab = book.add_worksheet()
        for number, row in enumerate(rows):
            tab.write_row(number, 0, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "file",
    [
        f"id,score\n{ONE},0.125\n{OTHER},1\n".encode(),
        f"ID;Score\r\n{ONE};0,125\r\n{OTHER};1,000\r\n".encode("utf-8-sig"),
        f'id,score\n{ONE},"0,125"\n{OTHER},"1,000"\n'.encode(),
        f"id\tscore\n{ONE}\t1.25e-01\n{OTHER}\t1.0\n".encode("utf-16"),
        b"text,score\n'-She is shy,0.125\nTotal nonsense,1\n",
        workbook([["text", "score"], ["'-She is shy", 0.125], ["Total nonsense", 1]]),
    ],
    ids=["plain", "semicolons", "quoted commas", "tabs", "by text", "workbook"],
)
def test_scores_are_read_however_the_file_was_saved(file):
    assert read_scores(file, TEXTS, ["No", "Yes"]) == {ONE: [0.875, 0.125], OTHER: [0, 1]}
