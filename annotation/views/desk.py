"""The pages that linguists use. They show no batch's name, no item's purpose and no model's answer."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, load, posted
from accounts.permissions import Permission
from annotation.actions import queue, rulings
from annotation.forms.labelling import AnswerForm
from annotation.models import Gate
from annotation.queries import answers, work
from catalog.models import Item


def _take_answer(request: Request, save: Callable[..., None]) -> dict[str, Any]:
    """Save a posted answer, and say how that went."""
    if request.method != "POST":
        return {}
    try:
        sent = posted(request, AnswerForm)
        gates = Gate.objects.filter(question__project=request.project).select_related("question__project")
        gate = get_object_or_404(gates, pk=sent["gate"])
        save(gate, sent["item"], sent["answer"], sent["guideline"])
    except Refused as refusal:
        return {"refusal": refusal}
    return {"saved": gate.question.answers[sent["answer"]], "last_batch": gate.batch_id}


def _showing(gate: Gate, item: Item) -> dict[str, Any]:
    return {"gate_id": gate.pk, "item": item, "question": gate.question, "guideline": gate.question.guideline}


@never_cache
def desk(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.LABEL)
    context = _take_answer(
        request,
        lambda gate, item, answer, seen: queue.submit(gate, item, answer, guideline=seen, actor=request.user),
    )
    if slot := queue.claim(project, actor=request.user, prefer=context.get("last_batch")):
        context |= _showing(Gate.objects.select_related("question").get(batch=slot.batch_id), slot.item)
        # Counting what is left reads the whole queue, so between page loads the browser carries the count.
        carried = request.POST.get("left", "")
        counted = int(carried) - 1 if carried.isdecimal() and len(carried) < 10 and "saved" in context else 0
        context["left"] = counted if counted > 20 else work.waiting_for(request.user, project)
    return render(request, "annotation/desk.html", context)


@never_cache
def adjudicate(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADJUDICATE)
    context = _take_answer(
        request, lambda gate, item, answer, _: rulings.rule(gate, item, answer, actor=request.user)
    )
    if waiting := work.disputes(project):
        gate, item = waiting[0]
        given = Counter(answers.votes(answers.counted(gate).filter(item=item))[item].values())
        context |= _showing(gate, Item.objects.get(pk=item))
        context["left"] = len(waiting)
        context["votes"] = [(name, given[index]) for index, name in gate.question.choices if given[index]]
    return render(request, "annotation/adjudicate.html", context)
