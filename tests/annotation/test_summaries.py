"""What is stored of a batch equals what its labels say, after each write that bears on it."""

from collections import Counter
from datetime import timedelta

import pytest
from django.db import transaction

from annotation.actions import queue
from annotation.actions.blanking import blank_items
from annotation.actions.gate import set_rater_aside
from annotation.actions.rulings import rule
from annotation.models import Gate
from annotation.queries import agreement, answers, consensus, disputes, history, lone
from annotation.queries.disputes import Disputes
from annotation.summaries import ahead, stored
from annotation.sweep import sweep
from catalog.actions import choose_consensus
from jobs.models import Job
from tests.cast import finish_jobs, signed_in, two_raters, with_a_careless_rater
from tests.desk import Desk, batch_of, nameless, small_gate


@pytest.fixture(autouse=True)
def every_batch_is_large(monkeypatch):
    monkeypatch.setattr(stored, "SMALL", 0)
    monkeypatch.setattr(ahead, "LARGE", 0)
    monkeypatch.setattr(consensus, "MOST_COUNTED", 0)
    monkeypatch.setattr(agreement, "FEW_LABELS", 5)


def check(cast, gate):
    gate = Gate.objects.get(pk=gate.pk)
    outcomes = dict(answers.outcomes(gate))
    assert disputes.left_out(gate) == Counter(why for why in outcomes.values() if isinstance(why, str))
    assert {item for _, item in Disputes(cast.project)} == {row["item"] for row in answers.disputed(gate)}
    shown = {each.item: each.answer or each.left_out for each in consensus.Verdicts(gate, cast.manager)}
    assert shown == {
        item: outcome if outcome == answers.TIED else gate.question.answers[outcome]
        for item, outcome in outcomes.items()
        if outcome not in (answers.WAS_ERASED, answers.ONE_RATER)
    }
    return gate


def test_an_open_batch_through_rulings_erasure_and_another_rule(cast):
    gate = check(cast, cast.upload([*two_raters([[40, 3], [2, 40]]), ("x", "Alone", "a", "No")]))
    assert (
        disputes.left_out(gate) == {answers.TIED: 5, answers.ONE_RATER: 1} and lone.offer(gate)["labels"] == 1
    )
    (_, first), (_, second), *_ = Disputes(cast.project)
    rule(gate, first, 1, actor=cast.lead)
    check(cast, gate)
    with transaction.atomic():
        blank_items([second])
    assert check(cast, gate).batch.size == 85 and len(Disputes(cast.project)) == 3
    choose_consensus(cast.question, "dawid_skene", actor=cast.manager)
    check(cast, gate)


def test_a_new_check_of_the_gate_replaces_every_summary(cast):
    gate = cast.upload(with_a_careless_rater(two_raters([[40, 1], [1, 40]])))
    assert len(consensus.raters(gate)) == len(history.raters(gate)) == 3
    assert sum(map(sum, agreement.figures(gate)["confusion"])) == 3 * 82
    assert consensus.Verdicts(gate, cast.manager).tied == 0
    set_rater_aside(gate, cast.project.raters.get(name="c"), "Careless", actor=cast.manager)
    gate = check(cast, gate)
    assert len(consensus.raters(gate)) == 2 and consensus.Verdicts(gate, cast.manager).tied == 2
    assert agreement.figures(gate)["confusion"] == [[40, 1], [1, 40]]


def test_a_job_works_them_out_ahead_and_once(cast):
    gate = cast.upload(two_raters([[40, 3], [2, 40]]))
    nameless()
    finish_jobs()
    before = set(gate.summaries.values_list("pk", "version"))
    check(cast, gate)
    agreement.figures(gate), history.raters(gate), consensus.raters(gate), lone.offer(gate)
    finish_jobs()
    assert set(gate.summaries.values_list("pk", "version")) == before and Job.objects.count() == 1


def test_an_unfinished_batch_is_renewed_by_the_job_and_judged_by_the_sweep(cast, monkeypatch):
    monkeypatch.setattr(ahead, "RENEW_AFTER", timedelta(0))
    monkeypatch.setattr(queue, "JUDGED_AT_ONCE", 0)
    small_gate(cast, 10)
    gate = Gate.objects.get(pk=batch_of(cast, 12).pk)
    ann, ben = Desk(cast, cast.ann), Desk(cast, cast.ben)

    def so_far():
        found = agreement.figures(gate)
        return found["agreement"]["items"], found["planned"]

    ann.work(most=4), ben.work(most=4)
    assert so_far() == (4, 12)
    ann.work(most=3), ben.work(most=3)
    assert so_far() == (4, 12)
    finish_jobs()
    assert so_far() == (7, 12)
    ann.work(), ben.work()
    assert not gate.attempts.exists()
    sweep()
    assert gate.attempts.get().agreement["gate"] == "open"


def test_the_question_page_gives_each_batch_its_kappa(cast):
    cast.upload(two_raters([[40, 3], [2, 40]]))
    assert "0.882" in signed_in(cast.manager).get(f"/questions/{cast.question.pk}/").text
