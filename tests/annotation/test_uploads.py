import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.actions.projects import create_project
from accounts.errors import Refused
from annotation.models import Batch, Label, Rater
from annotation.queries.answers import settled
from catalog.models import Item
from tests.cast import csv_file, signed_in, two_raters, with_a_careless_rater

HEADER = b"item,text,rater,label\n"


def post(cast, content, name="labels.csv", **options):
    form = {"file": SimpleUploadedFile(name, content), "purpose": "training", "raters": 2, "origin": "import"}
    return (
        signed_in(cast.admin).post(f"/questions/{cast.question.pk}/upload/", form | options, follow=True).text
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + b"1,Fine,a,Yes\n2,Also fine,a,Maybe\n", "Row 3: “Maybe” is not an answer"),
        (HEADER + b"1,Fine,a,Yes\n1,Changed,b,Yes\n", "Row 3"),
        (HEADER + b"1,Fine,a,Yes\n2,Caf\xe9,a,No\n", "UTF-8"),
        (HEADER + b"1,Fine,a,Yes\n2,Nul \x00,a,No\n", "Row 3"),
        (HEADER + b"1,Fine,a,Yes\n2,<PRON_SUBJECT> is shy,a,No\n", "Row 3: &lt;PRON_SUBJECT&gt; is not"),
        (b"item,rater,label\n1,a,Yes\n", "no column of texts"),
    ],
)
def test_a_bad_upload_names_the_row_and_the_cause_and_stores_nothing(cast, content, message):
    assert message in post(cast, content)
    assert not any(model.objects.exists() for model in (Item, Batch, Label, Rater))


def test_values_are_kept_as_typed_and_answers_match_in_any_case(cast):
    post(cast, HEADER + b"007,None,a,YES\n8,N/A,a, no \n9,=1+1,a,yes\n")
    stored = Label.objects.order_by("pk").values_list("item__source_id", "item__text", "answer")
    assert list(stored) == [("007", "None", 1), ("8", "N/A", 0), ("9", "=1+1", 1)]


@pytest.mark.parametrize("table", [[[30, 0], [0, 30]], [[15, 15], [15, 15]]])
def test_the_same_file_twice_adds_nothing(cast, table):
    post(cast, csv_file(two_raters(table)))
    assert "already here" in post(cast, csv_file(two_raters(table)))
    assert (Item.objects.count(), Label.objects.count(), Batch.objects.count()) == (60, 120, 1)


def test_another_project_holds_the_same_ids(cast):
    rows = two_raters([[1, 0], [0, 1]])
    cast.upload(rows)
    cast.project = create_project("Another", actor=cast.admin)
    cast.upload(rows, question=cast.ask("Personality"))
    assert Item.objects.count() == 4


@pytest.mark.parametrize(
    "edit",
    [
        lambda rows: [row for row in rows if row[2] != "c"],
        lambda rows: [(f"new {item}", text.upper(), *rest) for item, text, *rest in rows if rest[0] != "c"],
        lambda rows: [(item, text, rater, "Yes") for item, text, rater, _ in rows],
        lambda rows: [(item, text, f"Mx {rater}", label) for item, text, rater, label in rows],
        lambda rows: [(i, text, f"Mx {r}", "Yes" if i == "t0" else label) for i, text, r, label in rows],
        lambda rows: [(i, text, f"Mx {r}", a) for i, text, r, a in rows + two_raters([[9, 0], [0, 0]], "n")],
    ],
    ids=[
        "without a rater",
        "under new ids",
        "with changed answers",
        "with its raters renamed",
        "renamed, with one answer changed",
        "renamed, with new rows",
    ],
)
def test_editing_a_shut_file_and_uploading_it_again_opens_nothing(cast, edit):
    rows = with_a_careless_rater(two_raters([[30, 0], [0, 30]]))
    cast.upload(rows)
    with pytest.raises(Refused, match="Nothing was added"):
        cast.upload(edit(rows))
    assert settled(cast.question).answers == {}


def test_a_second_raters_file_joins_the_firsts_batch(cast):
    rows = two_raters([[29, 1], [0, 30]])
    first = cast.upload([row for row in rows if row[2] == "a"])
    assert first.latest.agreement["cause"] == "no_shared_items"
    second = cast.upload([row for row in rows if row[2] == "b"])
    assert (second, second.state) == (first, "open")


def test_a_model_is_not_a_rater(cast):
    rows = [row for row in two_raters([[30, 0], [0, 30]]) if row[2] == "a"]
    cast.upload(rows, origin="model")
    gate = cast.upload(rows)
    assert set(gate.labels.values_list("origin", flat=True)) == {"model", "import"}
    assert (gate.state, gate.latest.agreement["kappa"]) == ("shut", None)


def test_rows_without_labels_go_to_the_linguists(cast):
    cast.upload([*two_raters([[30, 0], [0, 30]]), ("x", "Not labelled yet", "", "")])
    assert [batch.slots.count() for batch in Batch.objects.order_by("pk")] == [0, 2]
