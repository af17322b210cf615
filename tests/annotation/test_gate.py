import pytest
from django.core.exceptions import PermissionDenied

from accounts.actions.projects import set_standards
from accounts.errors import Refused
from annotation.actions import gate as gates
from annotation.actions.batches import fresh_round
from annotation.actions.rulings import rule
from annotation.models import Gate, Rater
from annotation.queries import history
from annotation.queries.answers import settled
from annotation.queries.disputes import Disputes
from annotation.sweep import sweep
from tests.cast import signed_in, two_raters, with_a_careless_rater
from tests.desk import small_gate

AGREEING = [[30, 1], [1, 28]]
DIFFERING = [[22, 8], [8, 22]]


def set_aside(cast, gate, name, reason="Misread the task", actor=None):
    gates.set_rater_aside(gate, Rater.objects.get(name=name), reason, actor=actor or cast.manager)
    gate.refresh_from_db()


def test_a_batch_at_exactly_the_threshold_stays_shut_and_admits_nothing(cast):
    gate = cast.upload(two_raters([[34, 6], [6, 34]]))
    assert (gate.state, round(gate.latest.agreement["kappa"], 4)) == ("shut", 0.7)
    assert settled(cast.question).answers == {}


def test_one_answer_from_everyone_is_undefined_and_shut(cast):
    page = signed_in(cast.manager).get(cast.upload(two_raters([[60, 0], [0, 0]])).get_absolute_url()).text
    assert "Gate shut" in page and "100.0%" in page and "kappa undefined" in page


