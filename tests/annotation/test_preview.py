import os
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation import staging
from annotation.models import Batch, Gate, Label
from catalog.models import Item
from tests.cast import csv_file, signed_in, two_raters

OPTIONS = {"purpose": "training", "raters": 2, "origin": "import"}


class Page:
    def __init__(self, cast, content, name="labels.csv", **options):
        self.client, self.url = signed_in(cast.admin), f"/questions/{cast.question.pk}/upload/"
        self.text = self.client.post(
            self.url, OPTIONS | options | {"file": SimpleUploadedFile(name, content)}, follow=True
        ).text

    @property
    def token(self):
        return re.search(r'name="staged" value="([^"]+)"', self.text)[1]

    def send(self, client=None, **kinds):
        """Send the preview's form, with choices such as `answer={"bad": 1}`."""
        fields = {
            f"{kind}-{value.encode().hex()}": choice
            for kind, chosen in kinds.items()
            for value, choice in chosen.items()
        }
        assert all(f'name="{name}"' in self.text for name in fields)
        self.text = (
            (client or self.client)
            .post(self.url, OPTIONS | fields | {"staged": self.token}, follow=True)
            .text
        )
        return self.text


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return tmp_path / "staged"


def labels():
    return set(Label.objects.values_list("item__text", "rater__name", "answer", "origin"))


def test_a_files_own_words_for_the_answers_are_mapped(cast, folder):
    page = Page(cast, b"text,rater,label\nRude,a,abusive\nRude,b,N/A\nFine,a,not abusive\n")
    assert "Row 2: “abusive” is not an answer" in page.text
    assert "“N/A” is not an answer" in page.send(answer={"abusive": 1, "not abusive": 0})
    assert not Item.objects.exists()
    page.send(answer={"abusive": 1, "not abusive": 0, "N/A": "none"})
    assert labels() == {("Rude", "a", 1, "import"), ("Fine", "a", 0, "import")}
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"Labels for May\n\nSatz;Ana;Bo;Team\nShy;Yes;No;Sales\n", "labels.csv"),
        (b'{"Satz": "Shy", "Ana": "Yes", "Bo": "No", "Team": "Sales"}', "labels.jsonl"),
    ],
)
def test_columns_under_unknown_names_are_mapped(cast, content, name):
    Page(cast, content, name).send(column={"Satz": "text", "Ana": "raters", "Bo": "raters", "Team": "group"})
    assert labels() == {("Shy", "Ana", 1, "import"), ("Shy", "Bo", 0, "import")}
    assert Item.objects.get().groups == {"team": "Sales"}


def test_labels_in_unread_columns_are_not_dropped_in_silence(cast):
    page = Page(cast, b"text,ana,bo\nShy,Yes,No\n")
    assert "No labels were found" in page.text
    assert not Item.objects.exists()
    assert "Added 1 text and 0 labels" in page.send(column={"text": "text", "ana": "", "bo": ""})


def test_raters_are_renamed_merged_or_marked_as_models(cast):
    page = Page(cast, b"text,rater,label\nShy,7,Yes\nShy,gpt,No\nLate,al,No\n", preview="")
    assert not Item.objects.exists()
    assert "both named" in page.send(rater={"7": "Al", "gpt": "al"})
    page.send(rater={"7": "Al", "al": "Al"}, model={"gpt": "on"})
    assert labels() == {("Shy", "Al", 1, "import"), ("Shy", "gpt", 0, "model"), ("Late", "Al", 0, "import")}


def test_renaming_raters_in_the_preview_opens_no_shut_gate(cast):
    rows = two_raters([[24, 6], [6, 24]])
    gate = cast.upload(rows)
    assert "one rater under two names" in Page(cast, csv_file(rows), preview="").send(
        rater={"a": "x", "b": "y"}
    )
    assert gate.labels.count() == 120


def test_a_staged_file_is_its_uploaders_alone_and_expires(cast, folder, monkeypatch):
    page = Page(cast, b"text\nPrivate\n", preview="")
    kept = page.text
    assert "no longer kept" in page.send(signed_in(cast.member("Other", "admin")))
    page.text = kept
    monkeypatch.setattr(staging, "LIFE_SECONDS", -1)
    assert "no longer kept" in page.send()
    monkeypatch.undo()
    (file,) = folder.iterdir()
    staging.sweep()
    os.utime(file, (0, 0))
    staging.sweep()
    assert not file.exists()
    assert not Item.objects.exists()


def test_one_upload_asks_several_questions_of_one_batch(cast):
    tone = cast.ask("Tone")
    Page(cast, b"text,rater,label\nNew,,\nKnown,a,Yes\n", also=tone.pk)
    asked = {
        (
            batch.items.get().text,
            batch.slots.count(),
            *batch.gates.order_by("pk").values_list("question", flat=True),
        )
        for batch in Batch.objects.all()
    }
    own = cast.question.pk
    assert asked == {("Known", 0, own), ("New", 2, own, tone.pk), ("Known", 2, tone.pk)}


def test_texts_kept_for_later_start_no_batch_and_are_kept_once(cast):
    assert "Added 2 texts" in Page(cast, b"text\nOne\nTwo\n", later="on").text
    assert "already here" in Page(cast, b"text\nOne\nTwo\n", later="on").text
    assert (Item.objects.count(), Gate.objects.count()) == (2, 0)
