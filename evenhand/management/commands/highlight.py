import json
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import DatabaseError

from accounts.errors import Refused
from catalog.highlights import sentence_model, served_here
from catalog.models import ModelVersion, Question
from catalog.predict import prepare
from catalog.queries import live_version
from engine.errors import BadInput
from engine.formats.spelling import listed
from evenhand import workspace
from evenhand.management.files import FileCommand, read_lines

if TYPE_CHECKING:
    from engine.highlighting import Flagger

LINES_AT_ONCE = 500
WAYS_ON = "Promote a model in `evenhand serve`, or add `--model starter` to use the starter models."


class Command(FileCommand):
    help = (
        "Flag the sentences in each line of a file, with the words that drove each flag. Prints JSON Lines."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a text on each line, or - for standard input")
        parser.add_argument(
            "--model",
            choices=("live", "starter"),
            default="live",
            help="the workspace's live models, by default",
        )
        parser.add_argument(
            "--project", metavar="NAME", help="whose live models, if several projects have some"
        )

    def handle(self, *args: Any, file: str, model: str, project: str | None, **options: Any) -> None:
        from engine.highlighting import highlight
        from engine.starter import models as starter

        if project and model == "starter":
            raise BadInput(
                "The starter models belong to no project. Leave out --project, or --model starter."
            )
        lines = read_lines(file)
        flaggers = starter.flaggers(self.tell) if model == "starter" else _live_flaggers(project, self.tell)
        for first in range(0, len(lines), LINES_AT_ONCE):
            texts = lines[first : first + LINES_AT_ONCE]
            for text, found in zip(texts, highlight(texts, flaggers), strict=True):
                self.stdout.write(json.dumps({"text": text, "highlights": list(map(asdict, found))}))


def _live_flaggers(project: str | None, tell: Callable[[str], None]) -> list[Flagger]:
    from engine.highlighting import Flagger

    versions = _live_versions(project)
    for version in versions:
        if version.outside:
            tell(f"{version.question} is left out: its live model runs outside Evenhand.")
        elif not version.of_text:
            tell(f"{version.question} is left out: its live model does not read text.")
    try:
        flaggers = [
            Flagger(
                version.question.name,
                sentence_model(version),
                version.question.flagged,
                prepare(version),
            )
            for version in versions
            if served_here(version)
        ]
    except Refused as refusal:
        raise BadInput(str(refusal)) from None
    if not flaggers:
        raise BadInput(f"No live model is stored in Evenhand that reads text. {WAYS_ON}")
    return flaggers


def _live_versions(project: str | None) -> list[ModelVersion]:
    workspace.required(WAYS_ON)
    try:
        live = [
            version for question in Question.objects.order_by("pk") if (version := live_version(question))
        ]
    except DatabaseError as error:
        raise BadInput(f"Cannot read the workspace in {settings.DATA_DIR}: {error}") from None
    if not live:
        raise BadInput(f"No model is live in the workspace in {settings.DATA_DIR}. {WAYS_ON}")
    chosen = [version for version in live if project in (None, version.project.name, str(version.project.pk))]
    if len({version.project.pk for version in chosen}) != 1:
        projects = listed(sorted({f"{version.project.pk}: {version.project.name}" for version in live}))
        raise BadInput(f"Give --project the name or number of one project with live models: {projects}.")
    return chosen