def test_raters_who_shared_no_item_are_undefined_and_shut(cast):
    gate = cast.upload([(n, f"Text {n}", "ab"[n % 2], ("No", "Yes")[n // 2 % 2]) for n in range(120)])
    assert (gate.state, gate.latest.agreement["kappa"]) == ("shut", None)


def test_items_with_two_raters_and_with_three_give_a_kappa(cast):
    rows = two_raters(AGREEING)
    gate = cast.upload(rows + [(item, text, "c", label) for item, text, _, label in rows[::4]])
    assert gate.state == "open" and 0.9 < gate.latest.agreement["kappa"] < 1


def test_a_scale_is_weighted_over_its_declared_order(cast):
    from sklearn.metrics import cohen_kappa_score

    levels = ["low", "medium", "high", "extreme"]
    a, b = [0, 0, 1, 3, 3, 1] * 10, [0, 1, 1, 3, 1, 0] * 10
    rows = [
        (n, f"Text {n}", rater, levels[given[n]]) for n in range(60) for rater, given in (("a", a), ("b", b))
    ]
    gate = cast.upload(rows, question=cast.ask("Tone", "ordered", levels, [3]))
    expected = cohen_kappa_score(a, b, labels=range(4), weights="quadratic")
    assert gate.latest.agreement["kappa"] == pytest.approx(expected)


def test_the_gate_waits_for_the_last_label(cast):
    small_gate(cast, 10)
    gate = cast.upload_texts([f"Text {n}" for n in range(10)])
    cast.label_all(cast.ann, lambda item: item.pk % 2)
    sweep()
    assert gate.latest is None
    cast.label_all(cast.ben, lambda item: item.pk % 2)
    assert Gate.objects.get().state == "open"


def test_the_sweep_checks_a_batch_whose_last_request_died(cast, monkeypatch):
    cast.upload_texts(["One"], raters=1)
    monkeypatch.setattr("annotation.actions.queue.check", lambda gate: None)
    cast.label_all(cast.ann, lambda item: 1)
    sweep()
    assert Gate.objects.get().state == "shut"


def test_a_manager_sets_one_rater_aside_and_the_record_shows_it(cast):
    gate = cast.upload(with_a_careless_rater(two_raters(AGREEING)))
    assert "<strong>c</strong>" in signed_in(cast.manager).get(gate.get_absolute_url()).text
    with pytest.raises(PermissionDenied):
        set_aside(cast, gate, "c", actor=cast.admin)
    with pytest.raises(Refused, match="Give a reason"):
        set_aside(cast, gate, "c", reason=" ")
    set_aside(cast, gate, "c")
    attempts = history.provenance(gate)["attempts"]
    assert [(a["gate"], a["set_aside"], a["why"]) for a in attempts] == [
        ("shut", None, ""),
        ("open", "c", "Misread the task"),
    ]
    # The two items on which a and b differ are tied: c no longer breaks the tie.
    assert len(settled(cast.question).answers) == 58


def test_a_second_rater_cannot_be_set_aside(cast):
    gate = cast.upload(with_a_careless_rater(two_raters(AGREEING)))
    set_aside(cast, gate, "a")
    assert gate.state == "shut"
    with pytest.raises(Refused, match="Only one rater"):
        set_aside(cast, gate, "c")


def test_loosening_the_threshold_does_not_help_a_batch_already_judged(cast):
    gate = cast.upload(with_a_careless_rater(two_raters(DIFFERING)))
    set_standards(cast.project, kappa_threshold=0.3, actor=cast.manager)
    set_aside(cast, Gate.objects.get(), "c")
    assert gate.latest.agreement["gate"] == "shut"
    cast.project.refresh_from_db()
    assert cast.upload(two_raters(DIFFERING, "new")).state == "open"


def test_a_fresh_round_needs_a_revised_guideline_and_keeps_the_failed_attempt(cast):
    small_gate(cast, 10)
    gate = cast.upload(two_raters([[4, 2], [2, 4]]))
    with pytest.raises(Refused, match="Revise the guideline"):
        fresh_round(gate, guideline="Character,  not conduct.\n", raters=2, actor=cast.admin)
    fresh = fresh_round(gate, guideline="Praise counts too.", raters=2, actor=cast.admin)
    with pytest.raises(Refused, match="has replaced"):
        fresh_round(gate, guideline="And again.", raters=2, actor=cast.admin)
    for rater in (cast.ann, cast.ben):
        cast.label_all(rater, lambda item: item.pk % 2)
    assert [(a.agreement["gate"], a.guideline.version) for a in history.attempts(fresh)] == [
        ("shut", 1),
        ("open", 2),
    ]
    assert set(settled(cast.question).gates.values()) == {fresh}


def test_texts_added_to_a_small_batch_count_together_with_the_first(cast):
    gate = cast.upload(two_raters([[10, 2], [2, 10]]))
    assert gate.latest.agreement["cause"] == "too_few_items"
    gate = cast.upload(two_raters([[15, 0], [0, 15]], "more"), into=gate)
    assert (gate.state, gate.latest.agreement["items"]) == ("open", 54)
    assert gate.latest.agreement["kappa"] < 1


def test_a_batch_that_failed_on_kappa_cannot_be_diluted(cast):
    gate = cast.upload(two_raters(DIFFERING))
    with pytest.raises(Refused, match="shut for want of them"):
        cast.upload(two_raters([[500, 0], [0, 500]], "easy"), into=gate)


def test_a_lead_rules_on_ties_and_kappa_stays_as_it_was(cast):
    gate = cast.upload(two_raters(AGREEING))
    (_, item), _ = Disputes(cast.project)
    assert item not in settled(cast.question).answers
    with pytest.raises(PermissionDenied):
        rule(gate, item, 1, actor=cast.ann)
    rule(gate, item, 1, actor=cast.lead)
    rule(gate, item, 1, actor=cast.lead)
    assert settled(cast.question).answers[item] == 1
    assert (len(Disputes(cast.project)), gate.rulings.count(), gate.attempts.count()) == (1, 1, 1)


def test_rulings_cannot_rescue_a_shut_batch(cast):
    gate = cast.upload(two_raters(DIFFERING))
    assert not Disputes(cast.project)
    with pytest.raises(Refused, match="gate is open"):
        rule(gate, gate.batch.items.first().pk, 1, actor=cast.lead)


def test_a_lone_label_does_not_ride_in_on_other_items_agreement(cast):
    cast.upload([*two_raters([[30, 0], [0, 30]]), ("lone", "Unchecked", "z", "Yes")])
    result = settled(cast.question)
    assert (len(result.answers), result.left_out.total()) == (60, 1)
