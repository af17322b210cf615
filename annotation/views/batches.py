from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from annotation.actions import batches
from annotation.actions.gate import set_rater_aside
from annotation.forms.labelling import RoundForm, SetAsideForm
from annotation.models import Gate, Rater
from annotation.queries import answers, history, work


def batch(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.READ)
    context: dict[str, Any] = {"gate": gate, "question": gate.question, "items": gate.batch.items.count()}
    latest = gate.latest
    if gate.state == Gate.State.LABELLING or latest is None:
        # No figure shows while labels are still coming: whoever reads this page may be a rater too.
        linguists = work.linguists_for(gate.batch).count()
        context |= {"progress": work.progress(gate), "missing": max(0, gate.batch.raters_needed - linguists)}
        return render(request, "annotation/batch_labelling.html", context)

    raters = {str(rater.pk): rater for rater in history.raters(gate)}
    agreement = latest.agreement
    context |= {
        "agreement": agreement,
        "suspects": sorted((raters[pk] for pk in agreement["suspects"]), key=str),
        "without": [
            {**row, "rater": raters[row["rater"]], "suspect": row["rater"] in agreement["suspects"]}
            for row in agreement["without"]
        ],
        "pairs": [
            {**pair, "raters": [raters[pk] for pk in pair["raters"]]} for pair in agreement["pairs"][:500]
        ],
        "source": history.provenance(gate),
        "may_grow": history.may_grow(gate),
        "next_round": gate.next_round,
        "disputes": answers.disputed(gate).count() if gate.state == Gate.State.OPEN else 0,
    }
    return render(request, "annotation/batch.html", context)


@require_POST
def set_aside(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.DECIDE)
    sent = posted(request, SetAsideForm)
    rater = get_object_or_404(Rater, project=gate.project, pk=sent["rater"])
    set_rater_aside(gate, rater, sent["reason"], actor=request.user)
    return redirect(gate)


def fresh_round(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.STEER)
    initial = {"guideline": gate.question.guideline.text, "raters": max(2, gate.batch.raters_needed)}
    return form_page(
        request,
        bind(request, RoundForm, initial=initial),
        lambda **values: batches.fresh_round(gate, **values, actor=request.user),
        question=gate.question,
        title="Start a fresh round",
        lead=f"Make the guideline clearer where raters differed. Linguists then label all of {gate} again.",
        button="Start the round",
    )
