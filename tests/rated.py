"""Ratings on a scale by simulated raters, and items that are not texts."""

import io
import wave

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.actions.batches import queue_items, start_batch
from catalog.models import Item, Recording

LEVELS = ["Low", "Medium", "High"]
GROUPS = {"ethnicity": "Ruritanian"}
FILE_NAME = "interview-with-zelda"


def scale(cast, levels=LEVELS):
    return cast.ask("Confidence", "ordered", levels, [len(levels) - 1])


def ratings(question, items):
    """Rows in which rater n gives each item its nth level."""
    return [
        (f"i{number}", f"Sample {number}", f"r{rater}", question.answers[level])
        for number, levels in enumerate(items)
        for rater, level in enumerate(levels)
    ]


def by_number(question, answers):
    """Answers by item id, as their names by the item's number in `ratings`."""
    numbers = dict(Item.objects.values_list("pk", "source_id"))
    return {int(numbers[item][1:]): question.answers[answer] for item, answer in answers.items()}


def _item(cast, key, **fields):
    return Item.objects.create(project=cast.project, key=key, family=key, groups=GROUPS, **fields)


def row(cast, number):
    values = {"age": 17.0, "<b>job</b>": "<i>baker</i>", "absences": None, **GROUPS}
    return _item(cast, f"row{number}", kind="row", text=f"Row {number}", values=values)


def recording(cast, number, seconds=30):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    item = _item(cast, f"recording{number}", kind="recording", text=FILE_NAME, source_id=FILE_NAME)
    stored = default_storage.save("recordings/silence", ContentFile(file.getvalue()))
    size = default_storage.size(stored)
    Recording.objects.create(item=item, file=stored, size=size, media_type="audio/wav", has_picture=False)
    return item


def queued(cast, question, items, raters=2):
    gate = start_batch(question, name="Ratings", purpose="training", raters=raters, actor=cast.admin)
    queue_items(gate.batch, [item.pk for item in items])
    return gate
