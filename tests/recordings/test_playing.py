import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from moto.server import ThreadedMotoServer

from accounts import seals
from accounts.actions.projects import grant
from accounts.errors import Refused
from catalog.features import values_of
from catalog.models import Recording
from engine.errors import BadInput
from engine.recordings import extract
from evenhand.erasure import queries as erasure
from evenhand.erasure.actions import erase
from evenhand.erasure.traces import Traces
from evenhand.verifying import verify
from jobs.actions import cancel
from jobs.inline import drain
from recordings import files, streaming, timeline
from recordings.actions import adding, measuring
from retraining.actions.training import freeze
from tests.cast import person, signed_in
from tests.evidence.tampering import copy_last
from tests.recorded import LEVELS, add, measured, spoken, tone

WHOLE = tone()


def fetch(client, item, wanted=None):
    response = client.get(
        reverse("recording-media", args=[item.pk]), headers={"Range": wanted} if wanted else {}
    )
    return response, response.getvalue()


@pytest.mark.parametrize(
    ("wanted", "status", "part"),
    [
        (None, 200, WHOLE),
        ("bytes=10-19", 206, WHOLE[10:20]),
        ("bytes=-5", 206, WHOLE[-5:]),
        ("bytes=3000-999999", 206, WHOLE[3000:]),
        ("bytes=100-", 206, WHOLE[100:1100]),
        (f"bytes={len(WHOLE)}-", 416, b""),
        ("bytes=-0", 416, b""),
        ("bytes=9-3", 200, WHOLE),
        ("bytes=0-1,5-6", 200, WHOLE),
    ],
    ids=lambda value: None if not isinstance(value, bytes) else len(value),
)
def test_a_player_gets_the_part_that_it_asks_for(cast, question, monkeypatch, wanted, status, part):
    monkeypatch.setattr(streaming, "MOST_AT_ONCE", 1000)
    response, body = fetch(signed_in(cast.manager), measured(question, cast.admin), wanted)
    assert (response.status_code, body, int(response["Content-Length"])) == (status, part, len(part))
    if status != 200:
        first = WHOLE.rindex(part) if wanted == "bytes=-5" else wanted[6:].partition("-")[0]
        span = f"{first}-{int(first) + len(part) - 1}" if part else "*"
        assert response["Content-Range"] == f"bytes {span}/{len(WHOLE)}"


def test_only_members_can_play_it_and_nothing_names_it(cast, question, client):
    item = measured(question, cast.admin)
    response, _ = fetch(signed_in(cast.manager), item)
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("audio/wav", "nosniff")
    assert "no-store" in response["Cache-Control"] and "0.wav" not in str(response.headers) + item.text
    assert [fetch(each, item)[0].status_code for each in (client, signed_in(person("Other")))] == [302, 404]


def test_a_rater_gets_a_recording_by_their_own_turn_alone(cast, question):
    item, ann = measured(question, cast.admin), signed_in(cast.ann)
    [card] = ann.post(reverse("desk", args=[cast.project.pk]), {}, "application/json").json()["cards"]
    address = f"{reverse('desk-media', args=[cast.project.pk])}?turn={card['turn']}"
    assert f'src="{address}"' in card["html"] and f"/recordings/{item.pk}/" not in card["html"]
    assert ann.get(address, headers={"Range": "bytes=10-19"}).getvalue() == WHOLE[10:20]
    assert (fetch(ann, item)[0].status_code, signed_in(cast.ben).get(address).status_code) == (403, 404)
    assert ann.get(f"{address}x").status_code == 400
    erase(cast.project, [item.pk], actor=cast.admin)
    assert ann.get(address).status_code == 404


