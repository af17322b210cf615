"""Adding many items and labels to the demo's question at once, as the actions would have left them.

Half of the items are in one batch that 50 simulated raters have labelled 80% of. The others came with their
labels and have passed the gate: one batch with two raters, and 20 small ones with four. There are two labels
for each item in all, and a lead has ruled on one item in 100. Every item has two groups.
"""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from accounts import chain, seals
from accounts.actions.projects import grant
from accounts.models import Event, Role, Seal, User
from annotation.actions import batches, slots
from annotation.actions.gate import check
from annotation.actions.sitting import rater_for
from annotation.models import Batch, Gate, Intake, Label, Masking, Origin, Rater, Ruling, Slot, Turn
from annotation.queries.answers import differing
from benchmarks.labelling.common import NAMES, Workload, expect
from catalog.bulk import insert
from catalog.groups import recount, take_in
from catalog.items import item_key
from catalog.models import Item, Question
from engine.learning.families import family_key
from evenhand.demo import cast

RATERS = 50
LABELLED = 0.8
SMALL_BATCHES = 20
SLIPS = 0.04
GROUPS = [{"site": site, "shift": shift} for site in "ABCDE" for shift in ("day", "night")]


def fill(question: Question, size: int) -> dict[str, int]:
    """Returns the gates that are `labelling`, and `open`, with the most labels."""
    draw = random.Random(0)
    with transaction.atomic():
        if connection.vendor == "postgresql":
            # Checking each of ten million foreign keys would take most of the benchmark's time.
            connection.cursor().execute("SET LOCAL session_replication_role = replica")
        items = _items(question, Workload(size).texts)
        half, part = size // 2, size // 10 // SMALL_BATCHES
        rest = items[half + SMALL_BATCHES * part :]
        gates = [imported(question, rest, 2, draw)]
        gates += [
            imported(question, items[start : start + part], 4, draw)
            for start in range(half, half + SMALL_BATCHES * part, part)
        ]
        labelling = _being_labelled(question, items[:half], draw)
    if connection.vendor == "postgresql":
        # Autovacuum would have kept up with the months that this stands for.
        connection.cursor().execute("VACUUM ANALYZE")
    for gate in gates:
        check(gate)
    _rule(gates[0], size // 100)
    sealed = None
    while sealed != (sealed := Seal.objects.count()):
        seals.sweep()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
    return {"labelling": labelling.pk, "open": gates[0].pk}


def _items(question: Question, texts: Sequence[str]) -> list[int]:
    before = Item.objects.latest("pk").pk
    groups = [GROUPS[n % len(GROUPS)] for n in range(len(texts))]
    take_in(question.project, GROUPS)
    recount(question.project, come=groups)
    rows = (
        (item_key(str(n), text), str(n), text, family_key(text), json.dumps(groups[n]))
        for n, text in enumerate(texts)
    )
    insert(Item, ["key", "source_id", "text", "family", "groups"], rows, project=question.project_id)
    items = list(Item.objects.filter(pk__gt=before).order_by("pk").values_list("pk", flat=True))
    spans = {name: f"[[0, {len(name)}]]" for name in NAMES}
    insert(
        Masking, ["item", "names"], zip(items, (spans[text.partition(" ")[0]] for text in texts), strict=True)
    )
    return items


def _start(question: Question, name: str, raters: int) -> Gate:
    admin = cast.member(Role.ADMIN)
    return batches.start_batch(question, name=name, purpose="training", raters=raters, actor=admin)


def _answer(item: int, draw: random.Random) -> int:
    return int(item % 3 == 0) ^ (draw.random() < SLIPS)


def imported(question: Question, items: Sequence[int], raters: int, draw: random.Random) -> Gate:
    gate = _start(question, f"Import of {len(items):,} from {items[0]}", raters)
    batches.add_items(gate.batch, items)
    named = question.project.raters.filter(user=None, origin=Origin.SIMULATION)
    ids = [
        named.get_or_create(project=question.project, name=f"Simulated {n}", origin=Origin.SIMULATION)[0].pk
        for n in range(raters)
    ]
    rows = ((item, rater, _answer(item, draw)) for item in items for rater in ids)
    insert(Label, ["item", "rater", "answer"], rows, gate=gate.pk, origin=Origin.SIMULATION)
    Intake.objects.create(gate=gate, labels=len(items) * raters)
    Batch.objects.filter(pk=gate.batch_id).update(masks_due=False)
    return gate


def _crowd(question: Question) -> list[Rater]:
    people = [
        User.objects.create(name=f"Simulated linguist {n}", email=f"{n}@load.invalid", simulated=True)
        for n in range(RATERS)
    ]
    for person in people:
        grant(question.project, person, [Role.LINGUIST])
    return [rater_for(question.project, person) for person in people]


def _being_labelled(question: Question, items: Sequence[int], draw: random.Random) -> Gate:
    gate, raters = _start(question, f"Queue of {len(items):,}", 2), [rater.pk for rater in _crowd(question)]
    batch, last = gate.batch_id, int(LABELLED * len(items))
    batches.add_items(gate.batch, items)
    order = list(enumerate(draw.sample(items, len(items)), 1))
    done = [(item, position, rater) for position, item in order[:last] for rater in draw.sample(raters, 2)]
    insert(Slot, ["item", "position", "rater"], sorted(done), batch=batch, done=True)
    insert(Slot, ["item", "position"], sorted(2 * [(item, at) for at, item in order[last:]]), batch=batch)
    insert(Turn, ["item", "rater"], ((item, rater) for item, _, rater in done), batch=batch, state="answered")
    now, guideline = timezone.now(), question.guideline.pk

    def labels() -> Iterator[tuple[Any, ...]]:
        for item, _, rater in done:
            answer = _answer(item, draw)
            yield (
                item,
                rater,
                answer,
                seals.mark([now, gate.pk, item, rater, answer, "simulation", guideline]),
            )

    same = {"gate": gate.pk, "origin": Origin.SIMULATION, "guideline": guideline, "created_at": now}
    insert(Label, ["item", "rater", "answer", "mark"], labels(), **same)
    gate.batch.count_in(needed=2 * len(items))
    for rater, given in Counter(rater for *_, rater in done).items():
        slots.tally(batch, rater, given=given, skipped=0)
    Batch.objects.filter(pk=batch).update(masks_due=False, priority=Batch.Priority.HIGH)
    return gate


@transaction.atomic
def _rule(gate: Gate, count: int) -> None:
    lead, items = cast.member(Role.LEAD), [row["item"] for row in differing([gate.pk])[:count]]
    gate.refresh_from_db()
    expect(gate.state == Gate.State.OPEN and len(items) == count, "an open gate with disagreements")
    insert(Ruling, ["item"], zip(items), gate=gate.pk, answer=1, lead=lead.pk)
    about = {"subject": f"annotation.gate:{gate.pk}", "url": gate.get_absolute_url(), "project": gate.project}
    events = [
        Event(actor=lead, action="item.ruled", summary=f"Ruled on item {item} in {gate}.", **about)
        for item in items
    ]
    for event in events:
        event.sha256 = chain.fingerprint(event)
    Event.objects.bulk_create(events)
    chain.extend(gate.project.pk)
