"""The spot check, and blind samples for reviewers."""

import pytest
from django.core.exceptions import PermissionDenied

from accounts.actions.projects import grant
from accounts.errors import Refused
from annotation.actions.organising import close
from annotation.actions.samples import relabel, send_for_review, spot_check
from annotation.models import Label
from annotation.queries import agreement, history, work
from annotation.queries.answers import revision, settled
from annotation.queries.disputes import Disputes
from tests.cast import ANSWERS, signed_in, two_raters
from tests.desk import Desk, nameless, parity, small_gate


def single(cast, count=200, answer=lambda n: n % 2, **options):
    gate = cast.upload([(n, f"Text {n}", "m", ANSWERS[answer(n)]) for n in range(count)], **options)
    nameless()
    return gate


@pytest.mark.parametrize("origin", ["import", "model"])
def test_a_passed_spot_check_admits_the_whole_import_whatever_its_origin(cast, origin):
    gate = single(cast, origin=origin)
    assert "a random 60 of its 200" in signed_in(cast.manager).get(gate.get_absolute_url()).text
    with pytest.raises(PermissionDenied):
        spot_check(gate, actor=cast.ann)
    gate = spot_check(gate, actor=cast.manager)
    Desk(cast, cast.ann).work(lambda number: 1 - number % 2, most=1)
    assert (settled(cast.question).answers, revision(cast.question, "training")) == ({}, "")
    cast.label_all(cast.ann, parity)
    assert (gate.latest.agreement["gate"], gate.latest.agreement["items"]) == ("open", 60)
    answers = settled(cast.question).answers
    [(_, corrected)] = Disputes(cast.project)
    assert [item.pk for item in gate.batch.items.all() if answers[item.pk] != parity(item)] == [corrected]
    assert history.provenance(gate)["spot_check"] == 60
    assert "The import" in signed_in(cast.manager).get(f"/batches/{gate.pk}/agreement/").text


def test_a_rare_answer_takes_a_larger_sample(cast):
    gate = spot_check(single(cast, 500, lambda n: n % 10 == 0), actor=cast.manager)
    assert gate.batch.slots.count() == 200


def test_a_failed_check_accumulates_and_offers_relabelling(cast):
    small_gate(cast, 10)
    gate = spot_check(single(cast), actor=cast.manager)
    cast.label_all(cast.ann, lambda item: 1 - parity(item))
    assert "Relabel the import" in signed_in(cast.manager).get(gate.get_absolute_url()).text
    gate = spot_check(gate, actor=cast.manager)
    cast.label_all(cast.ann, parity)
    assert [(a.agreement["gate"], a.agreement["items"]) for a in history.attempts(gate)][1:] == [
        ("shut", 40),
        ("shut", 80),
    ]
    fresh = relabel(gate, raters=2, actor=cast.manager)
    assert (fresh.batch.slots.count(), len(history.attempts(fresh))) == (400, 3)
    assert settled(cast.question).answers == {}


@pytest.mark.parametrize("skip", [True, False], ids=["skipping", "closing early"])
def test_a_sample_cannot_be_cut_down_to_its_easy_part(cast, skip):
    gate = spot_check(single(cast), actor=cast.manager)
    desk = Desk(cast, cast.ann)
    desk.work(most=52)
    desk.work(lambda number: None) if skip else close(gate.batch, "Enough", actor=cast.lead)
    assert (gate.latest.agreement["kappa"], gate.latest.agreement["gate"]) == (1, "shut")


def test_raters_who_fell_short_are_not_rescued_by_a_spot_check(cast):
    with pytest.raises(Refused, match="no imported labels that wait"):
        spot_check(cast.upload(two_raters([[40, 15], [15, 40]])), actor=cast.manager)


def test_the_lone_labels_of_an_open_batch_get_a_check_of_their_own(cast):
    lone = [(f"l{n}", f"Text {n}", "a", ANSWERS[n % 2]) for n in range(70)]
    gate = cast.upload(two_raters([[30, 0], [0, 30]]) + lone)
    spot_check(gate, actor=cast.manager)
    assert len(settled(cast.question).answers) == 60
    with pytest.raises(Refused):
        spot_check(gate, actor=cast.manager)
    cast.label_all(cast.ann, parity)
    assert len(settled(cast.question).answers) == 130


def test_a_reviewer_labels_a_blind_sample_which_changes_no_answer(cast):
    gate = cast.upload([(n, f"Text {n}", rater, ANSWERS[n % 2]) for n in range(60) for rater in "ab"])
    nameless()
    desk, before = Desk(cast, cast.reviewer), settled(cast.question).answers
    assert desk.post().status_code == 403
    with pytest.raises(Refused, match="not a reviewer"):
        send_for_review(gate, cast.ann, 20, actor=cast.manager)
    send_for_review(gate, cast.reviewer, 20, actor=cast.manager)
    assert work.waiting_for(cast.reviewer, cast.project) == 20
    assert work.blind_to(cast.reviewer, cast.project) == {gate.batch_id}
    slips = desk.work(lambda number: 1 - number % 2, most=2)
    assert "agreement" not in agreement.reviews(gate)[0]
    desk.work()
    assert "is complete" in desk.answer(slips[0], 0, spans=[[0, 1]])["refused"]
    assert agreement.reviews(gate)[0]["agreement"].raw == 0.9
    assert "90.0%" in desk.client.get(gate.get_absolute_url()).text
    assert (settled(cast.question).answers, Label.objects.count()) == (before, 120)


def test_whoever_brought_the_labels_in_is_no_outside_reviewer(cast):
    gate = cast.upload(two_raters([[30, 0], [0, 30]]))
    grant(cast.project, cast.admin, ["reviewer"])
    assert list(signed_in(cast.manager).get(gate.get_absolute_url()).context["reviewers"]) == [cast.reviewer]
    with pytest.raises(Refused, match="no outsider"):
        send_for_review(gate, cast.admin, 10, actor=cast.manager)
