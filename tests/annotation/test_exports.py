import csv
import io
import json

import pytest
from python_calamine import CalamineWorkbook

from accounts.actions.projects import create_project, grant
from accounts.errors import Refused
from accounts.models import Event
from annotation.actions import batches, queue
from annotation.actions.exports import export
from annotation.actions.gate import set_rater_aside
from annotation.actions.organising import close
from annotation.actions.uploads import upload
from annotation.models import Label, Rater, Ruling
from annotation.queries.browsing import Search
from engine.formats import FORMATS, read_sheet
from tests.cast import signed_in, two_raters, with_a_careless_rater

AWKWARD = [
    "=1+1",
    "'=2",
    '@here, "so"\nshy',
    "None",
    "007",
    "🙂 too shy",
    "<r>x</r>",
    "a_x000D_b\x07\u2028c",
    "1.0",
]


def exported(cast, format="csv", actor=None, **search):
    return b"".join(export(cast.question, Search(**search), format=format, actor=actor or cast.admin))


def rows(cast, **options):
    return [json.loads(line) for line in exported(cast, "jsonl", **options).splitlines()]


def imported(cast, content, format):
    options = {"name": "export", "purpose": "training", "raters": 2, "actor": cast.admin}
    return upload(cast.question, read_sheet(content, f"export.{format}"), **options)


def contents(question):
    about = ("gate__batch__name", "gate__batch__purpose", "item__key", "answer")
    labels = Label.objects.filter(gate__question=question)
    return {
        "items": sorted(
            map(
                repr,
                question.project.items.values_list(
                    "key", "source_id", "text", "template", "groups", "purpose"
                ),
            )
        ),
        "labels": sorted(labels.values_list(*about, "rater__name", "origin", "spans")),
        "rulings": sorted(Ruling.objects.filter(gate__question=question).values_list(*about)),
        "gates": sorted(
            question.gates.filter(labels__isnull=False).distinct().values_list("batch__name", "state")
        ),
    }


@pytest.fixture
def full(cast):
    """Awkward texts, groups, spans, a ruling, three origins, gold, a template and a shut batch."""
    header = ("item", "text", "rater", "label", "gender")
    awkward = [
        (f"00{n}", text, rater, "Yes", "woman") for n, text in enumerate(AWKWARD) for rater in ("a", "=b")
    ]
    gate = cast.upload(
        [*awkward, *((*row, "") for row in two_raters([[30, 1], [0, 20]]))], header, name="open"
    )
    Ruling.objects.create(gate=gate, item=gate.batch.items.get(source_id="t30"), answer=1, lead=cast.lead)
    for origin in ("model", "simulation"):
        rater = Rater.objects.create(project=cast.project, name=origin.title(), origin=origin)
        item = gate.batch.items.get(text="🙂 too shy")
        Label.objects.create(
            gate=gate, item=item, rater=rater, answer=1, origin=origin, spans=[[0, 1], [6, 9]]
        )
    cast.upload(two_raters([[15, 15], [15, 15]], "s"), name="shut")
    cast.upload([("t1", "The same id in another file", "a", "No")], name="gold", purpose="gold")
    cast.upload([("<PERSON> <is|are> shy.", "Yes")], ("text", "label"), name="templates", purpose="audit")
    cast.upload_texts(["Not labelled"])
    return cast


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_imports_again_whole_and_adds_nothing_at_home(full, format):
    content, before = exported(full, format), contents(full.question)
    with pytest.raises(Refused, match="Nothing was added"):
        imported(full, content, format)
    full.project = create_project("Another", actor=full.admin)
    full.question = full.ask("Personality")
    imported(full, content, format)
    assert contents(full.question) == before
    assert (len(before["labels"]), len(before["rulings"]), len(before["gates"])) == (244, 1, 4)