@pytest.fixture
def bucket(settings):
    """On a server of the test's own. With keys and an address given, the client looks for neither."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    options = {
        "endpoint_url": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "region_name": "us-east-1",
    }
    options |= {"bucket_name": "recordings", "access_key": "test", "secret_key": "test"}
    backend = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    settings.STORAGES = {**settings.STORAGES, "default": backend}
    default_storage.bucket.create()
    yield default_storage.bucket
    server.stop()


def test_a_bucket_serves_parts_and_loses_an_erased_file(cast, question, bucket):
    item = measured(question, cast.admin)
    assert fetch(signed_in(cast.manager), item, "bytes=10-19")[1] == WHOLE[10:20] and verify().ok
    erase(cast.project, [item.pk], actor=cast.admin)
    files.delete_doomed()
    assert not list(bucket.objects.all())


def test_someone_who_may_yet_rate_it_sees_only_the_player(cast, question, api):
    table = {"rows": [("0.wav", "Scouse")], "header": ("file", "accent")}
    item = measured(question, cast.admin, spoken("um zebra"), **table)
    pages = [reverse("recording", args=[item.pk]), reverse("recordings", args=[cast.project.pk])]
    endpoints = [reverse("api-recording", args=[item.pk]), reverse("api-recordings")]
    endpoints.append(reverse("api-recordings-quality"))

    def seen():
        text = "".join(signed_in(cast.manager).get(url).text for url in pages)
        text += "".join(api("read", cast.manager).get(url).text for url in endpoints)
        return {word for word in ("0.wav", "Scouse", "zebra", "pause_ratio") if word in text}

    assert len(seen()) == 4
    grant(cast.project, cast.manager, ["linguist"])
    assert not seen()
    with pytest.raises(Refused, match="someone else must correct"):
        measuring.correct(item.recording, "zebra", actor=cast.manager)


def test_a_correction_is_a_new_version_with_its_own_features(cast, question, api):
    item, client = measured(question, cast.admin), signed_in(cast.manager)
    first, url = item.recording.extractions.get(), reverse("correct-transcript", args=[item.pk])
    client.post(url, {"transcript": "so um I uh led the whole team", "seen": first.pk})
    values = values_of([item.pk])[item.pk]
    assert (values["response_length"], values["filler_ratio"], values["gaze_vertical"]) == (8, 0.25, None)
    assert item.recording.extractions.earliest("pk").values["response_length"] == 6
    late = client.post(url, {"transcript": "my own words", "seen": first.pk}).text
    assert "Someone has corrected" in late and "my own words" in late
    shown = (
        api()
        .post(
            reverse("api-correct-transcript", args=[item.pk]),
            {"transcript": spoken().transcript},
            "application/json",
        )
        .json()
    )
    assert shown["checked"] and shown["quality"]["corrected_words"] == 0
    assert shown["analysis"]["reasons"]["gaze_vertical"] == "The recording has no picture."
    assert verify().ok


def test_one_bad_file_does_not_stop_the_rest_and_a_cancelled_job_keeps_its_work(cast, question, monkeypatch):
    ids = add(question, cast.admin, range(4)).items
    job = measuring.measure(cast.project, actor=cast.admin)

    def stand_in(path, progress):
        if path.read_bytes() == tone(0):
            raise BadInput("It is damaged.")
        if path.read_bytes() == tone(2) and job.attempt == 0:
            cancel(job, actor=cast.admin)
            job.refresh_from_db()
        return spoken()

    monkeypatch.setattr(extract, "extract", stand_in)
    list(drain())
    assert list(values_of(ids)) == [ids[1]]
    measuring.measure(cast.project, actor=cast.admin)
    assert [each.state for each in drain()] == ["done"] and list(values_of(ids)) == ids[1:]
    assert "It is damaged." in signed_in(cast.admin).get(reverse("recordings", args=[cast.project.pk])).text


def test_no_dataset_is_frozen_while_its_recordings_are_being_measured(cast, monkeypatch):
    monkeypatch.setattr(adding, "installed", lambda: True)
    question = cast.ask("Poise", "ordered", LEVELS, flagged=[2])
    rows = [(f"{n}.wav", LEVELS[n], LEVELS[n]) for n in range(3)]
    added = add(question, cast.admin, range(3), rows, ("file", "rater 1", "rater 2"))
    with pytest.raises(Refused, match="still being extracted"):
        freeze(question, trial=True, actor=cast.admin)
    cancel(added.job, actor=cast.admin)
    assert freeze(question, trial=True, actor=cast.admin).active


def test_only_shares_are_shown_as_percentages():
    figures = timeline.quality({"face_found": 1.0, "eye_pixels": 8.94, "signal_to_noise": 15.2})
    assert [figure for _, figure in figures] == ["15", "100%", "9"]


def test_without_the_extra_the_job_says_what_to_install_and_blames_no_file(cast, question, monkeypatch):
    monkeypatch.setattr(extract, "installed", lambda: False)
    add(question, cast.admin, [0])
    measuring.measure(cast.project, actor=cast.admin)
    [job] = drain()
    assert job.state == "failed" and "evenhand[recordings]" in job.error
    assert Recording.objects.get().problem == ""


def test_verify_finds_a_changed_file_and_features_that_were_slipped_in(cast, question, storage):
    item = measured(question, cast.admin)
    (storage / item.recording.file).write_bytes(tone(1))
    copy_last(item.recording.extractions.model)
    seals.sweep()
    changed, slipped_in = verify().problems
    assert changed.endswith("has been changed.") and f"item {item.pk}" in changed
    assert slipped_in.endswith("was not added by Evenhand.")


def test_a_name_in_any_version_of_a_transcript_finds_the_recording(cast, question):
    item = measured(question, cast.admin, spoken("I am Zoë Quill"))
    measured(question, cast.admin, number=1)
    measuring.correct(item.recording, "I am someone", actor=cast.admin)
    assert erasure.matching(cast.project, Traces(["zoe quill"])) == [item.pk]
