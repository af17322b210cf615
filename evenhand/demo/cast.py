"""The demo's project and its simulated people."""

from django.contrib.auth.hashers import make_password
from django.core.management import CommandError
from django.db import transaction

from accounts.actions.projects import create_project, grant, set_roles
from accounts.models import Project, Role, User
from catalog.actions import create_question
from catalog.models import ModelVersion, Question
from evenhand.demo import texts
from jobs.actions import retry
from jobs.models import Job

RATERS = ("a", "b", "c")


def _email(part: str) -> str:
    return f"{part}@demo.invalid"


def member(part: str) -> User:
    """Whoever plays a role, or one of the RATERS."""
    return User.objects.get(email=_email(part), simulated=True)


def role_of(user: User) -> str:
    return user.email.partition("@")[0]


def question() -> Question | None:
    return Question.objects.filter(project__is_demo=True).order_by("pk").first()


def told() -> bool:
    """Whether the story has been played to its end, with the retrained model audited."""
    retrained = ModelVersion.objects.filter(question__project__is_demo=True, dataset__trial=False)
    return retrained.exclude(audits=None).exists()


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
    project = create_project("Performance feedback", actor=admin)
    project.is_demo = True
    project.save()
    for role in Role:
        if role != Role.ADMIN:
            grant(project, hire(role, f"Demo {role.label.lower()}"), [role])
    for letter in RATERS:
        grant(project, hire(letter, f"Simulated rater {letter.upper()}"), [Role.LINGUIST])
    set_roles(project, admin, [Role.ADMIN], actor=admin)
    create_question(
        project,
        name="Personality",
        prompt="Does this comment on personality?",
        kind=Question.Kind.YES_NO,
        answers=texts.ANSWERS,
        flagged=[1],
        guideline=texts.guideline(),
        actor=admin,
    )
    return admin
