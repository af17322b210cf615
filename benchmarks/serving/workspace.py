"""The untimed steps, in a process on the benchmark's workspace: live models, tokens and texts to label."""

# ruff: noqa: E402
import json

import django

django.setup()

from accounts.models import Project, User
from annotation.actions.uploads import upload
from api.actions import create_token
from benchmarks.harness import tell
from benchmarks.labelling.workspace import people
from catalog import predict
from catalog.models import ModelVersion, Question, Release
from engine import starter
from engine.formats import read_sheet
from engine.starter import models

made = people()
project, question = made["questions"][0]
admin, served = User.objects.get(is_owner=True), Project.objects.create(name="Served")
served.memberships.create(user=admin, role="admin")
for name in starter.QUESTIONS:
    asked = served.questions.create(name=name, kind="yes_no", answers=starter.ANSWERS, flagged=[1])
    version = ModelVersion.objects.create(
        question=asked, number=1, launched_by=admin, **predict.store(models.classifier(name, tell))
    )
    Release.objects.create(question=asked, version=version, kind=Release.Kind.BASELINE, released_by=admin)
texts = "\n".join(["text", *(f"Ticket {number} was closed on time." for number in range(300))]).encode()
sheet = read_sheet(texts, "texts.csv")
upload(Question.objects.get(pk=question), sheet, name="Texts", purpose="training", raters=2, actor=admin)
_, token = create_token(served, name="Timing", purpose="serve", per_minute=1_000_000, actor=admin)
_, usual = create_token(served, name="Flood", purpose="serve", actor=admin)
print(
    json.dumps(
        {"token": token, "usual_token": usual, "cookies": made["cookies"][1], "desk": [project, question]}
    )
)
