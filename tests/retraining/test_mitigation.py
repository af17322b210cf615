"""From a table with planted bias to a served model. It is compared once, on few methods and splits."""

from functools import partial
from unittest import mock

import pytest

from accounts.errors import Refused
from annotation.actions import queue
from annotation.actions.batches import queue_items, start_batch
from catalog import predict
from catalog.models import Item, Release
from catalog.queries import live_version
from engine.mitigation import protocol
from engine.mitigation.simulation import ORDER
from evenhand import steps
from evenhand.verifying import verify
from monitoring.actions import reviews
from monitoring.actions.rating import rate_values
from monitoring.models import KeptText, Tally
from retraining.actions import mitigating, releases, training
from tests.cast import ANSWERS, Cast, finish_jobs, signed_in
from tests.planted import add_rows, frozen, promoted, rated_question, table
from tests.production import DEEDS, TRAITS, Caller

METHODS = ["majority_class", "grid_search_0.25", "ordinal_logit", "correlation_removal"]
ROW = {"x1": 2.5, "x2": 2, "room": "attic"}


def compared(cast, dataset, groupings, **options):
    with mock.patch.object(protocol, "compare", partial(protocol.compare, **options)):
        job = Caller(cast, "work").post(f"datasets/{dataset.pk}/comparisons", groupings=groupings)
        assert job.status_code == 202, job.text
        finish_jobs()
    return dataset.comparisons.get()


@pytest.fixture(scope="module")
def built(module_db):
    cast = Cast()
    cast.question = rated_question(cast, 1000)
    cast.dataset = frozen(cast, cast.question)
    assert steps.steps(cast.question)[0].action == "Compare methods"
    cast.comparison = compared(cast, cast.dataset, ["accent"], methods=METHODS, splits=5)
    return cast


@pytest.fixture
def cast(built, db):
    return built


def chosen(cast, method, **reason):
    mitigating.choose(cast.comparison, method, **reason, actor=cast.admin)
    return promoted(cast, cast.question)


def test_the_page_opens_with_the_recommendation_and_sets_the_best_in_bold(cast):
    result, page = cast.comparison.result, signed_in(cast.reviewer).get(cast.comparison.get_absolute_url())
    assert result["rows"] == cast.dataset.rows.count() == 700
    assert "<h1>Correlation removal is recommended: it lowers the worst group" in page.text
    assert page.text.count("Needs the group to predict") == 1 and "Bound not met" in page.text
    assert page.text.count("<strong>0.") == sum(sum(row["best"]) for row in result["paper"]["rows"])
    assert "Train" not in page.text
    assert steps.steps(cast.question)[0].text == "Comparison 1 of dataset 1 recommends correlation removal."
    listed = Caller(cast, "read").client.get(f"/api/v1/comparisons/?dataset={cast.dataset.pk}").json()
    assert [each["result"] for each in listed["results"]] == [result]


def test_a_method_that_needs_the_group_is_never_trained_unasked_and_its_file_names_none(cast):
    admin, url = signed_in(cast.admin), f"/comparisons/{cast.comparison.pk}/train/"
    assert mitigating.usual_choice(cast.dataset).method == "unmitigated"
    with pytest.raises(Refused, match="the law may forbid"):
        mitigating.choose(cast.comparison, "correlation_removal", actor=cast.admin)
    assert "Why you may use" in admin.post(url, {"method": "correlation_removal"}).text
    assert signed_in(cast.manager).post(url, {"method": "ordinal_logit"}).status_code == 403
    admin.post(url, {"method": "correlation_removal", "group_reason": "A consented study."})
    version = promoted(cast, cast.question)
    assert "A consented study." in version.description
    saved = predict.read_file(version.file, version.sha256)
    assert version.adjusts_for == [["majority"], ["minority"]]
    assert b"x1" in saved and b"minority" not in saved and b"accent" not in saved
    assert mitigating.usual_choice(cast.dataset).method == "unmitigated"

    api = partial(Caller(cast).post, "predict", question="Confidence", rows=[ROW])
    assert "needs groups" in api().text and "is one of" in api(groups=[{"accent": "minorty"}]).text
    assert "adjusted for accent" in api(groups=[{"accent": "Minority"}]).json()["results"][0]["note"]


