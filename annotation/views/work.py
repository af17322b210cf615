"""The pages on which a lead organises the work. They show no answer, and a batch's name only to readers."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.models import Project, User
from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from annotation.actions import calibration as calibrating
from annotation.actions import organising
from annotation.forms.labelling import AdmitForm, AssignForm, CloseForm, PersonForm, ReferenceForm
from annotation.models import Gate
from annotation.queries import overview, probes
from annotation.queries.cards import noun
from annotation.queries.work import active_linguists, title


def work(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ORGANISE)
    batches = overview.batches(project, request.permissions)
    context = {
        "labelling": [row for row in batches if row["gate"].state == Gate.State.LABELLING],
        "ended": [row for row in batches if row["gate"].state != Gate.State.LABELLING],
        "people": overview.people(project),
        "linguists": list(active_linguists(project).order_by("name")),
        "notes": overview.open_notes(request.user, project).count(),
    }
    return render(request, "annotation/work.html", context)


@require_POST
def change_rater(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ORGANISE)
    sent = posted(request, PersonForm)
    people = User.objects.filter(pk__in=[row["person"].pk for row in overview.people(project)])
    person = get_object_or_404(people, pk=sent["person"])
    if sent["successor"] is not None:
        successor = get_object_or_404(people, pk=sent["successor"])
        organising.reassign(project, person, successor, actor=request.user)
        messages.success(request, f"{successor} takes the place of {person}, whose labels stay.")
    else:
        organising.set_active(project, person, sent["active"], actor=request.user)
        messages.success(request, f"{person} gets {'work again' if sent['active'] else 'no more work'}.")
    return redirect("work", pk)


def _after(request: Request, gate: Gate) -> str:
    reads = Permission.READ in request.permissions
    return gate.get_absolute_url() if reads else reverse("work", args=[gate.project.pk])


def _page(
    request: Request, gate: Gate, form: forms.Form, act: Callable[..., None], done: str, **context: Any
) -> HttpResponse:
    name = title(gate.batch, request.permissions)

    def save(**values: Any) -> str:
        act(gate.batch, **values, actor=request.user)
        messages.success(request, done.format(name))
        return _after(request, gate)

    context["title"] = context["title"].format(name)
    return form_page(request, form, save, gate=gate, question=gate.question, **context)


def assign(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ORGANISE)
    batch = gate.batch
    initial = {"people": batch.assignees.all(), "priority": batch.priority, "masked": batch.masked}
    form = bind(
        request, AssignForm, linguists=active_linguists(gate.project).order_by("name"), initial=initial
    )
    lead = f"Each {noun(batch)} needs {batch.raters_needed} of its linguists."
    return _page(
        request, gate, form, organising.assign, "{} is assigned.", title="Assign {}", lead=lead, button="Save"
    )


def calibration(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ORGANISE)
    batch, references = gate.batch, probes.references_for(gate.batch).order_by("-pk").in_bulk()
    tested = bool(batch.round_size or batch.gold_every)
    lead = "" if tested else "Both are off. Choose a reference to turn them on."
    if not references:
        lead = "No batch has passed the gate yet. Label a small pilot first, as a reference."
    form = bind(
        request,
        ReferenceForm,
        references=[(each.pk, title(each, request.permissions)) for each in references.values()],
        initial={
            "reference": batch.reference_id,
            "round_size": batch.round_size if tested else 10,
            "pass_mark": batch.pass_mark,
            "gold_every": batch.gold_every if tested else 20,
        },
    )
    return _page(
        request,
        gate,
        form,
        lambda batch, reference, **values: calibrating.set_reference(
            batch, references.get(reference), **values
        ),
        "Calibration and gold are saved for {}.",
        template="annotation/calibration.html",
        title="Calibration and gold for {}",
        lead=lead,
        button="Save",
        seats=overview.seats(batch, request.user),
    )


@require_POST
def admit(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ORGANISE)
    sent = posted(request, AdmitForm)
    calibrating.admit(
        get_object_or_404(gate.batch.seats, pk=sent["seat"]), sent["reason"], actor=request.user
    )
    return redirect("calibration", pk)


def close(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ORGANISE)
    lead = f"{noun(gate.batch).capitalize()}s that lack two labels are left out and counted."
    lead += " If the gate stays shut, you can resume."
    if gate.batch.gates.filter(watched=True).exists():
        lead += (
            " Someone has seen its kappa, so the gate opens only if the whole 95% interval is high enough."
        )
    form = bind(request, CloseForm)
    return _page(
        request,
        gate,
        form,
        organising.close,
        "{} has ended.",
        title="End {} early",
        lead=lead,
        button="End the batch",
    )


@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ORGANISE)
    organising.resume(gate, actor=request.user)
    return redirect(_after(request, gate))
