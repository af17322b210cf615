"""The demo's projects and its simulated people."""

from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.management import CommandError
from django.db import transaction

from accounts.actions.projects import create_project, grant, set_roles
from accounts.models import Project, Role, User
from catalog.actions import create_question
from catalog.models import Comparison, ModelVersion, Question
from catalog.speaker_confidence import QUESTION
from evenhand.demo import texts
from jobs.actions import retry
from jobs.models import Job

RATERS = ("a", "b", "c")
SIMULATED = (
    "These speakers are simulated, so there is no recording: each is a row of numbers. Here, a speaking rate "
    "over 2.6 with a pause ratio under 0.22 is usually High, and under 2.2 with over 0.28 is usually Low. "
    "The rest of this guideline, and the rubric, are as they would be for real recordings."
)


def _email(part: str) -> str:
    return f"{part}@demo.invalid"


def member(part: str) -> User:
    """Whoever plays a role, or one of the RATERS."""
    return User.objects.get(email=_email(part), simulated=True)


def role_of(user: User) -> str:
    return user.email.partition("@")[0]


def _first_questions() -> list[Question]:
    projects = Project.objects.filter(is_demo=True).order_by("pk")
    return [project.questions.earliest("pk") for project in projects]


def question() -> Question | None:
    return next(iter(_first_questions()), None)


def rated_question() -> Question | None:
    return next(iter(_first_questions()[1:]), None)


def told() -> bool:
    """Whether both stories have been played to their end: models trained and audited, methods compared."""
    trained = ModelVersion.objects.filter(question__project__is_demo=True, dataset__trial=False)
    audited = trained.exclude(audits=None).values("question__project").distinct().count()
    return audited == 2 and Comparison.objects.filter(dataset__question__project__is_demo=True).exists()


@transaction.atomic
def assemble() -> User:
    """Set the stage unless it is set, and return the admin."""
    if Project.objects.filter(is_demo=True).exists():
        admin = member(Role.ADMIN)
        if not told():
            # A build that stopped, perhaps for want of a network, carries on when it is started again.
            for job in Job.objects.filter(project__is_demo=True, state__in=["failed", "cancelled"]):
                retry(job, actor=admin)
        return admin
    if User.objects.exists():
        raise CommandError(
            "This workspace holds real accounts, and the demo lets anyone with its link act as an admin. "
            "Unset EVENHAND_DATA_DIR and DATABASE_URL, or point them at an empty workspace.",
            returncode=2,
        )

    def hire(part: str, name: str) -> User:
        return User.objects.create(
            email=_email(part),
            name=name,
            password=make_password(None),
            simulated=True,
            is_owner=part == Role.ADMIN,
        )

    admin = hire(Role.ADMIN, "Demo admin")
    others = [(hire(role, f"Demo {role.label.lower()}"), role) for role in Role if role != Role.ADMIN]
    others += [(hire(letter, f"Simulated rater {letter.upper()}"), Role.LINGUIST) for letter in RATERS]

    def start(name: str) -> Project:
        project = create_project(name, actor=admin)
        project.is_demo = True
        project.save()
        for user, role in others:
            grant(project, user, [role])
        set_roles(project, admin, [Role.ADMIN], actor=admin)
        return project

    create_question(
        start("Performance feedback"),
        name="Personality",
        prompt="Does this comment on personality?",
        kind=Question.Kind.YES_NO,
        answers=texts.ANSWERS,
        flagged=[1],
        guideline=texts.guideline(),
        actor=admin,
    )
    guideline = f"{SIMULATED}\n\n{QUESTION['guideline']}"
    confidence: dict[str, Any] = QUESTION | {"flagged": [2], "guideline": guideline}
    create_question(start("Simulated interviews"), **confidence, actor=admin)
    return admin
