from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.models import Role, User
from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission, people_who
from annotation.actions import batches, samples
from annotation.actions.gate import set_rater_aside
from annotation.forms.labelling import RelabelForm, ReviewForm, RoundForm, SetAsideForm
from annotation.models import Gate, Rater
from annotation.queries import agreement, disputes, history, lone, work
from annotation.queries.cards import noun
from annotation.views.agreement import named


def batch(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.READ)
    context: dict[str, Any] = {"gate": gate, "question": gate.question, "items": gate.batch.size}
    context["noun"] = noun(gate.batch)
    if gate.state == Gate.State.WITHDRAWN:
        return render(
            request, "annotation/batch_withdrawn.html", context | {"source": history.provenance(gate)}
        )
    latest = gate.latest
    if gate.state == Gate.State.LABELLING or latest is None:
        linguists = len(work.linguists_for(gate.batch))
        blind = gate.batch_id in work.blind_to(request.user, gate.project)
        context |= {
            "progress": work.progress(gate),
            "missing": max(0, gate.batch.raters_needed - linguists),
            "blind": blind,
            "warning": "" if blind else agreement.warning(gate),
        }
        return render(request, "annotation/batch_labelling.html", context)

    context |= {
        **named(latest.agreement, agreement.names(gate)),
        "scale": agreement.scale_use(gate),
        "source": history.provenance(gate),
        "may_grow": history.may_grow(gate),
        "may_resume": history.may_resume(gate),
        "next_round": gate.next_round,
        "spot_check": lone.offer(gate),
    }
    if gate.state == Gate.State.OPEN:
        context |= {
            "disputes": disputes.count(gate),
            "left_out": disputes.left_out(gate),
            "reviews": agreement.reviews(gate),
            "reviewers": User.objects.filter(
                memberships__project=gate.project, memberships__role=Role.REVIEWER
            ).exclude(pk__in=[request.user.pk, gate.batch.created_by_id]),
        }
    return render(request, "annotation/batch.html", context)


@require_POST
def spot_check(request: Request, pk: int) -> HttpResponse:
    return redirect(samples.spot_check(load(request, Gate, pk, Permission.STEER), actor=request.user))


def relabel(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.STEER)
    return form_page(
        request,
        bind(request, RelabelForm),
        lambda raters: samples.relabel(gate, raters=raters, actor=request.user),
        question=gate.question,
        title="Relabel the import",
        lead=f"Linguists label all of {gate} blind. The imported labels stay on the record, and never train.",
        button="Start relabelling",
    )


@require_POST
def review(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.STEER)
    sent = posted(request, ReviewForm)
    reviewer = get_object_or_404(people_who(Permission.VIEW, gate.project), pk=sent["reviewer"])
    samples.send_for_review(gate, reviewer, sent["size"], actor=request.user)
    return redirect(gate)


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
