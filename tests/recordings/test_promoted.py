"""From rated recordings to a promoted model's feedback, on made-up analyses."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from accounts import seals
from catalog.features import values_of
from catalog.models import Recording, Row
from catalog.queries import current_gold
from engine.errors import BadInput
from engine.recordings import extract
from engine.recordings.results import NO_PICTURE, Analysis, Gaze, Speech
from evenhand.backups.contents import stored_files
from evenhand.verifying import verify
from jobs.actions import cancel
from jobs.inline import drain
from recordings import quality, queries, sweep
from recordings.actions import assessing, measuring
from recordings.models import Assessment
from retraining.actions import training
from tests.cast import Cast, finish_jobs, signed_in
from tests.planted import frozen, promoted
from tests.recorded import rated_recordings, sent, spoken, tone


@pytest.fixture(scope="module")
def live(module_db, tmp_path_factory):
    from django.test import override_settings

    with override_settings(MEDIA_ROOT=(folder := tmp_path_factory.mktemp("storage"))):
        cast = Cast()
        cast.question = rated_recordings(cast)
        training.train(frozen(cast, cast.question), actor=cast.admin)
        promoted(cast, cast.question)
        yield cast, folder


@pytest.fixture
def storage(live, db):
    return live[1]


@pytest.fixture
def cast(live, monkeypatch):
    monkeypatch.setattr(extract, "extract", lambda path, progress: spoken("zebra " * 40, pauses=20))
    return live[0]


def files_in(storage):
    sweep.sweep()
    return {file for file in storage.rglob("*") if file.is_file()}


def tables_with(word):
    return [model for model in apps.get_models() if word in str(list(model._base_manager.values_list()))]


def test_the_dataset_names_each_feature_as_a_recording_does(cast, db):
    dataset = cast.question.datasets.get(kind="training")
    page = signed_in(cast.admin).get(dataset.get_absolute_url()).text
    assert "Pause ratio" in page and "pause_ratio" not in page


def test_a_new_recording_gets_a_level_and_feedback_and_is_not_kept(cast, api, storage):
    before, client = files_in(storage), api("serve")
    asked = client.post(
        reverse("api-assess", args=[cast.question.pk]), {"file": sent("Quill.wav", tone(900))}
    )
    assert asked.status_code == 202 and not any(name.startswith("passing") for name in stored_files())
    finish_jobs()
    result = client.get(reverse("api-assessment", args=[asked.json()["id"]])).json()["result"]
    first, *rest = result["features"]
    assert result["level"] == "low" and first["contribution"] < 0
    by_name = {each["feature"]: each for each in (first, *rest)}
    assert (
        by_name["silences_per_token"]["feedback"]
        == "Paused about five times as often as speakers rated high."
    )
    assert (by_name["gaze_optical"]["value"], by_name["gaze_optical"]["reason"]) == (None, NO_PICTURE)
    page = signed_in(cast.manager).get(Assessment.objects.get().get_absolute_url()).text
    assert first["feedback"] in page and "EU AI Act" in page
    assert files_in(storage) == before and not tables_with("zebra") and not tables_with("Quill")
    Assessment.objects.update(created_at=timezone.now() - timedelta(days=2))
    sweep.sweep()
    assert not Assessment.objects.exists()


def test_it_is_kept_only_with_a_consent_basis(cast):
    with pytest.raises(BadInput, match="consent"):
        assessing.assess(cast.question, sent("new.wav", tone(900)), keep=True, actor=cast.admin)
    assessing.assess(cast.question, sent("new.wav", tone(900)), keep=True, consent="Form C", actor=cast.admin)
    finish_jobs()
    item = Assessment.objects.get().item
    assert item.recording.consent == "Form C" and values_of([item.pk])[item.pk]["response_length"] == 40
    assert verify().ok


def test_silence_gets_no_level_and_a_stopped_job_keeps_no_file(cast, storage, monkeypatch):
    before = files_in(storage)
    silence = Analysis(1, Speech(reason="It is silent."), Gaze.unmeasured(NO_PICTURE))
    monkeypatch.setattr(extract, "extract", lambda path, progress: silence)
    options = {"keep": True, "consent": "Form C", "actor": cast.admin}
    _, second = (assessing.assess(cast.question, sent("a.wav", tone(900)), **options) for _ in range(2))
    cancel(second.job, actor=cast.admin)
    assert [job.error for job in drain()] == [
        "No level is given, since no speech could be measured. It is silent."
    ]
    assert files_in(storage) == before


def test_quality_shows_the_group_that_is_recognised_worse(cast):
    [accent] = quality.by_group(cast.project, queries.lines(cast.project, cast.admin))
    heard = [round(each.recognition_confidence.value, 1) for each in accent.groups]
    assert heard == [0.9, 0.7] and accent.summary.startswith("Recognition is less sure of “B”")
    assert (accent.groups[0].not_measurable.value, accent.groups[0].corrected_words.value) == (0, None)


def test_correcting_a_gold_recording_freezes_the_gold_set_again(cast, monkeypatch):
    monkeypatch.setattr(measuring, "QUIET", timedelta())
    item = current_gold(cast.question).rows.first().item
    measuring.correct(item.recording, "three words only", actor=cast.admin)
    finish_jobs()
    assert current_gold(cast.question).rows.get(item=item).values["response_length"] == 3


def test_erasing_takes_the_file_transcript_and_features_everywhere(cast, api, storage):
    assessing.assess(
        cast.question, sent("Quill.wav", tone(901)), keep=True, consent="By Quill", actor=cast.admin
    )
    finish_jobs()
    kept, trained = Assessment.objects.get().item, Row.objects.filter(split="train").first().item
    measuring.correct(trained.recording, "a zebra", actor=cast.admin)
    seals.sweep()
    paths = {storage / item.recording.file for item in (kept, trained)}
    content = (storage / trained.recording.file).read_bytes()
    for item in kept, trained:
        assert api().post(reverse("api-erase-recording", args=[item.pk])).status_code == 202
        assert signed_in(cast.ann).get(reverse("recording-media", args=[item.pk])).status_code == 404
    assert not paths & files_in(storage) and not tables_with("zebra") and not tables_with("Quill")
    assert not values_of([kept.pk, trained.pk]) and not Assessment.objects.exists()
    assert set(Row._base_manager.filter(item=trained).values_list("values", "groups")) == {(None, None)}
    assert cast.project.events.filter(summary__startswith="Erased 1 recording").count() == 2
    assert Recording.objects.filter(file="").count() == 2 and verify().problems == []
    # The other tests' database still names it.
    (storage / trained.recording.file).write_bytes(content)
