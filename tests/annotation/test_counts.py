"""Each stored count equals the real one, after each kind of write."""

import random

import pytest
from django.db.models import Count, Q

from accounts.permissions import permissions
from annotation.actions import batches, organising, pruning, queue, samples
from annotation.actions.answering import Given, Reply
from annotation.models import Batch, Slot, Turn
from annotation.queries import counts, work
from annotation.queries.browsing import Search
from tests.annotation.test_queue import expire_holds
from tests.cast import two_raters
from tests.desk import batch_of, small_gate


def check(cast):
    for batch in Batch.objects.all():
        assert batch.size == batch.items.count()
        assert counts.progress([batch.pk])[batch.pk] == batch.slots.aggregate(
            needed=Count("pk"),
            given=Count("pk", filter=Q(done=True, gap=Slot.Gap.NONE)),
            skipped=Count("pk", filter=Q(gap=Slot.Gap.SKIPPED)),
            unfilled=Count("pk", filter=Q(gap=Slot.Gap.CLOSED)),
        )
    for person in cast.ann, cast.ben, cast.cal:
        rater, waiting = cast.project.raters.filter(user=person).first(), 0
        for gate, *_ in work.open_batches(person, cast.project, permissions(person, cast.project)).values():
            free = work.new_to(rater, work.free_slots(gate.batch_id)).values("item").distinct()
            waiting += free.count() + gate.batch.slots.filter(rater__user=person, done=False).count()
        assert work.waiting_for(person, cast.project) == waiting
        if rater:
            given = rater.labels.values("gate", "item").distinct().count()
            assert counts.turns_done([rater])[rater.pk]["answered"] == given


def reply(cast, person, turn, answer, wanted=2):
    given = [] if answer is None else [Given(cast.question.pk, answer)]
    replies = [Reply(turn.pk, given, skip=answer is None)] if turn else []
    return queue.exchange(cast.project, replies, wanted=wanted, actor=person)


@pytest.mark.parametrize("seed", range(2))
def test_through_answers_skips_changes_and_lapsed_holds(cast, seed):
    batch_of(cast, 14)
    draw = random.Random(seed)
    for step in range(45):
        person = draw.choice([cast.ann, cast.ann, cast.ben, cast.cal])
        turns = list(Turn.objects.filter(rater__user=person).order_by("pk"))[-5:]
        reply(cast, person, draw.choice(turns or [None]), draw.choice([0, 1, None]))
        if step % 7 == 6:
            expire_holds()
        if step % 3 == 0:
            check(cast)


def test_through_one_label_too_many(cast):
    gate = batch_of(cast, 2, raters=1)
    late = queue.claim(cast.project, actor=cast.ann)
    expire_holds()
    reply(cast, cast.ben, queue.claim(cast.project, actor=cast.ben), 0, wanted=0)
    reply(cast, cast.ann, late, 1, wanted=0)
    assert work.progress(gate)["needed"] == 3
    check(cast)


def test_through_pruning_closing_resuming_growing_and_a_fresh_round(cast):
    gate = batch_of(cast, 12)
    pruning.take_out(cast.question, Search(text="11"), "Junk", actor=cast.manager)
    check(cast)
    for person in cast.ann, cast.ben:
        reply(cast, person, queue.claim(cast.project, actor=person), 0)
    organising.close(gate.batch, "No time", actor=cast.manager)
    check(cast)
    organising.resume(gate, actor=cast.manager)
    check(cast)
    organising.close(gate.batch, "No time", actor=cast.manager)
    gate.refresh_from_db()
    batch_of(cast, 4, start=20, into=gate)
    check(cast)
    organising.close(gate.batch, "No time", actor=cast.manager)
    batches.fresh_round(gate, guideline="Clearer.", raters=3, actor=cast.manager)
    check(cast)


def test_through_closing_a_batch_that_opens(cast):
    small_gate(cast, 10)
    gate = batch_of(cast, 20)
    for number in range(12):
        for person in cast.ann, cast.ben:
            reply(cast, person, queue.claim(cast.project, actor=person), number % 2, wanted=0)
    organising.close(gate.batch, "Enough", actor=cast.manager)
    assert Batch.objects.get().size == 12
    check(cast)


def test_through_a_spot_check(cast):
    gate = cast.upload([row for row in two_raters([[40, 0], [0, 40]]) if row[2] == "a"])
    samples.spot_check(gate, actor=cast.manager)
    reply(cast, cast.ann, queue.claim(cast.project, actor=cast.ann), 0)
    check(cast)