def test_the_recommended_method_lowers_the_worst_groups_error_on_fresh_rows(cast):
    training.train(cast.dataset, actor=cast.admin)
    mitigating.choose(
        cast.comparison, cast.comparison.result["recommended"], group_reason="A study.", actor=cast.admin
    )
    finish_jobs()
    rows = [each for each in zip(*table(4000, seed=9), strict=True) if each[2] == "minority"]
    cases = [predict.Case(values=values, groups={"accent": group}) for values, _, group in rows]

    def error(method):
        answers = predict.predict_rows(cast.question.versions.get(method=method), cases).answers
        return sum(abs(said - ORDER.index(row[1])) for said, row in zip(answers, rows, strict=True)) / len(
            rows
        )

    assert error("correlation_removal") < error("unmitigated") - 0.1


def test_a_chosen_method_is_scored_audited_promoted_served_and_rolled_back(cast):
    version, api, admin = chosen(cast, "ordinal_logit"), Caller(cast), signed_in(cast.admin)
    score, gold = version.scores.get(), list(cast.dataset.gold.rows.order_by("pk"))
    assert version.audits.get().kind == "observed" and 0 < score.metrics["mae"] < 0.5
    served = api.post("predict", question="confidence", rows=[row.values for row in gold]).json()["results"]
    assert [ORDER.index(each["answer"]) for each in served] == score.answers
    alone = api.post("predict", question="Confidence", rows=[gold[7].values]).json()["results"][0]
    assert alone | {"id": ""} == served[7] | {"id": ""}
    explanation = rate_values(cast.question, ROW)[1]
    assert (
        explanation.contributions[0].sentence == '"x1" being 2.5 pushed the rating strongly towards "high".'
    )
    assert api.post("feedback", id=alone["id"], outcome="accepted").status_code == 200
    tally = Tally.objects.get()
    assert (tally.sentences, tally.accepted) == (len(gold) + 2, 1)
    assert tally.flagged == sum(each["answer"] == "high" for each in [*served, alone]) + 1

    assert "of rows are rated high" in admin.get(f"/questions/{cast.question.pk}/monitoring/").text
    assert "of a level on average" in admin.get(f"/models/{version.pk}/card/").text
    assert Caller(cast, "read").client.get(f"/api/v1/models/{version.pk}/card/").json()["workings"] is None
    for page in "/", version.get_absolute_url(), cast.question.get_absolute_url():
        assert "sentence" not in admin.get(page).text
    assert "Send those to predict" in api.post("highlight", text="Hello.").text
    assert "takes no text" in api.post("feedback", outcome="missed", question="Confidence", text="Hi.").text
    assert verify().ok and not KeptText.objects.exists()
    releases.roll_back(version, actor=cast.admin)
    assert "has no live model" in api.post("predict", question="Confidence", rows=[ROW]).text


def test_a_row_that_cannot_be_read_is_refused_by_its_number_and_nothing_is_counted(cast):
    chosen(cast, "ordinal_logit")
    ask = partial(Caller(cast).post, "predict", question="Confidence")
    for row, message in [
        (ROW | {"x3": 1}, 'Row 2: there is no feature "x3"'),
        (ROW | {"accent": "minority"}, "Row 2: a group is never a feature"),
        ({"x1": 1, "room": None}, 'Row 2: it lacks "x2"'),
        (ROW | {"x1": "fast"}, 'Row 2: "x1" holds numbers, but here it has "fast"'),
        (ROW | {"x1": True}, 'Row 2: "x1" holds numbers'),
        (ROW | {"x1": 1e200}, 'Row 2: "x1" holds numbers'),
        (ROW | {"room": ["attic"]}, "must be a number, a text or null"),
        (ROW | {"X1": 3}, "Give each once"),
        (ROW | {"room": "\ud800"}, "Surrogate"),
    ]:
        response = ask(rows=[ROW, row])
        assert response.status_code == 400 and message in response.text.replace('\\"', '"')
    assert "reads features, not text" in ask(texts=["Hello."]).text
    assert "does not use groups" in ask(rows=[ROW], groups=[{"accent": "minority"}]).text
    assert ask(rows=[ROW] * 1001).status_code == 413
    assert not Tally.objects.exists()
    assert "did not learn" in ask(rows=[ROW | {"room": "atic"}]).json()["results"][0]["note"]


