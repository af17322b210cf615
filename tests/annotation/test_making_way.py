"""Raters work on through a long write."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

import pytest
from django.db import connection, transaction

from annotation import kept
from annotation.actions import making_way, organising
from annotation.models import Label
from catalog import bulk
from catalog.models import Item
from tests.cast import Cast
from tests.desk import Desk, batch_of

if connection.vendor == "sqlite":

    @pytest.fixture
    def cast(transactional_db, settings, tmp_path):
        settings.DATA_DIR = tmp_path
        cast = Cast()
        cast.gate, cast.desk = batch_of(cast, 60), Desk(cast, cast.ann)
        cast.desk.ask()
        return cast

    @contextmanager
    def long_write(dies=False):
        """Another connection holds the write lock, so a request that needed it would never return."""
        begun, end = Event(), Event()

        def hold():
            with suppress(InterruptedError), making_way.making_way(10_000), transaction.atomic():
                begun.set()
                end.wait(30)
                if dies:
                    raise InterruptedError
            connection.close()

        with ThreadPoolExecutor() as pool:
            held = pool.submit(hold)
            assert begun.wait(30)
            yield
            assert not held.done()
            end.set()
            held.result()

    def test_answers_given_during_it_are_labels_after_it(cast):
        with long_write():
            seen = cast.desk.work(lambda number: None if number % 3 == 0 else 1, most=6, count=True)
            assert [card["left"] for card in seen] == [59, 58, 57, 56, 55, 54] and not Label.objects.exists()
        tally = cast.gate.batch.tallies.get()
        assert tally.given + tally.skipped == 6 and Label.objects.filter(answer=1).count() == tally.given > 0
        assert not kept.waiting()

    def test_the_sweep_saves_them_if_the_write_dies(cast):
        with long_write(dies=True):
            cast.desk.work(most=3)
        assert not Label.objects.exists()
        making_way.sweep()
        assert Label.objects.count() == 3 and not kept.waiting()

    def test_a_later_change_of_mind_stands_even_if_the_kept_answer_was_never_discarded(cast):
        with long_write(dies=True):
            cast.desk.answer(card := cast.desk.card, 0)
        [rater] = kept.waiting()
        first = kept.read(rater, card["turn"])
        cast.desk.answer(card, 1)
        kept.keep(rater, card["turn"], first)
        making_way.sweep()
        assert list(Label.objects.order_by("pk").values_list("answer", flat=True)) == [0, 1]

    def test_an_unsound_answer_is_refused_and_not_kept(cast):
        with kept.announced():
            assert "not one of the answers" in cast.desk.answer(cast.desk.card, 7)["refused"]
        assert not kept.waiting()

    @pytest.mark.parametrize("closed", [True, False])
    def test_one_that_can_no_longer_be_saved_is_logged(cast, closed):
        with long_write(dies=True):
            cast.desk.work(most=1)
        if closed:
            organising.close(cast.gate.batch, "Enough", actor=cast.manager)
        else:
            organising.set_active(cast.project, cast.ann, False, actor=cast.manager)
        making_way.sweep()
        assert cast.project.events.filter(action="answer.unsaved").count() == 1 and not kept.waiting()

else:

    def test_a_long_write_rests_only_while_raters_are_at_work(transactional_db, monkeypatch):
        cast, rests = Cast(), []
        monkeypatch.setattr(bulk.time, "sleep", rests.append)

        def rested(tag):
            rests.clear()
            rows = [(f"{tag}{n}", "Text", "family") for n in range(2_500)]
            with making_way.making_way(len(rows)), transaction.atomic():
                bulk.insert(Item, ["key", "text", "family"], rows, project=cast.project.pk)
            assert Item.objects.filter(key__startswith=tag).count() == len(rows)
            return sum(map(bool, rests))

        batch_of(cast, 60)
        assert rested("alone") == 0
        Desk(cast, cast.ann).ask()
        assert rested("beside") == 3
