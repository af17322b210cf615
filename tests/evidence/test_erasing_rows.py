from accounts import seals
from audits.actions.findings import comment
from audits.models import Comment
from catalog.actions import revise_guideline
from catalog.erased import ERASED, is_erased
from catalog.models import Row
from evenhand.erasure.actions import erase
from evenhand.erasure.queries import mentions
from evenhand.erasure.traces import Traces
from evenhand.verifying import verify
from tests.planted import add_rows, frozen, rated_question, table


def test_an_erased_table_row_loses_its_values_and_groups_in_every_dataset(cast):
    frozen(cast, rated_question(cast, 100))
    seals.sweep()
    items = [Row.objects.filter(split=split).first().item_id for split in ("train", "gold")]
    erase(cast.project, items, actor=cast.admin)
    assert list(cast.project.items.filter(pk__in=items).values_list("values", "groups")) == [(None, {})] * 2
    assert set(Row._base_manager.filter(item__in=items).values_list("values", "groups")) == {(None, None)}
    assert verify().problems == []


def test_other_people_whose_rows_have_the_same_features_stay(cast):
    question = rated_question(cast, 60)
    add_rows(cast, question, *table(60), prefix="twin")
    erase(cast.project, [cast.project.items.get(source_id="r7").pk], actor=cast.admin)
    assert cast.project.items.filter(is_erased()).count() == 1
    assert cast.project.items.get(source_id="twin7").values


def test_a_name_leaves_a_rubric_and_the_comments_on_a_tables_finding(cast):
    rubric = [{"dimension": "Voice", "levels": ["Quiet", "Steady.\nAs Zuleika is."]}]
    revise_guideline(cast.question, rubric=rubric, actor=cast.admin)
    uploaded = cast.project.prediction_tables.create(name="M", record={}, counts={}, uploaded_by=cast.admin)
    audit = uploaded.audits.create(rate_margin=0.05, error_margin=0.1, report={})
    comment(uploaded.findings.create(dimension="sex", audit=audit), "Ask Zuleika.", actor=cast.admin)
    assert mentions(cast.project, Traces(["zuleika"])) == {
        "Versions of rubrics": 1,
        "Comments on findings": 1,
    }
    erase(cast.project, [], phrases=["zuleika"], actor=cast.admin)
    assert cast.question.guideline.rubric[0]["levels"] == ["Quiet", f"Steady.\n{ERASED}"]
    assert Comment.objects.get().text == ERASED
