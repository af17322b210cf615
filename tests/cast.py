"""A standing project with one question and a person for each role, and files to upload to it."""

import csv
import io
import random

from django.test import Client

from accounts.actions.projects import create_project, grant, set_roles
from accounts.models import Role, User
from annotation.actions import queue
from annotation.actions.uploads import upload
from catalog.actions import create_question
from engine.formats import read_sheet
from engine.language import names, templates
from evenhand.demo import texts
from jobs.inline import drain

PASSWORD = "a long test password"
ANSWERS = ["No", "Yes"]


def person(name, **fields):
    user = User(name=name, email=f"{name.lower()}@example.test", **fields)
    user.set_password(PASSWORD)
    user.save()
    return user


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def csv_file(rows, header=("item", "text", "rater", "label")):
    file = io.StringIO()
    csv.writer(file).writerows([header, *rows])
    return file.getvalue().encode()


def two_raters(table, prefix="t"):
    """Rows in which raters a and b give the counts [[no-no, no-yes], [yes-no, yes-yes]]."""
    pairs = [(a, b) for a in (0, 1) for b in (0, 1) for _ in range(table[a][b])]
    return [
        (f"{prefix}{number}", f"Sample {prefix} {number}", rater, ANSWERS[answer])
        for number, pair in enumerate(pairs)
        for rater, answer in zip("ab", pair, strict=True)
    ]


def with_a_careless_rater(rows):
    """The same rows, and a rater c who contradicts a on every other item."""
    firsts = [row for row in rows if row[2] == "a"]
    careless = [
        (item, text, "c", ANSWERS[ANSWERS.index(label) ^ number % 2])
        for number, (item, text, _, label) in enumerate(firsts)
    ]
    return rows + careless


def feedback(part, start=0, stop=None):
    """The demo's model-written sentences with names filled in, each with its answer."""
    return [
        (templates.parse(text).render(*names.any_person(random.Random(text))), ANSWERS[answer])
        for text, answer in texts.sentences(part)[start:stop]
    ]


def agreed(sentences, prefix=""):
    """Rows in which two simulated raters give each sentence its answer."""
    return [
        (f"{prefix}{n}", text, rater, answer) for n, (text, answer) in enumerate(sentences) for rater in "ab"
    ]


def finish_jobs():
    for job in drain():
        assert job.state == "done", f"{job}: {job.error}"


class Cast:
    def __init__(self):
        self.admin = person("Admin", is_owner=True)
        self.project = create_project("Reviews", actor=self.admin)
        set_roles(self.project, self.admin, [Role.ADMIN], actor=self.admin)
        self.manager = self.member("Manager", Role.MANAGER)
        self.lead = self.member("Lead", Role.LEAD)
        self.reviewer = self.member("Reviewer", Role.REVIEWER)
        self.ann, self.ben, self.cal = (self.member(name, Role.LINGUIST) for name in ("Ann", "Ben", "Cal"))
        self.question = self.ask("Personality")

    def member(self, name, *roles):
        user = person(name)
        grant(self.project, user, roles)
        return user

    def ask(self, name, kind="yes_no", answers=ANSWERS, flagged=(1,)):
        return create_question(
            self.project,
            name=name,
            prompt="Does this comment on personality?",
            kind=kind,
            answers=answers,
            flagged=flagged,
            guideline="Character, not conduct.",
            actor=self.admin,
        )

    def upload(self, rows, header=("item", "text", "rater", "label"), question=None, **options):
        """Upload rows as the admin, and return the first batch's gate."""
        options = {"name": "file.csv", "purpose": "training", "raters": 2, "actor": self.admin} | options
        return upload(
            question or self.question, read_sheet(csv_file(rows, header), "file.csv"), **options
        ).gates[0]

    def upload_texts(self, texts, **options):
        return self.upload([[text] for text in texts], header=["text"], **options)

    def label_all(self, rater, answer):
        """Have `rater` work through their queue, calling `answer` with each item."""
        while slot := queue.claim(self.project, actor=rater):
            queue.submit(slot.batch.gates.get(), slot.item_id, answer(slot.item), actor=rater)
