from collections.abc import Sequence

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from catalog.models import Guideline, Question
from engine.formats import fold

MOST_ANSWERS = 9


def _check(question: Question) -> None:
    answers = question.answers
    if not 2 <= len(answers) <= MOST_ANSWERS:
        raise Refused(f"A question needs from 2 to {MOST_ANSWERS} answers, one for each number key.")
    if len({fold(answer) for answer in answers}) < len(answers):
        raise Refused("Two of the answers are the same. Give each a name of its own.")
    if not set() < set(question.flagged) < set(range(len(answers))):
        raise Refused("At least one answer must count as a flag, and at least one must not.")
    if question.project.questions.filter(name__iexact=question.name).exclude(pk=question.pk).exists():
        raise Refused(f"This project already has a question named {question.name}.")


@transaction.atomic
def create_question(
    project: Project,
    *,
    name: str,
    prompt: str,
    kind: str,
    answers: Sequence[str],
    flagged: Sequence[int],
    guideline: str,
    actor: User,
) -> Question:
    require(actor, Permission.ADMINISTER, project)
    question = Question(
        project=locked(project),
        name=name,
        prompt=prompt,
        kind=kind,
        answers=list(answers),
        flagged=list(flagged),
    )
    _check(question)
    question.save()
    Guideline.objects.create(question=question, version=1, text=guideline, author=actor)
    record(actor, "question.created", question, f"Created the question {name}.")
    return question


@transaction.atomic
def reword_question(
    question: Question, *, name: str, prompt: str, answers: Sequence[str], actor: User
) -> None:
    """Rename a question and its answers. Every label keeps its meaning."""
    require(actor, Permission.ADMINISTER, question.project)
    locked(question.project)
    before = list(question.answers)
    places = {fold(answer): place for place, answer in enumerate(before)}
    moved = any(places.get(fold(answer), place) != place for place, answer in enumerate(answers))
    if len(answers) != len(before) or moved:
        raise Refused("Moving an answer would change what its labels mean. Rename it, or add a new question.")
    question.name, question.prompt, question.answers = name, prompt, list(answers)
    _check(question)
    question.save()
    renamed = "".join(f" {old} is now {new}." for old, new in zip(before, answers, strict=True) if old != new)
    record(actor, "question.reworded", question, f"Reworded the question {name}.{renamed}")


@transaction.atomic
def revise_guideline(question: Question, text: str, *, actor: User) -> Guideline:
    """The guideline with this text: a new version, unless the words are those of the latest."""
    require(actor, Permission.GUIDE, question.project)
    latest = locked(question).guideline
    if text.split() == latest.text.split():
        return latest
    revised = Guideline.objects.create(question=question, version=latest.version + 1, text=text, author=actor)
    record(
        actor,
        "guideline.revised",
        question,
        f"Revised the guideline of {question} to version {revised.version}.",
    )
    return revised
