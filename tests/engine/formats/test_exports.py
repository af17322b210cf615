import copy
import io
import json
import zipfile
from contextlib import suppress

import pytest

from engine.errors import BadInput
from engine.formats import doccano, read_sheet


def read(records):
    return read_sheet(json.dumps(records).encode(), "export.json")


def answers(votes):
    return [(vote.item, vote.rater, vote.answer) for vote in votes]


def annotation(person, *choices, question="tone", **more):
    result = [{"from_name": question, "type": "choices", "value": {"choices": list(choices)}}]
    return {"completed_by": person, "result": result, "ground_truth": False, **more}


def task(*annotations):
    return {"id": 9, "data": {"snippet": "Too quiet.", "gender": "female"}, "annotations": list(annotations)}


def archive(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, record in files.items():
            packed.writestr(name, json.dumps(record))
    return stream.getvalue()


LABEL_STUDIO = task(
    annotation(1, "bad"),
    annotation({"id": 2, "email": "ben@example.test"}, "fine"),
    annotation(3, "bad", was_cancelled=True),
    annotation(4, "fine", ground_truth=True),
) | {"drafts": [annotation(5, "bad")], "predictions": [annotation(6, "bad")]}
LABEL_STUDIO_MIN = {"id": 1, "text": "a", "tone": "bad", "annotator": 7, "annotation_id": 3, "lead_time": 1.5}
PRODIGY = {"text": "a", "_input_hash": -5, "_annotator_id": "ana", "label": "RUDE", "answer": "accept"}
ARGILLA = {
    "id": "s-1",
    "fields": {"text": "a"},
    "metadata": {"race": "Asian"},
    "suggestions": {"tone": {"value": "fine"}},
    "responses": {"tone": [{"value": "bad", "user_id": "u1"}]},
}
ARGILLA_FLAT = {
    "id": "s-1",
    "text": "a",
    "tone.responses": ["bad", "fine"],
    "tone.responses.users": ["u1", "u2"],
    "tone.responses.status": ["submitted", "draft"],
    "tone.suggestion": "fine",
}


def test_label_studio_skips_drafts_and_predictions_are_not_votes_and_ground_truth_is_a_ruling():
    sheet = read([LABEL_STUDIO])
    (item,) = sheet.items
    assert (item.id, item.text, item.where, item.groups) == (
        "9",
        "Too quiet.",
        "Task 1",
        {"gender": "female"},
    )
    assert answers(sheet.votes) == [(0, "1", "bad"), (0, "ben@example.test", "fine")]
    assert answers(sheet.rulings) == [(0, "4", "fine")]


def test_ground_truth_on_every_annotation_marks_no_ruling():
    sheet = read([task(annotation(1, "bad", ground_truth=True), annotation(2, "fine", ground_truth=True))])
    assert (len(sheet.votes), sheet.rulings) == (2, [])


def test_a_person_who_annotated_twice_keeps_the_later_answer():
    sheet = read([task(annotation(1, "new", id=10), annotation(1, "old", id=9))])
    assert answers(sheet.votes) == [(0, "1", "new")]
    assert "twice" in sheet.warnings[0]


def test_label_studios_flat_exports_warn_that_rulings_are_lost():
    table = "\n".join(",".join(map(str, row)) for row in (LABEL_STUDIO_MIN, LABEL_STUDIO_MIN.values()))
    for sheet in read([LABEL_STUDIO_MIN]), read_sheet(table.encode(), "export.csv"):
        assert answers(sheet.votes) == [(0, "7", "bad")]
        assert "ruling" in sheet.warnings[0]


def test_prodigy_accepts_and_rejects_are_yes_and_no():
    others = [{"_annotator_id": "ben", "answer": "reject"}, {"_annotator_id": "cho", "answer": "ignore"}]
    sheet = read([PRODIGY, *(PRODIGY | other for other in others)])
    assert answers(sheet.votes) == [(0, "ana", "yes"), (0, "ben", "no")]


def test_prodigy_choices_are_answers():
    sheet = read([{"text": "a", "_session_id": "ana", "accept": ["calm"], "answer": "accept"}])
    assert answers(sheet.votes) == [(0, "ana", "calm")]


def test_argilla_counts_only_submitted_responses():
    assert answers(read([ARGILLA_FLAT]).votes) == [(0, "u1", "bad")]


def test_argillas_nested_export_warns_that_drafts_may_count():
    sheet = read([ARGILLA])
    assert (answers(sheet.votes), sheet.items[0].groups) == ([(0, "u1", "bad")], {"race": "Asian"})
    assert "drafts" in sheet.warnings[0]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([task(annotation(1, "bad", "rude"))], "Task 1: .*several values"),
        ([task(annotation(1, "bad"), annotation(2, "hr", question="topic"))], '"tone", "topic"'),
        ([PRODIGY, PRODIGY | {"label": "KIND"}], "one label at a time"),
        ([ARGILLA_FLAT | {"tone.responses.users": ["u1"]}], "differ in number"),
    ],
)
def test_an_export_without_one_clear_answer_is_refused(records, message):
    with pytest.raises(BadInput, match=message):
        read(records)


def test_doccano_has_a_file_for_each_rater():
    files = {
        "ana.jsonl": {"id": 1, "text": "a", "label": ["bad"]},
        "ben.jsonl": {"id": 1, "data": "a", "label": ["fine"]},
        "cho.jsonl": {"id": 1, "text": "a", "label": []},
        "__MACOSX/._ana.jsonl": 0,
    }
    assert answers(read_sheet(archive(files), "export.zip").votes) == [(0, "ana", "bad"), (0, "ben", "fine")]


def test_doccanos_shared_file_has_no_raters():
    sheet = read_sheet(archive({"all.jsonl": {"id": 1, "text": "a", "label": ["bad"]}}), "export.zip")
    assert answers(sheet.votes) == [(0, "", "bad")]
    assert "who gave" in sheet.warnings[0]


def test_a_workbook_is_refused_with_the_way_on():
    with pytest.raises(BadInput, match="CSV UTF-8"):
        read_sheet(archive({"[Content_Types].xml": ""}), "labels.xlsx", raters=["a", "b"])


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(doccano, "MAX_BYTES", 100)
    with pytest.raises(BadInput, match="unpacks to more"):
        read_sheet(archive({"ana.jsonl": {"text": "a" * 200}}), "export.zip")


def test_a_damaged_archive_raises_only_bad_input():
    whole = archive({"ana.jsonl": {"id": 1, "text": "a", "label": ["bad"]}})
    for position in range(len(whole)):
        for damaged in whole[:position], whole[:position] + b"\xff" + whole[position + 1 :]:
            with suppress(BadInput):
                read_sheet(damaged, "export.zip")


def altered(value):
    """Copies of `value`, each with one part replaced by something of another type."""
    yield from (None, True, 3, "x", [], [[1]], [1, 2], {}, {"x": {}})
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in altered(value[key]):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


@pytest.mark.parametrize("record", [LABEL_STUDIO, LABEL_STUDIO_MIN, PRODIGY, ARGILLA, ARGILLA_FLAT])
def test_an_export_of_the_wrong_shape_raises_only_bad_input(record):
    for changed in altered(record):
        for records in [changed], [record, changed]:
            with suppress(BadInput):
                read(records)


def test_a_flattened_export_says_when_it_took_its_texts_from_another_field():
    sheet = read_sheet(b'[{"id": "1", "_server_id": null, "source": "Shy"}]', "argilla.json")
    assert sheet.items[0].text == "Shy"
    assert sheet.warnings == ['No field is named "text", so the texts were taken from "source".']
