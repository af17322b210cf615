from collections import Counter

import pytest

from accounts.errors import Refused
from annotation.actions.building import build_batch
from annotation.actions.group_files import add_groups
from annotation.queries.browsing import Search
from audits.actions import outside
from catalog.models import Extraction, Grouping, Item, Recording, Row
from catalog.predict import predict_rows
from engine.formats.keyed import read_groups
from engine.mitigation.simulation import ORDER
from evenhand import steps
from evenhand.verifying import verify
from jobs.inline import drain
from monitoring.actions.choices import set_policy
from retraining import automatic
from retraining.actions import mitigating, training
from retraining.standing import Standing
from tests.cast import csv_file, finish_jobs, signed_in
from tests.planted import FEATURES, add_rows, frozen, promoted, rated_question, table


def test_gold_takes_three_tenths_of_every_group_and_level_and_nothing_is_masked(cast):
    question = rated_question(cast)
    dataset = frozen(cast, question)
    rows, labels, groups = table(400)
    stored = [*dataset.rows.all(), *dataset.gold.rows.all()]
    given = sorted((row["x1"], row["x2"], *rest) for row, *rest in zip(rows, labels, groups, strict=True))
    assert (
        sorted((r.values["x1"], r.values["x2"], ORDER[r.answer], r.groups["accent"]) for r in stored) == given
    )
    gold = Counter((ORDER[row.answer], row.groups["accent"]) for row in dataset.gold.rows.all())
    for cell, count in Counter(zip(labels, groups, strict=True)).items():
        assert abs(gold[cell] - 0.3 * count) <= 1
    assert [feature["name"] for feature in dataset.record["features"]] == dataset.record["columns"]
    assert set(dataset.record["columns"]) == set(FEATURES)
    assert dataset.record["medians"]["x2"] == sorted(dataset.record["medians"]["x2"])
    assert not question.suites.exists() and not steps.lacking(question)


@pytest.mark.parametrize(("count", "gold"), [(66, 30), (54, 16)])
def test_a_small_project_gives_up_to_half_for_a_gold_set_that_can_score(cast, count, gold):
    question, (rows, _, groups) = cast.ask("Poise", "ordered", list(ORDER), flagged=[2]), table(count)
    add_rows(cast, question, rows, [ORDER[n % 3] for n in range(count)], groups)
    answers = frozen(cast, question).gold.record["answers"]
    assert sum(answers) == gold and (sorted(answers)[-2] >= 10) == (count == 66)


def test_rows_with_the_same_features_stay_on_one_side_and_gold_grows_only_by_fresh_rows(cast):
    question = rated_question(cast, 100)
    add_rows(cast, question, *table(100), prefix="twin")
    first = frozen(cast, question)
    assert first.rows.count() + first.gold.rows.count() == 200
    add_rows(cast, question, *table(100), prefix="third")
    add_rows(cast, question, *table(100, seed=1), prefix="new")
    second = frozen(cast, question)
    trained = {row.family for row in Row.objects.filter(dataset__kind="training")}
    assert not trained & {row.family for row in second.gold.rows.all()}
    assert second.gold.rows.filter(item__source_id__startswith="new").count() == 30


def test_rows_that_a_second_question_sets_aside_go_on_training_the_first(cast):
    first, second = rated_question(cast, 100), rated_question(cast, 100, "Poise")
    before = set(frozen(cast, first).rows.values_list("item", flat=True))
    add_rows(cast, second, *table(400, seed=1), prefix="more")
    assert before & set(frozen(cast, second).gold.rows.values_list("item", flat=True))
    assert set(frozen(cast, first).rows.values_list("item", flat=True)) == before


@pytest.mark.parametrize("change", [{"values": {"x1": 0}}, {"groups": {"accent": "other"}}])
def test_the_hash_covers_values_and_groups(cast, change):
    dataset = frozen(cast, rated_question(cast, 60))
    assert verify().ok
    Row._base_manager.filter(pk=dataset.rows.first().pk).update(**change)
    assert "Dataset 1 of Confidence no longer has the rows that were frozen." in verify().problems


def test_a_column_that_becomes_a_group_stops_being_a_feature(cast):
    question = rated_question(cast, 60)
    frozen(cast, question)
    Grouping.objects.create(project=cast.project, name="Room")
    assert steps.steps(question)[0].text == "The project's groups have changed since dataset 1 was frozen."
    assert set(frozen(cast, question).rows.first().values) == {"x1", "x2"}


