"""Recordings for tests: short tones as files, and made-up analyses of simulated speakers."""

import hashlib
import io
import math
import random
import struct
import wave

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.recordings.results import NO_PICTURE, Analysis, Gaze, Span, Speech
from engine.recordings.words import Word
from recordings import files
from recordings.actions import adding, measuring
from recordings.attributes import read_attributes
from recordings.models import Arrival
from tests.cast import csv_file

LEVELS = ["low", "medium", "high"]
CONSENT = "Signed form A"


def tone(number=0, seconds=0.2):
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        samples = (int(8000 * math.sin(n * (0.2 + number / 500))) for n in range(int(8000 * seconds)))
        sound.writeframes(b"".join(struct.pack("<h", sample) for sample in samples))
    return stream.getvalue()


def sent(name, content):
    return SimpleUploadedFile(name, content)


def arrived(project, user, name, number):
    """A tone that has been received, without the child process that checks a real upload."""
    content = tone(number)
    facts = hashlib.sha256(content).hexdigest(), len(content), "audio/wav", False
    file, facts = files.store(ContentFile(content), files.KEPT), dict(zip(files.FACTS, facts, strict=True))
    return Arrival.objects.create(project=project, uploader=user, name=name, file=file, facts=facts)


def spoken(text="so um I led the team", pauses=1, confidence=0.9):
    """A word each half second, with a pause after each of the first."""
    words = tuple(Word(word, n / 2, n / 2 + 0.25, confidence) for n, word in enumerate(text.split()))
    silences = tuple(Span(n / 2 + 0.25, n / 2 + 0.5) for n in range(pauses))
    return Analysis(
        len(words) / 2, Speech(words, Span(0, len(words) / 2), silences), Gaze.unmeasured(NO_PICTURE)
    )


def add(question, user, numbers, rows=(), header=(), other_columns="ask", **options):
    """Tones named 0.wav and so on; `numbers` may instead give each name's tone."""
    named = numbers if isinstance(numbers, dict) else {f"{number}.wav": number for number in numbers}
    arrivals = [arrived(question.project, user, name, number) for name, number in named.items()]
    table = read_attributes(csv_file(rows, header), question.name, other_columns) if rows else None
    options = {"consent": CONSENT, "source": "self_reported", "purpose": "training", "raters": 2} | options
    return adding.add(question, arrivals, table=table, actor=user, **options)


def measured(question, user, analysis=None, number=0, **options):
    item = question.project.items.get(pk=add(question, user, [number], **options).items[0])
    measuring.store(item.recording, analysis or spoken())
    return item


def rated_recordings(cast, count=150):
    """Two simulated raters agree on each. Those rated high pause least. One accent is recognised worse."""
    question, draw = cast.ask("Confidence", "ordered", LEVELS, flagged=[2]), random.Random(1)
    rows = [(f"{n}.wav", "AB"[n % 2], LEVELS[n % 3], LEVELS[n % 3]) for n in range(count)]
    added = add(question, cast.admin, range(count), rows, ("file", "accent", "rater 1", "rater 2"))
    for n, item in enumerate(cast.project.items.filter(pk__in=added.items).order_by("pk")):
        confidence = (0.9, 0.7)[n % 2] + draw.uniform(-0.05, 0.05)
        measuring.store(
            item.recording, spoken("word " * draw.randint(38, 42), (20, 10, 4)[n % 3], confidence)
        )
    return question
