"""Requests that are refused from their headers, and the table that states the limits."""

import errno
import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from annotation import staging
from engine.formats import limits
from tests.cast import signed_in


@pytest.mark.parametrize(
    ("kind", "length", "said"),
    [("multipart/form-data; boundary=x", 10**10, "50 MB"), ("application/json", 3 << 20, "2.5 MB")],
)
def test_an_oversized_request_is_refused_unread_even_from_a_stranger(cast, kind, length, said):
    for client, path in ((Client(), "/login/"), (signed_in(cast.ann), f"/projects/{cast.project.pk}/label/")):
        # The test client raises if more is read than the one byte that was sent.
        page = client.generic("POST", path, b"x", content_type=kind, CONTENT_LENGTH=str(length))
        assert page.status_code == 413 and said in page.text


def test_a_strangers_recording_is_turned_away_unread(cast):
    client = Client(enforce_csrf_checks=True)
    client.cookies["csrftoken"] = "a" * 32
    path, kind = reverse("receive-recording", args=[cast.project.pk]), "multipart/form-data; boundary=x"
    page = client.generic("POST", path, b"x", content_type=kind, CONTENT_LENGTH=str(10**9))
    assert page.url.startswith("/login/")


def test_a_full_disk_is_named(cast, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(staging, "keep", full)
    form = {"file": SimpleUploadedFile("a.csv", b"text\nHello"), "preview": ""}
    client = signed_in(cast.admin)
    client.raise_request_exception = False
    page = client.post(f"/questions/{cast.question.pk}/upload/", form)
    assert page.status_code == 503 and "disk is full" in page.text


def test_each_limit_on_files_is_stated():
    table = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            stated = f"{value >> 20} MB" if value % 2**20 == 0 else f"{value:,}"
            assert re.search(rf"\| {stated}\b", table), name