def test_a_table_that_corrects_groups_asks_for_a_freeze(cast):
    question = rated_question(cast, 60)
    frozen(cast, question)
    page = f"/questions/{question.pk}/groups/"
    for accent in "majority", "other":
        assert "The groups have changed" not in signed_in(cast.admin).get(page).text
        sheet = read_groups(csv_file([(f"r{n}", accent) for n in range(20)], ("id", "accent")), "g.csv")
        add_groups(cast.project, sheet, name="g.csv", source="perceived", replace=True, actor=cast.admin)
        assert "The groups have changed" in signed_in(cast.admin).get(page).text
        assert steps.steps(question)[0].action == "Freeze a dataset"
        frozen(cast, question)


def test_a_model_of_rows_chooses_a_batch_and_outside_models_are_turned_away(cast):
    question = rated_question(cast, 150)
    dataset = frozen(cast, question)
    mitigating.start_training(dataset, mitigating.Choice("ordinal_logit", ""), actor=cast.admin)
    finish_jobs()
    version = question.versions.get()
    options = {"size": 5, "name": "", "raters": 2, "again": True, "actor": cast.admin}
    build_batch(question, Search(), method="uncertain", version=version, **options)
    finish_jobs()
    chosen = question.gates.latest("pk").batch.items.all()
    assert len(chosen) == 5 and all(max(each) < 0.7 for each in predict_rows(version, chosen).scores)
    with pytest.raises(Refused, match="Audit a table of predictions"):
        outside.register(question, description="Ours", actor=cast.admin)
    with pytest.raises(Refused, match="Only a dataset of texts"):
        outside.export_training(dataset, actor=cast.admin)


def test_a_feature_that_a_later_group_copies_is_withheld_and_bars_the_model_that_read_it(cast):
    question = rated_question(cast, 120)
    mitigating.start_training(
        frozen(cast, question), mitigating.Choice("ordinal_logit", ""), actor=cast.admin
    )
    finish_jobs()
    assert Standing(question.versions.get()).data.met
    Grouping.objects.create(project=cast.project, name="site")
    for item in Item.objects.filter(values__room__isnull=False):
        if room := item.values["room"]:
            Item.objects.filter(pk=item.pk).update(groups=item.groups | {"site": f"Site {room}"})
    record = frozen(cast, question).record
    assert set(record["columns"]) == {"x1", "x2"}
    assert record["warnings"][0].startswith('"room" is left out: it only repeats "site"')
    assert Standing(question.versions.get()).objections[0].startswith('It learnt from "room"')


def test_mixed_kinds_and_perceived_groups_are_refused(cast):
    question = rated_question(cast, 60)
    Item.objects.filter(source_id="r1").update(kind="text")
    with pytest.raises(Refused, match="has 59 rows and 1 text, and one model cannot learn"):
        training.freeze(question, actor=cast.admin)
    Grouping.objects.create(project=cast.project, name="seen as", question=question)
    with pytest.raises(Refused, match="trains no model to tell a person's group"):
        training.freeze(question, actor=cast.admin)


def test_a_recording_without_features_is_counted_and_its_arrival_asks_for_a_freeze(cast):
    question = rated_question(cast, 60)
    items = list(Item.objects.order_by("pk"))
    Item.objects.update(kind="recording", values=None)
    training.freeze(question, actor=cast.admin)
    assert [job.error for job in drain()][-1].endswith("60 labelled recordings wait for their features.")
    for item in items[3:]:
        extracted(item)
    dataset = frozen(cast, question)
    assert dataset.rows.count() + dataset.gold.rows.count() == 57
    assert "3 labelled recordings are left out" in signed_in(cast.admin).get(dataset.get_absolute_url()).text
    extracted(items[0])
    assert steps.steps(question)[0].action == "Freeze a dataset"


def extracted(item):
    recording = Recording.objects.create(item=item, size=0, has_picture=False)
    Extraction.objects.create(recording=recording, values=item.values)


def test_an_automatic_retrain_waits_for_new_rows_and_keeps_the_live_method(cast):
    question = rated_question(cast, biased=False)
    choice = mitigating.Choice("ordinal_logit", "", ["accent"])
    mitigating.start_training(frozen(cast, question), choice, actor=cast.admin)
    promoted(cast, question)
    set_policy(cast.project, retrain_after=100, actor=cast.admin)
    for seed, models in (1, 1), (2, 2):
        add_rows(cast, question, *table(60, seed), prefix=f"s{seed}-")
        for _ in range(3):
            automatic.sweep()
            finish_jobs()
        assert question.versions.count() == models
    newest = question.versions.latest("pk")
    assert (newest.method, newest.groupings, newest.dataset.number) == ("ordinal_logit", ["accent"], 2)
