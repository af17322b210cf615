from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.errors import Refused
from annotation.queries.groups import groups_of
from catalog.models import Recording
from engine.errors import BadInput
from evenhand.verifying import verify
from recordings import sweep
from recordings.attributes import read_attributes
from recordings.models import Arrival
from tests.cast import csv_file, signed_in, two_raters
from tests.recorded import CONSENT, LEVELS, add, arrived, sent, tone


def stored(storage):
    sweep.sweep()
    return sum(file.is_file() for file in storage.rglob("*"))


def test_each_bad_file_gets_its_own_error_and_the_others_go_on(cast, question, storage):
    files = [
        ("a.wav", tone()),
        ("copy.wav", tone()),
        ("b.mp4", tone(1)),
        ("c.webm", b"<html>"),
        ("d.wav", b""),
    ]
    form = {
        "consent": CONSENT,
        "purpose": "training",
        "raters": 2,
        "origin": "import",
        "other_columns": "ask",
    }
    page = signed_in(cast.admin).post(
        reverse("upload-recordings", args=[question.pk]),
        {**form, "recordings": [sent(*each) for each in files]},
        follow=True,
    )
    assert "Added 1 recording and 0 labels. 1 repeated another file." in page.text
    assert "b.mp4 was not added. The name ends in .mp4, but the content is WAV." in page.text
    assert "c.webm was not added. The content is not WebM" in page.text
    assert "d.wav was not added. The file is empty." in page.text
    recording = Recording.objects.get()
    assert (recording.item.source_id, recording.consent, recording.media_type) == (
        "a.wav",
        CONSENT,
        "audio/wav",
    )
    assert question.gates.get().batch.slots.count() == 2
    assert stored(storage) == 1 and not Arrival.objects.exists()
    assert not cast.project.events.filter(summary__contains="a.wav").exists()


def test_a_table_gives_groups_consent_and_ratings_by_file_name(cast, question):
    rows = [
        (f"clips/{n}.WAV", "FM"[n % 2], 20 + n, "Form B" * (n < 2), *[LEVELS[n % 3]] * 2) for n in range(60)
    ]
    header = ("File name", "Gender", "Age", "Consent", "rater 1", "rater 2")
    added = add(
        question, cast.admin, range(61), [*rows, ("lost.wav", *rows[0][1:])], header, source="perceived"
    )
    rated, unrated = added.gates
    assert (rated.state, rated.batch.items.count(), unrated.batch.slots.count()) == ("open", 60, 2)
    second = cast.project.items.get(source_id="1.wav")
    assert groups_of(cast.project, [second.pk])[second.pk] == {"gender": "M", "age": "21"}
    assert set(rated.labels.filter(item=second).values_list("answer", flat=True)) == {1}
    assert [each.consent for each in Recording.objects.order_by("pk")[:3]] == ["Form B", "Form B", CONSENT]
    assert {each.source for each in cast.project.groupings.all()} == {"perceived"}
    assert "60.wav" in added.warnings[0] and "lost.wav" in added.warnings[1]
    assert verify().ok


def test_ratings_can_follow_in_a_table_of_their_own(cast, question):
    assert not add(question, cast.admin, range(2), queue=False).gates
    rows = [(name, rater, "high") for name in "01" for rater in "ab"]
    added = add(question, cast.admin, [], rows, ("file", "rater", "Confidence"))
    assert added.summary == "Added 2 recordings and 4 labels."


def test_the_same_file_again_is_the_same_item(cast, question, storage):
    first = add(question, cast.admin, [0])
    again = add(question, cast.admin, {"renamed.wav": 0})
    assert again.items == first.items and again.summary.endswith("1 were already here.")
    assert not again.gates and stored(storage) == 1
    assert add(question, cast.admin, [1]).gates


def test_nothing_is_kept_without_consent(cast, question, storage):
    with pytest.raises(BadInput, match=r"0\.wav has no consent basis"):
        add(question, cast.admin, [0], consent=" ")
    added = add(question, cast.admin, [1, 2], [("1.wav", "No"), ("2.wav", "Yes")], ("file", "consent"))
    assert added.refused == [("1.wav", "Its consent is given as “No”, so it was not kept.")]
    assert [each.item.source_id for each in Recording.objects.all()] == ["2.wav"]
    # The first file waits for a second try, but not for ever.
    assert stored(storage) == 2
    Arrival.objects.update(created_at=timezone.now() - timedelta(days=2))
    assert stored(storage) == 1


def test_two_files_never_share_a_row(cast, question):
    added = add(question, cast.admin, {"a.wav": 0, "a.wave": 1}, [("a", "F")], ("file", "gender"))
    assert [name for name, _ in added.refused] == ["a.wav", "a.wave"] and not added.items


@pytest.mark.parametrize(
    ("header", "row", "options", "message"),
    [
        (("name", "gender"), ("0.wav", "F"), {}, 'No column is named "file"'),
        (("file", "region"), ("0.wav", "North"), {}, "not recognised: .region."),
        (("file", "gender"), ("0.wav", "F"), {"source": ""}, "self-reported or perceived"),
        (("file", "label"), ("0.wav", "superb"), {}, "Row 2: “superb” is not an answer"),
    ],
)
def test_a_faulty_table_stores_nothing(cast, question, header, row, options, message):
    with pytest.raises(BadInput, match=message):
        add(question, cast.admin, [0], [row], header, **options)
    assert not cast.project.items.exists() and Arrival.objects.count() == 1


def test_a_table_as_a_spreadsheet_saves_it():
    data = "Study 4\r\n\r\nRecording;Region;Sex (perceived)\r\nZoe\u0308.wav;North;F\r\n".encode("utf-8-sig")
    sheet = read_attributes(data, "Confidence", "groups").sheet
    assert [(each.id, each.groups) for each in sheet.items] == [("zoë.wav", {"region": "North", "sex": "F"})]
    assert sheet.sources == {"sex": "perceived"}
    assert read_attributes(data, "Confidence", "ignore").sheet.items[0].groups == {"sex": "F"}


def test_a_question_of_texts_takes_no_recordings(cast):
    cast.upload(two_raters([[2, 0], [0, 2]]))
    with pytest.raises(Refused, match="is asked of texts"):
        add(cast.question, cast.admin, [0])
    assert not Recording.objects.exists()


def test_the_api_takes_files_at_once_or_ahead(cast, question, api, storage):
    client, url = api(), reverse("api-upload-recordings", args=[question.pk])
    ahead = client.post(reverse("api-receive-recording"), {"file": sent("a.wav", tone())}).json()
    table = sent("table.csv", csv_file([("a.wav", "F")], ("file", "gender")))
    given = {"received": [ahead["id"]], "files": [sent("b.mp3", b"text")], "consent": CONSENT}
    added = client.post(url, {**given, "table": table, "source": "self_reported", "gold": True}).json()
    assert [each["name"] for each in added["refused"]] == ["b.mp3"]
    assert added["batches"][0]["purpose"] == "gold"
    shown = client.get(reverse("api-recording", args=added["items"])).json()
    assert (shown["state"], shown["groups"], shown["analysis"]) == ("waiting", {"gender": "F"}, None)
    none_sound = client.post(url, {"files": [sent("b.mp3", b"text")], "consent": CONSENT})
    assert none_sound.status_code == 400 and "b.mp3: The content" in none_sound.json()["error"]["message"]
    anothers = arrived(cast.project, cast.manager, "c.wav", 3)
    assert client.post(url, {"received": [anothers.pk], "consent": CONSENT}).status_code == 400
