"""The starter pack's page: what can be added, and where each added part stands."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse

from accounts.models import Project
from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from annotation.models import Gate
from engine import starter
from retraining.actions.starter import BATCHES, add_starter


class StarterForm(forms.Form):
    questions = forms.MultipleChoiceField(
        choices=[(name, name) for name in starter.QUESTIONS],
        error_messages={"required": "Tick at least one question."},
    )


def offer(name: str) -> dict[str, Any]:
    sizes = {part: len(starter.sentences(name, part)) for part in starter.PARTS}
    return {"name": name, "prompt": starter.PROMPTS[name], "guideline": starter.guideline(name), **sizes}


def starter_pack(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)

    def add(questions: list[str]) -> str:
        added = add_starter(project, questions, actor=request.user)
        messages.success(request, f"Added {', '.join(map(str, added))}. Next, start the spot checks.")
        return request.path

    titles = [title for title, _ in BATCHES.values()]
    gates = Gate.objects.filter(batch__project=project, batch__name__in=titles, batch__previous=None)
    added = list(gates.select_related("batch", "question").order_by("question", "pk"))
    names = {question.name.casefold() for question in project.questions.all()}
    # By their wording too, since a question can be renamed.
    prompts = {gate.question.prompt for gate in added}
    lacking = [name for name, prompt in starter.PROMPTS.items() if prompt not in prompts]
    return form_page(
        request,
        bind(request, StarterForm),
        add,
        "retraining/starter.html",
        gates=added,
        offers=[offer(name) for name in lacking if name not in names],
        taken=[name for name in lacking if name in names],
    )
