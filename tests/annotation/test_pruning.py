import pytest

from accounts.errors import Refused
from annotation.actions import batches, queue
from annotation.actions.pruning import take_out
from annotation.queries.browsing import Search
from tests.cast import signed_in, two_raters


def test_ticked_texts_leave_the_queue_unless_a_rater_has_them(cast):
    gate = cast.upload_texts(["One", "Two", "Three"])
    held = queue.claim(cast.project, actor=cast.ann).item
    junk, kept = gate.batch.items.exclude(pk=held.pk)
    manager, ticked = signed_in(cast.manager), {"items": [held.pk, junk.pk], "take_out": ""}
    form = manager.post(f"/questions/{cast.question.pk}/export/", ticked).url
    assert "Took 1 text out of file.csv." in manager.post(form, {"reason": "Spam."}, follow=True).text
    assert set(gate.batch.items.all()) == {held, kept} and gate.batch.slots.count() == 4
    assert cast.project.events.get(action="batch.pruned").summary.endswith("Spam.")


def test_taking_the_rest_out_after_reading_the_answers_is_stopping_early(cast):
    cast.project.min_items = 10
    cast.project.save()
    gate = cast.upload_texts([f"Text {n}" for n in range(20)])
    for n, item in enumerate(gate.batch.items.order_by("pk")[:12]):
        queue.submit(gate, item.pk, n % 2, actor=cast.ann)
        queue.submit(gate, item.pk, n % 2 if n else 1, actor=cast.ben)
    signed_in(cast.manager).get(f"/questions/{cast.question.pk}/texts/")
    assert "95% interval" in take_out(cast.question, Search(), "Enough.", actor=cast.manager)
    agreement = gate.latest.agreement
    assert agreement["kappa"] > 0.8 and (agreement["gate"], agreement["cause"]) == ("shut", "stopped_early")


def test_a_fresh_round_keeps_its_hard_texts_and_no_batch_is_emptied(cast):
    shut = cast.upload(two_raters([[15, 15], [15, 15]]))
    batches.fresh_round(shut, guideline="Clearer.", raters=2, actor=cast.manager)
    with pytest.raises(Refused, match="labelled again all stay"):
        take_out(cast.question, Search(text="2"), "Hard.", actor=cast.manager)
    cast.upload_texts(["Alone"])
    with pytest.raises(Refused, match="Withdraw it instead"):
        take_out(cast.question, Search(text="Alone"), "Spam.", actor=cast.manager)