def test_a_formula_stays_text_in_a_spreadsheet(full):
    cells = {cell for row in csv.reader(io.StringIO(exported(full).decode("utf-8-sig"))) for cell in row}
    assert {"'=1+1", "'=b"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-"))]
    tab = CalamineWorkbook.from_filelike(io.BytesIO(exported(full, "xlsx"))).get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert {"=1+1", "007", "<r>x</r>"} <= {row[1] for row in tab.to_python()}


def test_rounds_stay_apart_and_members_come_back_as_imported(cast):
    first = cast.upload_texts(["Shy", "Late"])
    cast.ben.name = "Ann"
    cast.ben.save()
    cast.label_all(cast.ann, lambda item: 0)
    cast.label_all(cast.ben, lambda item: 1)
    batches.fresh_round(first, guideline="Clearer.", raters=2, actor=cast.admin)
    for rater in cast.ann, cast.cal:
        cast.label_all(rater, lambda item: 1)
    said = {(row["rater"], row["origin"], row["guideline"], row["label"]) for row in rows(cast)}
    assert said == {
        ("Ann", "person", "1", "No"),
        ("Ann (2)", "person", "1", "Yes"),
        ("Ann", "person", "2", "Yes"),
        ("Cal", "person", "2", "Yes"),
    }
    content = exported(cast)
    with pytest.raises(Refused, match="Nothing was added"):
        imported(cast, content, "csv")
    cast.question = cast.ask("Again")
    gates = imported(cast, content, "csv").gates
    assert [set(gate.labels.values_list("rater__name", "origin", "answer")) for gate in gates] == [
        {("Ann", "import", 0), ("Ann (2)", "import", 1)},
        {("Ann", "import", 1), ("Cal", "import", 1)},
    ]


def test_a_models_label_stays_a_models_when_columns_are_deleted(cast):
    imported(cast, b"text,rater,label,origin\nShy,x,Yes,Model\nShy,y,Yes,person\n", "csv")
    assert set(Label.objects.values_list("rater__name", "origin")) == {("x", "model"), ("y", "import")}


def test_someone_who_may_yet_label_a_text_cannot_export_it(cast):
    cast.upload([("1", "Done", "a", "No")])
    gate = cast.upload_texts(["Open"], raters=3)
    queue.submit(gate, gate.batch.items.get().pk, 1, actor=cast.ann)
    assert [row["rater"] for row in rows(cast)] == ["a", "Ann"]
    assert cast.question.gates.get(watched=True) == gate
    grant(cast.project, cast.admin, ["linguist"])
    assert [row["text"] for row in rows(cast)] == ["Done"]
    with pytest.raises(Refused, match="held back"):
        rows(cast, answer=1)


def test_only_an_admin_gets_templates_and_never_with_a_models_answer(cast):
    cast.upload([("1", "Plain", "a", "No")])
    for origin in ("model", "import"):
        cast.upload([("2", "<PERSON> is shy.", origin, "Yes")], purpose="audit", origin=origin)
    assert [row["origin"] for row in rows(cast) if row["template"]] == ["import"]
    assert [row["text"] for row in rows(cast, actor=cast.manager)] == ["Plain"]


def test_the_page_streams_the_ticked_texts_and_logs_it(cast):
    gate = cast.upload(two_raters([[2, 0], [0, 2]]))
    ticked = gate.batch.items.filter(source_id__in=["t0", "t3"]).values_list("pk", flat=True)
    response = signed_in(cast.manager).post(f"/questions/{cast.question.pk}/export/", {"items": list(ticked)})
    assert response["Content-Disposition"] == 'attachment; filename="personality.csv"'
    assert [entry.id for entry in read_sheet(b"".join(response.streaming_content), "a.csv").items] == [
        "t0",
        "t3",
    ]
    assert Event.objects.filter(action="labels.exported", actor=cast.manager).exists()


def test_labels_that_were_set_aside_or_withdrawn_do_not_count_again_and_the_import_says_so(cast):
    gate = cast.upload(with_a_careless_rater(two_raters([[30, 1], [0, 30]])))
    set_rater_aside(gate, Rater.objects.get(name="c"), "Misread the task.", actor=cast.manager)
    dropped = cast.upload_texts(["Shy", "Late"])
    queue.submit(dropped, dropped.batch.items.first().pk, 1, actor=cast.ann)
    close(dropped.batch, "Wrong file.", withdraw=True, actor=cast.lead)
    assert {row["record"] for row in rows(cast) if row["rater"] == "c"} == {"set aside"}
    content, kappa = exported(cast), gate.latest.agreement["kappa"]
    aside, withdrawn = read_sheet(content, "export.csv").warnings
    assert '60 more: the labels of "c" that a manager set aside' in aside and "withdrawn" in withdrawn
    cast.question = cast.ask("Again")
    again = imported(cast, content, "csv").gates[0]
    assert (again.state, again.latest.agreement["kappa"]) == ("open", kappa)
    assert Label.objects.filter(gate__question=cast.question).count() == 122
