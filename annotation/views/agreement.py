"""The agreement page. Whoever has open work in the batch gets none of its figures."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from accounts.pages import Request, load
from accounts.permissions import Permission, denied
from annotation.actions.gate import watch
from annotation.models import Gate
from annotation.queries import work
from annotation.queries.agreement import figures, names, scale_use, warning
from annotation.queries.answers import THE_IMPORT
from annotation.queries.cards import noun

WIDEST_MATRIX = 30


def named(agreement: dict[str, Any], raters: dict[str, str]) -> dict[str, Any]:
    """An agreement, with the rows for kappa without each rater. One of two cannot be left out."""
    rows = agreement["without"] if len(agreement["without"]) > 2 else []
    suspects = [key for key in agreement["suspects"] if key != str(THE_IMPORT)]
    return {
        "agreement": agreement,
        "suspects": sorted(raters[key] for key in suspects),
        "without": [
            {**row, "key": row["rater"], "rater": raters[row["rater"]], "suspect": row["rater"] in suspects}
            for row in rows
            if row["rater"] != str(THE_IMPORT)
        ],
    }


def opened(request: Request, pk: int) -> tuple[Gate, dict[str, Any]]:
    """A gate whose raters' figures this person may read, and what such a page says of it."""
    gate = load(request, Gate, pk, Permission.VIEW)
    if not request.permissions & {Permission.READ, Permission.ADJUDICATE}:
        raise denied(Permission.READ)
    name = work.title(gate.batch, request.permissions)
    return gate, {"gate": gate, "question": gate.question, "name": name}


@never_cache
def agreement(request: Request, pk: int) -> HttpResponse:
    gate, context = opened(request, pk)
    context["live"] = gate.state == Gate.State.LABELLING
    if gate.batch_id in work.blind_to(request.user, gate.project):
        return render(request, "annotation/agreement.html", context | {"blind": True})

    found, raters = figures(gate), names(gate)
    if context["live"] and not gate.watched and found["agreement"]["kappa"] is not None:
        watch(gate, actor=request.user)
    answers, sides = gate.question.answers, found["sides"]
    context |= {
        **named(found["agreement"], raters),
        "items": gate.batch.size,
        "warning": warning(gate) if context["live"] else "",
        "noun": noun(gate.batch),
        "scale": scale_use(gate),
        "drift": found["drift"],
        "matrix": _matrix(found["agreement"], raters),
        "confusion": list(zip(answers, found["confusion"], strict=True)),
        "rows": sides and raters[sides[0]],
        "columns": sides and (raters[sides[1]] if len(sides) == 2 else "the linguists"),
    }
    return render(request, "annotation/agreement.html", context)


def _matrix(agreement: dict[str, Any], raters: dict[str, str]) -> list[tuple[str, list[Any]]]:
    """A row for each of the busiest raters, with their pair with each of the others, if they share items."""
    busiest = sorted(agreement["without"], key=lambda row: -row["labels"])[:WIDEST_MATRIX]
    keys = sorted((row["rater"] for row in busiest), key=raters.__getitem__)
    pairs = {frozenset(pair["raters"]): pair for pair in agreement["pairs"]}
    return [(raters[one], [pairs.get(frozenset((one, other))) for other in keys]) for one in keys]
