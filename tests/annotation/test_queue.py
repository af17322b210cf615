from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.utils import timezone

from accounts.errors import Refused
from annotation.actions.queue import claim, submit
from annotation.models import Label, Slot
from annotation.queries.work import waiting_for
from catalog.actions import revise_guideline
from tests.cast import Cast


def at_once(work, people):
    start = Barrier(len(people))

    def run(person):
        start.wait()
        try:
            return work(person)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(run, people))


def expire_holds():
    Slot.objects.filter(done=False).exclude(rater=None).update(
        held_until=timezone.now() - timedelta(seconds=1)
    )


def test_every_item_gets_exactly_n_different_people_when_all_label_at_once(transactional_db):
    cast = Cast()
    people = [cast.ann, cast.ben, cast.cal, *(cast.member(f"P{n}", "linguist") for n in range(3))]
    gate = cast.upload_texts([f"Text {n}" for n in range(30)], raters=3)
    # Ann has two tabs open.
    at_once(lambda person: cast.label_all(person, lambda item: item.pk % 2), [cast.ann, *people])
    given = list(Label.objects.values_list("item", "rater"))
    assert len(set(given)) == len(given) == 90
    assert set(Counter(item for item, _ in given).values()) == {3}
    assert gate.attempts.get().agreement["kappa"] == 1


def test_two_people_who_ask_at_once_get_one_item_each(transactional_db):
    cast = Cast()
    cast.upload_texts(["One", "Two"], raters=1)
    slots = at_once(lambda person: claim(cast.project, actor=person), [cast.ann, cast.ben])
    assert {slot.item.text for slot in slots} == {"One", "Two"}


def test_the_same_submission_twice_is_one_label_and_the_item_still_goes_to_a_second_person(transactional_db):
    cast = Cast()
    gate = cast.upload_texts(["One"])
    item = claim(cast.project, actor=cast.ann).item_id
    at_once(lambda person: submit(gate, item, 1, actor=person), [cast.ann, cast.ann])
    assert Label.objects.count() == 1
    assert claim(cast.project, actor=cast.ann) is None
    assert claim(cast.project, actor=cast.ben).item_id == item


def test_a_leavers_hold_expires_and_their_answer_cannot_change_a_judged_batch(cast):
    gate = cast.upload_texts(["One"])
    item = claim(cast.project, actor=cast.ann).item_id
    cast.label_all(cast.ben, lambda item: 1)
    assert claim(cast.project, actor=cast.cal) is None
    expire_holds()
    cast.label_all(cast.cal, lambda item: 1)
    with pytest.raises(Refused, match="has been judged"):
        submit(gate, item, 0, actor=cast.ann)
    assert set(Label.objects.values_list("rater__name", flat=True)) == {"Ben", "Cal"}


def test_a_late_answer_counts_while_the_item_still_needs_one(cast):
    gate = cast.upload_texts(["One"])
    item = claim(cast.project, actor=cast.ann).item_id
    expire_holds()
    claim(cast.project, actor=cast.ben)
    submit(gate, item, 0, actor=cast.ann)
    submit(gate, item, 0, actor=cast.ben)
    assert Label.objects.count() == 2


def test_an_item_given_up_behind_a_rater_still_reaches_them(cast):
    cast.upload_texts(["One", "Two", "Three"], raters=1)
    held = claim(cast.project, actor=cast.ann).item_id
    cast.label_all(cast.ben, lambda item: 1)
    expire_holds()
    assert waiting_for(cast.ben, cast.project) == 1
    assert claim(cast.project, actor=cast.ben).item_id == held


@pytest.mark.parametrize("answer", [2, -1])
def test_an_answer_that_the_question_does_not_have_is_refused(cast, answer):
    gate = cast.upload_texts(["One"])
    with pytest.raises(Refused, match="not one of the answers"):
        submit(gate, claim(cast.project, actor=cast.ann).item_id, answer, actor=cast.ann)


def test_only_linguists_label(cast):
    with pytest.raises(PermissionDenied):
        claim(cast.project, actor=cast.manager)


def test_a_label_records_the_guideline_that_its_rater_saw(cast):
    gate = cast.upload_texts(["One"])
    item = claim(cast.project, actor=cast.ann).item_id
    revise_guideline(cast.question, "Something new.", actor=cast.lead)
    submit(gate, item, 1, guideline=1, actor=cast.ann)
    assert Label.objects.get().guideline.version == 1
