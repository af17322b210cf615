"""A lead's page for disagreements. Raters are unnamed there, so that a ruling weighs words and not people."""

from collections import Counter
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from accounts.errors import Refused
from accounts.models import Project, User
from accounts.pages import Request, load, posted
from accounts.permissions import Permission
from annotation.actions.rulings import rule
from annotation.forms.labelling import PlaceForm, RulingForm
from annotation.models import Gate, Note, Ruling
from annotation.queries import answers
from annotation.queries.cards import shown, wording
from annotation.queries.disputes import Disputes
from annotation.queries.plans import by_item
from annotation.views.desk import waiting_for_masks
from catalog.erased import is_erased
from catalog.models import Item

# More raters than this are counted by answer, and only those who marked words get a card.
SIDE_BY_SIDE = 4


@never_cache
def adjudicate(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADJUDICATE)
    context = _take_ruling(request) if request.method == "POST" else {}
    place = PlaceForm(request.GET)
    skip, back = (place.cleaned_data[key] or 0 if place.is_valid() else 0 for key in ("skip", "back"))
    waiting = Disputes(project)
    own = _own_rulings(project, request.user)
    back = 0 if context else min(back, len(own))
    skip = skip if skip < len(waiting) else 0
    context |= {"left": len(waiting), "skip": skip, "back": back, "earlier": back < len(own)}
    if back:
        ruling = own[back - 1]
        context |= {"ruling": ruling, **_showing(ruling.gate, ruling.item_id)}
    elif pairs := waiting[skip : skip + 2]:
        context |= _showing(*pairs[0])
        for gate, item in pairs[1:]:
            context["upcoming"] = shown(Item.objects.get(pk=item), gate.batch)
    return render(request, "annotation/adjudicate.html", context)


def _take_ruling(request: Request) -> dict[str, Any]:
    try:
        sent = posted(request, RulingForm)
        gate = get_object_or_404(Gate, question__project=request.project, pk=sent.pop("gate"))
        obstacle = rule(gate, sent.pop("item"), **sent, actor=request.user)
    except Refused as refusal:
        return {"refusal": refusal}
    return {
        "saved": gate.question.answers[sent["answer"]],
        "refusal": obstacle and f"Your ruling is saved. {obstacle}",
    }


def _own_rulings(project: Project, lead: User) -> list[Ruling]:
    """Their standing rulings on the last few items, newest first."""
    # By way of their own rulings, newest first, which needs no sorting however many there are.
    theirs = by_item(Ruling.objects.all(), "gate", "lead")
    gates = list(Gate.objects.filter(question__project=project).values_list("pk", flat=True))
    later = theirs.filter(
        item=OuterRef("item"), gate_no=OuterRef("gate"), lead_no=lead.pk, pk__gt=OuterRef("pk")
    )
    standing = theirs.filter(~Exists(later), lead=lead, gate_no__in=gates)
    last = standing.select_related("gate__batch", "gate__question").order_by("-pk")[:20]
    gone = Item.objects.filter(is_erased(), pk__in=[ruling.item_id for ruling in last]).in_bulk()
    return [ruling for ruling in last if ruling.item_id not in gone]


def _showing(gate: Gate, item_id: int) -> dict[str, Any]:
    item = Item.objects.select_related("masking").get(pk=item_id)
    if (seen := shown(item, gate.batch)) is None:
        return {"waiting": waiting_for_masks(gate.batch)}
    labels = answers.voices([gate.pk], [item_id]).select_related("rater").order_by("-answer", "pk")
    votes = Counter(label.answer for label in labels)
    summed = not gate.sample_size and (len(labels) > SIDE_BY_SIDE or item.kind != Item.Kind.TEXT)
    return {
        "gate_id": gate.pk,
        "item": item,
        "shown": seen,
        "tally": [(name, votes[index]) for index, name in gate.question.choices] if summed else None,
        "consensus": None if gate.sample_size else gate.verdicts.filter(item=item, waiting=True).first(),
        "question": gate.question,
        "guideline": gate.question.guideline,
        "sides": [
            {
                "answer": gate.question.answers[label.answer],
                "imported": bool(gate.sample_size) and label.rater.user_id is None,
                "words": wording(seen.text, seen.names, label.spans) if label.spans else "",
            }
            for label in labels
            if not summed or (label.spans and seen.text)
        ],
        "flags": gate.batch.notes.filter(item=item, kind=Note.Kind.FLAG).order_by("pk"),
    }
