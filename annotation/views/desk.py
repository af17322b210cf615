"""The desk. It shows no batch's name, no item's purpose or id, and nobody else's answer."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache

from accounts.errors import Refused
from accounts.evidence import digest
from accounts.models import Project
from accounts.pages import Request, load
from accounts.permissions import Permission
from accounts.prepared import prepared
from annotation.actions import masks, queue
from annotation.actions.sitting import Sitting, require_desk
from annotation.forms import exchange
from annotation.models import Batch, Gate, Turn
from annotation.queries import probes, work
from annotation.queries.cards import shown, standing_answers
from catalog.erased import is_erased
from catalog.models import Guideline, Item
from engine.errors import BadInput

# The item on show and two more, so that a quick rater never waits for the network.
IN_HAND = 3
RECENT = 20


@never_cache
def desk(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.VIEW)
    require_desk(request.user, project, request.permissions)
    # Unsaved answers wait in the browser under this name, so that none is ever saved as someone else's.
    owner = salted_hmac("desk", f"{project.pk} {request.user.pk}", algorithm="sha1").hexdigest()[:16]
    if request.method != "POST":
        return render(request, "annotation/desk.html", {"owner": owner})
    try:
        sent = exchange.read(request.body)
        if sent.owner not in ("", owner):
            raise Refused("Someone else has signed in here. Sign in as yourself to save your answers.")
        done = queue.exchange(project, sent.replies, wanted=IN_HAND, actor=request.user)
    except (BadInput, Refused) as error:
        return JsonResponse({"error": str(error)}, status=409 if isinstance(error, Refused) else 400)

    hand = Hand(done.sitting, sent.forms)
    body: dict[str, Any] = {
        "results": done.results,
        "open": [turn.pk for turn in done.turns],
        "cards": hand.cards([turn for turn in done.turns if turn.pk not in sent.have]),
    }
    if hand.unmasked:
        body["waiting"] = waiting_for_masks(hand.unmasked)
    if sent.recent:
        body["recent"] = _recent(hand)
    if sent.count or not done.turns:
        body["left"] = work.waiting_for(request.user, project)
    if not done.turns and _failed_calibration(done.sitting):
        body["notice"] = "You did not pass calibration for one batch. A lead can admit you to it."
    elif not done.turns and Permission.LABEL not in request.permissions:
        body["notice"] = "Your sample is complete. Its batch’s page shows how your answers compare."
    return JsonResponse({**body, "forms": hand.forms})


def waiting_for_masks(batch: Batch) -> str:
    job = masks.want(batch)
    if job.active:
        return "Hiding the names in the next texts. This takes a few seconds."
    return (
        "The job that hides names has stopped, so the next text cannot be shown. An admin can see why under "
        "Jobs, or a lead can turn masking off under Work."
    )


@prepared
def _with_names(item: int) -> QuerySet[Item]:
    return Item.objects.filter(pk=item).select_related("masking")


class Hand:
    """Turns as the browser shows them. Questions and guidelines go once, as a form that cards refer to."""

    def __init__(self, sitting: Sitting, known: Collection[str]) -> None:
        self.sitting, self.known = sitting, known
        self.forms: dict[str, str] = {}
        self.unmasked: Batch | None = None

    def cards(self, turns: Sequence[Turn]) -> list[dict[str, Any]]:
        """A card for each turn, up to the first whose names have yet to be found."""
        cards = []
        for turn in turns:
            gates, [item] = self.sitting.asked(turn), _with_names(turn.item_id)
            batch = gates[0].batch
            if (seen := shown(item, batch, turn.pk)) is None:
                self.unmasked = batch
                break
            html = render_to_string("annotation/desk/item.html", {"shown": seen})
            card = {"turn": turn.pk, "kind": item.kind, "form": self._form(gates), "html": html}
            cards.append(card | {"practice": turn.round} if turn.kind == Turn.Kind.CALIBRATION else card)
        return cards

    def _form(self, gates: list[Gate]) -> str:
        questions = [gate.question for gate in gates]
        latest = [max(self.sitting.guidelines[question.pk].values()) for question in questions]
        key = digest([latest, [(q.name, q.prompt, q.answers) for q in questions]])[:12]
        if key not in self.known and key not in self.forms:
            guidelines = Guideline.objects.in_bulk(latest)
            asked = [(question, guidelines[pk]) for question, pk in zip(questions, latest, strict=True)]
            self.forms[key] = render_to_string("annotation/desk/form.html", {"asked": asked})
        return key


def _recent(hand: Hand) -> list[dict[str, Any]]:
    """The last turns that can still be changed, oldest first, so that going back survives a reload."""
    sitting = hand.sitting
    past = sitting.rater.turns.filter(state__in=[Turn.State.ANSWERED, Turn.State.SKIPPED])
    turns = [
        turn
        for turn in reversed(past.order_by("-pk")[:RECENT])
        if turn.kind in (Turn.Kind.LABEL, Turn.Kind.GOLD) and turn.batch_id in sitting.batches
    ]
    gone = set(
        Item.objects.filter(is_erased(), pk__in=[turn.item_id for turn in turns]).values_list("pk", flat=True)
    )
    turns = [turn for turn in turns if turn.item_id not in gone]
    given = standing_answers(turns)
    return [card | {"given": given.get(card["turn"], {})} for card in hand.cards(turns)]


def _failed_calibration(sitting: Sitting) -> bool:
    tested = (gate.batch for gate, *_ in sitting.batches.values() if gate.batch.round_size)
    seats = (seat for batch in tested for seat in batch.seats.filter(rater=sitting.rater, admitted=False))
    return any(map(probes.has_failed, seats))
