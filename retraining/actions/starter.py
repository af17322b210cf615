"""Bringing the starter pack into a project. Its labels are a model's, so each part waits for a spot check."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from accounts.errors import Refused
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.actions.uploads import upload
from annotation.models import Origin
from catalog.actions import create_question
from catalog.models import Purpose, Question
from engine import starter
from engine.formats import read_sheet

RATER = "Starter pack"
# Each part's batch, and what its texts are for. Training comes last: a text in two parts stays in the first.
BATCHES = {
    "gold": ("Starter gold set, model-labelled", Purpose.GOLD),
    "suite": ("Starter audit templates, model-labelled", Purpose.AUDIT),
    "training": ("Starter training sentences, model-labelled", Purpose.TRAINING),
}


@transaction.atomic
def add_starter(project: Project, names: Sequence[str], *, actor: User) -> list[Question]:
    """Add these of the pack's questions, each with its guideline and a batch for each part."""
    require(actor, Permission.ADMINISTER, project)
    if not names or not set(names) <= set(starter.QUESTIONS):
        raise Refused(f"Choose one or more of: {', '.join(starter.QUESTIONS)}.")
    return [_add(project, name, actor) for name in starter.QUESTIONS if name in names]


def _add(project: Project, name: str, actor: User) -> Question:
    question = create_question(
        project,
        name=name.capitalize(),
        prompt=starter.PROMPTS[name],
        kind=Question.Kind.YES_NO,
        answers=starter.ANSWERS,
        flagged=[starter.ANSWERS.index("Yes")],
        guideline=starter.guideline(name),
        actor=actor,
    )
    for part, (title, purpose) in BATCHES.items():
        sheet = read_sheet(starter.part_file(name, part), f"{part}.tsv")
        signed = replace(sheet, votes=[vote._replace(rater=RATER) for vote in sheet.votes])
        upload(question, signed, name=title, purpose=purpose, raters=1, origin=Origin.MODEL, actor=actor)
    return question
