import json

import pytest

from accounts import seals
from accounts.actions.projects import create_project
from accounts.errors import Refused
from annotation.actions import exports, samples
from annotation.actions.uploads import upload
from annotation.models import Masking
from annotation.queries.answers import settled
from annotation.queries.browsing import Search
from catalog.models import Item
from engine.formats import FORMATS, read_sheet
from tests.cast import signed_in
from tests.tables import COLUMNS, HEADER, api, ask_level, file_of, level_of, pupils, upload_rows


def field(kind, name):
    return f"{kind}-{name.encode().hex()}"


def test_a_table_with_no_text_waits_for_its_columns_and_its_label_is_banded(cast):
    question, client = ask_level(cast), signed_in(cast.admin)
    url, options = (
        f"/questions/{question.pk}/upload/",
        {"purpose": "training", "raters": 2, "origin": "import"},
    )
    rows = [(n % 4, "FM"[n % 2], n % 20 + n % 2, n % 20) for n in range(40)]
    page = client.post(url, {**options, "file": file_of(rows, ("hours", "sex", "mock", "mark"))})
    assert [each.chosen for each in page.context["columns"]] == ["number", "group", "number", "number"]

    roles = {"hours": "number", "sex": "group", "mock": "number", "mark": "label"}
    sent = options | {"staged": page.context["staged"]} | {field("column", n): r for n, r in roles.items()}
    assert "each answer starts" in client.post(url, sent | {"cut-1": 10}).text
    assert "numbers that rise" in client.post(url, sent | {"cut-1": 15, "cut-2": 10}).text
    sent |= {"cut-1": 10, "cut-2": 15, field("source", "sex"): "self_reported"}
    page = client.post(url, sent | {"without": client.post(url, sent | {"preview": ""}).context["without"]})
    assert page.context["features"] == ["hours"] and not Item.objects.exists()

    assert client.post(url, sent | {field("column", "mock"): ""}).status_code == 302
    given = settled(question, ungated=True).answers
    assert [given[item.pk] for item in Item.objects.order_by("pk")[:20]] == [0] * 10 + [1] * 5 + [2] * 5
    assert Item.objects.values_list("kind", "text", "values", "groups").get(source_id__endswith="-2") == (
        *("row", "hours: 1"),
        *({"hours": 1}, {"sex": "M"}),
    )
    assert str(cast.project.groupings.get()) == "sex (self-reported)"
    assert Item.objects.values("family").distinct().count() == 4
    assert "values" in seals.sealed_columns()[Item]


def test_the_api_suggests_columns_and_imports_only_what_it_is_told(cast):
    question, client = ask_level(cast), api(cast, cast.admin)
    url, header, rows = f"/api/v1/questions/{question.pk}/imports/", ("hours", "sex", "label"), [(1, "F", 12)]
    assert "mapping.columns" in client.post(url, {"file": file_of(rows, header)}).text
    seen = client.post(f"{url}preview/", {"file": file_of(rows, header)}).json()
    columns = {column["name"]: column["role"] for column in seen["columns"]}
    mapping = {"columns": columns, "cuts": [10, 15], "sources": {"Sex": "perceived"}}
    done = client.post(url, {"file": file_of(rows, header), "mapping": json.dumps(mapping)})
    assert seen["guessed"] and done.json()["summary"] == "Added 1 row and 1 label."
    (item,) = client.get(f"/api/v1/questions/{question.pk}/items/").json()["results"]
    assert (item["values"], item["labels"][0]["answer"]) == ({"hours": 1}, "Medium")
    assert client.get(f"/api/v1/items/{item['id']}/").json()["group_sources"] == {"sex": "perceived"}


def test_rows_with_one_label_pass_by_a_spot_check_with_no_masking(cast):
    question = ask_level(cast)
    (gate,) = upload_rows(cast, question, pupils()).gates
    assert (gate.state, gate.batch.masked) == ("shut", False)
    samples.spot_check(gate, actor=cast.manager)
    cast.label_all(cast.ann, level_of)
    assert len(settled(question).answers) == 60 and not Masking.objects.exists()


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_of_rows_imports_into_a_new_project(cast, format):
    question = ask_level(cast)
    odd = [
        ("a", "=1+1", "-1e-5", "", "", "Low"),
        ("b", "", "", "Man", 3, ""),
        ("c", "007", "NA", "", 3, "High"),
    ]
    upload_rows(cast, question, [*pupils(3), *odd])
    cast.project.groupings.get(name="sex").restate("self_reported")
    data = b"".join(exports.export(question, Search(), format=format, actor=cast.admin))
    sheet, first = read_sheet(data, f"a.{format}"), cast.project
    options = {"name": "a", "purpose": "training", "raters": 2, "actor": cast.admin}
    with pytest.raises(Refused, match="already here"):
        upload(question, sheet, **options)
    cast.project = create_project("Again", actor=cast.admin)
    upload(ask_level(cast), sheet, **options)

    def content(project):
        fields = ("kind", "key", "family", "text", "values", "groups", "labels__answer")
        return [
            *project.items.order_by("key").values_list(*fields),
            *sorted(map(str, project.groupings.all())),
        ]

    assert content(cast.project) == content(first)


def test_a_group_is_never_a_feature_in_either_order(cast):
    question = ask_level(cast)
    upload_rows(cast, question, pupils(2))
    with pytest.raises(Refused, match='has groups in "SEX"'):
        header = [name.replace("sex", "SEX") for name in HEADER]
        upload_rows(cast, question, pupils(4), header, COLUMNS | {"sex": "category"})
    with pytest.raises(Refused, match='see "school" as a feature'):
        upload_rows(cast, question, pupils(4), columns=COLUMNS | {"school": "group"})
    assert Item.objects.count() == 2


def test_a_question_is_asked_of_one_kind_and_rows_are_no_templates(cast):
    question = ask_level(cast)
    with pytest.raises(Refused, match="audit templates"):
        upload_rows(cast, question, pupils(2), purpose="audit")
    upload_rows(cast, question, pupils(2))
    with pytest.raises(Refused, match="asked of table rows"):
        cast.upload_texts(["A text"], question=question)
