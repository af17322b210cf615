"""The untimed steps, in a process on the benchmark's workspace: making people, and filling the queue."""

# ruff: noqa: E402
import json
import sys
from typing import Any

import django

django.setup()

from django.core.management import call_command
from django.db import transaction
from django.test import Client

from accounts.actions.projects import create_project, grant, set_roles
from accounts.models import Role, User
from annotation.actions import masks
from annotation.actions.slots import tally
from annotation.models import Gate, Label, Turn
from benchmarks.labelling.common import ANSWERS
from catalog.actions import create_question
from catalog.bulk import chunks, insert


def people() -> dict[str, Any]:
    # Language models are downloaded once for each machine, which is no part of an import.
    call_command("fetch", stdout=sys.stderr)
    admin, *linguists = users = [
        User.objects.create(name=f"Simulated {n}", email=f"{n}@example.test", is_owner=not n)
        for n in range(3)
    ]
    questions, cookies = [], []
    for name in ("Queue", "Labelled"):
        project = create_project(name, actor=admin)
        set_roles(project, admin, [Role.ADMIN], actor=admin)
        for linguist in linguists:
            grant(project, linguist, [Role.LINGUIST])
        question = create_question(
            project,
            name="Personality",
            prompt="Does this comment on personality?",
            kind="yes_no",
            answers=ANSWERS,
            flagged=[1],
            guideline="Character, not conduct.",
            actor=admin,
        )
        questions.append((project.pk, question.pk))
    for user in users:
        (browser := Client()).force_login(user)
        cookies.append({name: morsel.value for name, morsel in browser.cookies.items()})
    return {"questions": questions, "cookies": cookies}


@transaction.atomic
def fill(question: str, share: str) -> None:
    """Leave the rows that the two raters would, had they labelled that share of the queue."""
    gate = Gate.objects.get(question=int(question))
    slots = gate.batch.slots
    last = float(share) * gate.batch.items.count()
    for rater in gate.project.raters.all():
        theirs = slots.filter(rater=rater).values("item")
        free = slots.filter(rater=None, position__lte=last).exclude(item__in=theirs)
        taken = dict(free.order_by("position").values_list("item", "pk"))
        insert(Turn, ["item"], zip(taken), rater=rater.pk, batch=gate.batch_id, state="answered")
        labels = [(item, item % 2) for item in taken]
        insert(Label, ["item", "answer"], labels, gate=gate.pk, rater=rater.pk, origin="simulation")
        for ids in chunks(taken.values()):
            slots.filter(pk__in=ids).update(rater=rater, done=True)
        tally(gate.batch_id, rater.pk, given=len(taken), skipped=0)
    # By then the names would have been hidden far ahead of the raters.
    for ids in chunks(
        slots.filter(done=False, item__masking=None)
        .order_by("position")
        .values_list("item", flat=True)[:1000]
    ):
        masks.store(ids)


if __name__ == "__main__":
    steps: dict[str, Any] = {"people": people, "fill": fill}
    print(json.dumps(steps[sys.argv[1]](*sys.argv[2:])))
