"""A batch's consensus, and merging the levels of a scale."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from accounts.errors import Refused
from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from annotation.actions import merging
from annotation.queries import consensus
from annotation.queries.cards import caption, noun
from annotation.views.agreement import opened
from catalog.forms import MergeForm
from catalog.models import Item, Question


@never_cache
def batch_consensus(request: Request, pk: int) -> HttpResponse:
    gate, context = opened(request, pk)
    context["noun"] = noun(gate.batch)
    try:
        consensus.require_judged(gate, request.user)
    except Refused as refusal:
        return render(request, "annotation/consensus.html", context | {"refusal": refusal})
    context["raters"] = consensus.raters(gate)
    if Permission.READ in request.permissions:
        found = consensus.Verdicts(gate, request.user)
        page = Paginator(found, 50).get_page(request.GET.get("page"))
        items = Item.objects.in_bulk([each.item for each in page])
        context |= {
            "page": page,
            "rows": [(each, caption(items[each.item])) for each in page],
            "tied": found.tied,
            "ruled": found.ruled,
        }
    return render(request, "annotation/consensus.html", context)


def merge_levels(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.STEER)

    def save(name: str, levels: list[str]) -> Question:
        merged = merging.merge_levels(question, name=name, levels=levels, actor=request.user)
        messages.success(
            request, f"The labels of {question} are carried over, and each batch is gated afresh."
        )
        return merged

    return form_page(
        request,
        bind(request, MergeForm, question=question, suggested=request.GET.getlist("merge")),
        save,
        "annotation/merge.html",
        question=question,
        obstacle=merging.obstacle(question),
        title="Merge levels",
        button="Merge as a new version",
    )
