"""A made-up table of pupils, and the ways to send it."""

import random

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotation.actions.uploads import upload
from api.actions import create_token
from engine.formats import read_sheet
from tests.cast import csv_file

LEVELS = ["Low", "Medium", "High"]
HEADER = ("id", "school", "hours", "sex", "age", "level")
COLUMNS = dict(zip(HEADER, ["item", "category", "number", "group", "group", "label"], strict=True))


def ask_level(cast, name="Level"):
    return cast.ask(name, kind="ordered", answers=LEVELS, flagged=[2])


def pupils(count=60):
    """The level follows the hours alone."""
    drawn = random.Random(0)
    return [
        (
            f"p{n}",
            drawn.choice(["North", "South"]),
            n + 0.5,
            ["Woman", "Man"][n % 2],
            20 + n % 30,
            LEVELS[n % 3],
        )
        for n in range(count)
    ]


def level_of(item):
    return int(item.values["hours"]) % 3


def upload_rows(cast, question, rows, header=HEADER, columns=COLUMNS, **options):
    sheet = read_sheet(csv_file(rows, header), "pupils.csv", columns=columns)
    options = {"name": "pupils.csv", "purpose": "training", "raters": 2, "actor": cast.admin} | options
    return upload(question, sheet, **options)


def file_of(rows, header=HEADER):
    return SimpleUploadedFile("pupils.csv", csv_file(rows, header))


def api(cast, user):
    secret = create_token(cast.project, name="Test", purpose="work", actor=user)[1]
    return Client(headers={"Authorization": f"Bearer {secret}"})
