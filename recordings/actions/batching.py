"""Stored recordings into batches, by the rules of any upload. Call it with the project locked."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from accounts.errors import Refused
from accounts.events import record
from accounts.models import User
from annotation.actions import admitting, batches
from annotation.actions.gate import check, reopen
from annotation.actions.imported import answer_indexes, store_labels
from annotation.actions.uploads import ALREADY_HERE, Uploaded, _place, _unlabelled
from annotation.models import Batch, Gate, Intake, Origin
from catalog.items import reserve
from catalog.models import Item, Question
from engine.formats import Vote


def into_batches(
    question: Question,
    items: Sequence[Any],
    votes: Sequence[Vote],
    *,
    name: str,
    purpose: str,
    raters: int,
    origin: str = Origin.IMPORT,
    into: Gate | None = None,
    also: Sequence[Question] = (),
    queue: bool = True,
    actor: User,
) -> Uploaded:
    """Rated recordings go to the gate, and the others to raters. Each vote names its place in `items`."""
    if into and also:
        raise Refused("Recordings that join a batch take its questions.")
    questions = batches.asked_together(question, also)
    admitting.refuse_other_kinds(questions, items)
    answers, rated = answer_indexes(question, votes), {vote.item for vote in votes}
    growing = batches.growing(into) if into else []
    placed = {each: _place(each, items) for each in questions}
    own, ids = placed[question], {row: item.pk for row, item in enumerate(items)}
    wanted = {row for rows in placed.values() for row in rows.new if queue or row in rated}
    reserve([ids[row] for row in wanted], purpose)
    changed: set[Gate] = set()

    def start(asked: Sequence[Question], title: str) -> Gate:
        gate = into or batches.start_batch(
            asked[0], also=asked[1:], name=title, purpose=purpose, raters=raters, actor=actor
        )
        # There are no names to hide, so no rater need wait for the masker.
        Batch.objects.filter(pk=gate.batch_id).update(masked=False)
        changed.update(growing or gate.batch.gates.all())
        return gate

    homes = dict(own.homes)
    if fresh := [row for row in own.new if row in rated]:
        homes |= dict.fromkeys(fresh, gate := start([question], name))
        batches.add_items(gate.batch, [ids[row] for row in fresh])
    for (asked, _), rows in _unlabelled(placed, rated, items).items() if queue else ():
        gate = start(asked, name + " (unrated)" * bool(rated))
        batches.queue_items(gate.batch, [ids[row] for row in rows])
    joining = [(vote, home) for vote in votes if (home := homes.get(vote.item))]
    known = [ids[row] for row in own.homes]
    labels = store_labels(question, joining, ids=ids, answers=answers, origin=origin, known=known)
    counts = Counter(label.gate for label in labels)
    Intake.objects.bulk_create(Intake(gate_id=pk, labels=count, rulings=0) for pk, count in counts.items())
    changed.update(home for _, home in joining if home.pk in counts)

    done = Uploaded(noun=Item.Kind.RECORDING, items=len(wanted), labels=len(labels), skipped=own.barred)
    done.skipped[ALREADY_HERE] += len({*known} - {label.item for label in labels} - {*map(ids.get, wanted)})
    done.gates = sorted(changed, key=lambda gate: gate.pk)
    if changed:
        record(actor, "file.uploaded", done.gates[0], f"Uploaded {name} to {question}. {done.summary}")
    for gate in done.gates:
        reopen(gate)
        check(gate, actor=actor)
        gate.refresh_from_db()
    return done