def test_the_try_page_takes_a_row_but_not_one_on_the_raters_desk(cast):
    version, ann = chosen(cast, "ordinal_logit"), signed_in(cast.ann)
    page = ann.get(f"/projects/{cast.project.pk}/try/", follow=True)
    url, names = page.request["PATH_INFO"], [each["name"] for each in cast.dataset.record["features"]]

    def tried(values):
        return ann.post(url, {f"f{at}": values[name] or "" for at, name in enumerate(names)}).text

    assert "It answers <strong>high" in tried(ROW) and "holds numbers" in tried(ROW | {"x2": "many"})
    item = Item.objects.first()
    gate = start_batch(cast.question, name="Again", purpose="training", raters=2, actor=cast.admin)
    queue_items(gate.batch, [item.pk])
    queue.claim(cast.project, actor=cast.ann)
    assert "is on your desk" in tried(item.values) and live_version(cast.question) == version
    assert not Tally.objects.exists()


def test_new_gold_rows_check_the_live_model(cast):
    chosen(cast, "ordinal_logit")
    rows, labels, groups = table(60, seed=5)
    gate = add_rows(cast, cast.question, rows, labels, groups, prefix="g", purpose="gold")
    reviews.ensure_scored(cast.question)
    finish_jobs()
    said = gate.live_review.answers
    assert (
        sum(ORDER[said[str(item.pk)]] == labels[int(item.source_id[1:])] for item in gate.batch.items.all())
        > 40
    )


def test_answers_with_no_order_train_unmitigated_and_are_explained_without_a_scale(cast):
    question = cast.ask("Kind", "unordered", list(ORDER), flagged=[2])
    add_rows(cast, question, *table(150, seed=3), prefix="k")
    dataset = frozen(cast, question)
    with pytest.raises(Refused, match="need an order"):
        mitigating.compare(dataset, ["accent"], actor=cast.admin)
    training.train(dataset, actor=cast.admin)
    finish_jobs()
    (found,) = predict.explain_rows(
        question.versions.get(), [predict.Case(values=ROW | {"x1": -3, "x2": -3})]
    )
    assert found.answer == "low" and found.contributions[0].sentence.endswith('for "low".')


def test_text_is_compared_once_for_each_family_and_its_model_highlights(cast):
    question = cast.ask("Tone")
    places = [f"{word} {n * 7919}" for n, word in enumerate(["desk", "room", "site", "shop", "dock"] * 16)]
    said = [f"is {TRAITS[n // 2 % 4]}" if n % 2 else DEEDS[n // 2 % 4] for n in range(len(places))]
    rows = [
        (f"t{n}", f"Maria {said[n]} at {place}.", rater, ANSWERS[n % 2], "fm"[n // 8 % 2])
        for n, place in enumerate(places)
        for rater in "ab"
    ]
    cast.upload(rows, ("item", "text", "rater", "label", "sex"), question)
    dataset = frozen(cast, question)
    assert {row.groups["sex"] for row in dataset.gold.rows.all()} == {"f", "m"}
    comparison = compared(cast, dataset, ["sex"], methods=["ordinal_logit", "threshold_error"], splits=2)
    assert comparison.result["rows"] == dataset.record["texts"]
    with pytest.raises(Refused, match="cannot be trained here"):
        mitigating.choose(comparison, "threshold_error", group_reason="Any.", actor=cast.admin)
    mitigating.choose(comparison, "ordinal_logit", actor=cast.admin)
    with mock.patch("retraining.handlers.ensure_evaluated"):
        finish_jobs()
    version = question.versions.get()
    Release.objects.create(question=question, version=version, kind="promotion", released_by=cast.admin)
    api, texts = Caller(cast), ["Jamal is bossy at work.", "Jamal fixed the build at work."]
    (flag,) = api.flags(" ".join(texts))
    results = api.post("predict", question="Tone", texts=texts).json()["results"]
    assert [each["answer"] for each in results] == ["Yes", "No"]
    assert flag["score"] == results[0]["probabilities"]["Yes"] == predict.predict(version, texts).scores[0][1]
    assert results[0]["contributions"][0]["sentence"].startswith("The wording pushed")
    assert "sentence encoder" in signed_in(cast.admin).get(f"/models/{version.pk}/card/").text
