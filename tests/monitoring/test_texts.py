"""Reported and sampled texts on their way to linguists, and the Try it page."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.actions import queue
from annotation.models import Gate, Slot
from catalog.models import Dataset, GoldScore, Item, Release
from jobs.models import Job
from jobs.runner import claim, perform
from monitoring import inbox
from monitoring.actions.choices import set_policy
from monitoring.actions.texts import gather_reports
from monitoring.models import Alert, KeptText, Opinion, Tally
from monitoring.queries.mismatches import mismatch_items, ready_mismatches
from monitoring.sweep import sweep
from retraining import automatic
from tests.cast import agreed, feedback, signed_in
from tests.desk import Desk, mask_all
from tests.production import DEEDS, Caller, go_live

SLURS = ["a diva", "a doormat", "a grump", "a show-off", "a killjoy", "a wallflower"]


@pytest.fixture
def api(cast):
    cast.project.min_items = 10
    cast.project.save()
    cast.live = go_live(cast)
    return Caller(cast)


def report(api, slurs):
    for slur in slurs:
        api.post("feedback", outcome="missed", question="Personality", text=f"Zebedee is {slur}.")


def run(key):
    job = Job.objects.get(key__startswith=key, state="queued")
    perform(claim(job.pk))
    job.refresh_from_db()
    assert job.state == "done", job.error


def test_reports_gather_pass_the_gate_and_start_a_retrain_that_stops_short_of_promotion(cast, api):
    known = dict(feedback("training", 0, 80))
    cast.upload(agreed(known.items()))
    # A project that lacks these makes them up from its training texts, reports included.
    cast.upload(agreed(feedback("gold"), "gold"), purpose="gold")
    cast.upload(agreed(feedback("suite"), "suite"), purpose="audit")
    set_policy(cast.project, report_batch=6, retrain_after=6, actor=cast.admin)
    report(api, SLURS[:5])
    sweep()
    assert not Gate.objects.filter(state="labelling").exists()
    report(api, SLURS[5:])
    sweep()
    sweep()
    automatic.sweep()
    gate = Gate.objects.get(state="labelling")
    assert gate.batch.items.count() == 12 and not Job.objects.filter(key__startswith="freeze").exists()
    assert not Item.objects.filter(text__regex="Zebedee|<PERSON>").exists()
    for rater in (cast.ann, cast.ben):
        cast.label_all(rater, lambda item: int(known.get(item.text) != "No"))
    assert ready_mismatches(cast.question) == 6
    for step in ("freeze", "train"):
        automatic.sweep()
        automatic.sweep()
        run(step)
    automatic.sweep()
    trained = cast.question.versions.get(number=2).dataset
    assert len(mismatch_items(cast.question)) == 6
    assert mismatch_items(cast.question) <= set(trained.rows.values_list("item", flat=True))
    assert (cast.question.retrains.count(), Release.objects.count()) == (1, 1)

    KeptText.objects.update(created_at=timezone.now() - timedelta(days=91))
    sweep()
    assert Item.objects.filter(text__contains="a diva").exists()


def test_a_text_that_has_not_passed_the_gate_in_time_is_erased_even_from_a_batch(cast, api):
    report(api, SLURS[:2])
    gather_reports(cast.question, actor=cast.manager)
    assert queue.claim(cast.project, actor=cast.ann)
    report(api, SLURS[2:4])
    KeptText.objects.exclude(text__contains="show-off").update(created_at=timezone.now() - timedelta(days=91))
    sweep()
    assert KeptText.objects.get().text == "<PERSON> is a show-off."
    assert set(Item.objects.values_list("text", flat=True)) == {"[erased]"}
    assert not Slot.objects.filter(done=False).exists() and not queue.claim(cast.project, actor=cast.ann)


def test_a_sample_is_labelled_blind_then_reviewed_and_a_fall_on_it_alerts(cast, api):
    gold = Dataset.objects.create(question=cast.question, kind="gold", number=1, record={"groupings": []})
    truth = [0, 1] * 50
    GoldScore.objects.create(version=cast.live, gold=gold, metrics={}, truth=truth, answers=truth)
    set_policy(cast.project, sample_percent=100, sample_batch=12, actor=cast.admin)
    deeds = [f"Maria {deed}{when}." for deed in DEEDS for when in ("", " on time")]
    api.post(
        "highlight", texts=deeds + [f"Maria is {trait}." for trait in ("bossy", "shy", "abrasive", "bubbly")]
    )
    sweep()
    assert Gate.objects.get().batch.purpose == "gold"

    def linguists_say(item):
        return int(" is " in item.text or "on time" in item.text)

    page, ann = f"/projects/{cast.project.pk}/disagreements/", signed_in(cast.ann)
    cast.label_all(cast.ann, linguists_say)
    sweep()
    assert "Nothing to review" in ann.get(page).text
    cast.label_all(cast.ben, linguists_say)
    sweep()
    run("review")
    sweep()
    sweep()
    assert "misses rose from 0% to 50%" in Alert.objects.get(kind="review").headline
    shown = ann.get(page)
    assert "on time" in shown.text and "4 left" in shown.text
    for _ in range(2):
        ann.post(page, {"item": shown.context["case"].item.pk, "model_wrong": "true"})
    assert Opinion.objects.get().model_wrong
    assert "3 texts" in next(inbox.own_notices(cast.project, shown.wsgi_request.permissions)).text
    record = signed_in(cast.manager).get(f"/questions/{cast.question.pk}/monitoring/").text
    assert "4 of 8" in record and "model wrong in 1" in record


def try_it(cast, text):
    form = {"text": text, "name": "Jamal", "gender": "male"}
    return (
        signed_in(cast.ann)
        .post(f"/projects/{cast.project.pk}/try/", form, headers={"HX-Request": "true"})
        .text
    )


def test_trying_shows_the_flag_what_the_model_saw_and_the_swap_and_counts_nothing(cast, api):
    page = try_it(cast, "Maria fixed the <b>build. She is too bossy at work.")
    assert "<strong>bossy</strong>" in page and "&lt;PERSON&gt; fixed the &lt;b&gt;build." in page
    assert "Jamal fixed" in page and "changes no answer and no score" in page
    assert not Tally.objects.exists()


def test_a_rater_cannot_try_the_text_on_their_desk(cast, api):
    cast.upload_texts(["Priya is too bossy at work."])
    mask_all()
    queue.claim(cast.project, actor=cast.ann)
    assert "on your desk" in try_it(cast, "Omar is too bossy at work")
    assert "<mark>" in try_it(cast, "Omar is shy.")
    desk = Desk(cast, cast.ann)
    desk.reply(desk.card, skip=True)
    assert "on your desk" in try_it(cast, "Omar is too bossy at work")
