"""Calibration, gold items, the agreement page and rulings."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actions.projects import grant
from accounts.errors import Refused
from annotation.actions.calibration import admit, set_reference
from annotation.actions.gate import watch
from annotation.actions.queue import submit
from annotation.actions.rulings import rule
from annotation.models import Batch, Gate, Label, Seat
from annotation.queries import agreement, overview, work
from annotation.queries.answers import settled
from annotation.queries.disputes import Disputes
from catalog.models import Item
from tests.cast import ANSWERS, signed_in, two_raters
from tests.desk import Desk, batch_of, kind_of, mask_all, nameless, number_in, text_of


def pilot(cast, count=60):
    rows = [(n, f"Pilot {n}", rater, ANSWERS[n % 2]) for n in range(count) for rater in "ab"]
    return cast.upload(rows).batch


def inbox(user):
    return signed_in(user).get("/").text


def wrong(number):
    return 1 - number % 2


def test_a_rater_gets_feedback_and_joins_the_batch_only_after_passing_a_round(cast):
    reference, gate = pilot(cast), batch_of(cast, 5)
    set_reference(gate.batch, reference, round_size=4, pass_mark=75, actor=cast.lead)
    desk = Desk(cast, cast.ann)
    assert desk.ask(count=True)["left"] == 9
    with pytest.raises(Refused, match="not waiting"):
        submit(gate, gate.batch.items.first().pk, 1, actor=cast.ann)
    first = desk.work(lambda number: 1, most=4)
    assert "You got 2 of 4 right" in first[-1]["feedback"]
    assert "first answer stands" in desk.answer(first[0], 0)["refused"]
    assert "cannot be skipped" in desk.reply(desk.card, skip=True)["refused"]
    rest = desk.work()
    assert [card.get("practice") for card in rest] == [2] * 4 + [None] * 5
    assert "You have passed" in rest[3]["feedback"]
    assert not set(map(text_of, first)) & set(map(text_of, rest))
    assert gate.labels.count() == 5


def test_someone_else_can_admit_a_rater_who_failed_every_round(cast):
    reference, gate = pilot(cast), batch_of(cast, 2)
    set_reference(gate.batch, reference, round_size=2, actor=cast.lead)
    desk = Desk(cast, cast.lead)
    assert len(desk.work(wrong)) == 6
    assert "did not pass" in desk.ask()["notice"] and work.waiting_for(cast.lead, cast.project) == 0
    with pytest.raises(Refused, match="Someone else"):
        admit(Seat.objects.get(), "I know it now", actor=cast.lead)
    told = [user for user in (cast.manager, cast.lead, cast.ann) if "did not pass" in inbox(user)]
    assert told == [cast.manager]
    admit(Seat.objects.get(), "We went through it", actor=cast.manager)
    assert "did not pass" not in inbox(cast.manager)
    assert len(desk.work()) == 2


def test_a_lead_is_told_of_a_note_once_they_may_read_it(cast):
    batch_of(cast, 2)
    desk = Desk(cast, cast.ann)
    desk.reply(desk.card, skip=True, notes={"flag": "Surely yes"})
    assert "Raters left 1 note." in inbox(cast.manager)
    assert "Raters left" not in inbox(cast.lead) + inbox(cast.ben)


def test_gold_items_look_like_any_other_and_reach_no_kappa(cast):
    reference, gate = pilot(cast), batch_of(cast, 15)
    set_reference(gate.batch, reference, gold_every=4, actor=cast.lead)
    desk = Desk(cast, cast.lead)
    seen = desk.work(count=True)
    gold = [card for card in seen if kind_of(card) == "gold"]
    assert len(gold) in (3, 4) and len(seen) == 15 + len(gold)
    assert len({(*card, card["form"]) for card in seen}) == 1
    assert [card["left"] for card in seen] == list(reversed(range(len(seen))))
    assert desk.answer(gold[0], wrong(number_in(gold[0]))) == {"turn": gold[0]["turn"]}
    assert overview.seats(gate.batch, cast.manager)[0]["gold"] == (len(gold) - 1, len(gold))
    assert f" of {len(gold)}" not in desk.client.get(f"/batches/{gate.pk}/calibration/").text
    Desk(cast, cast.ben).work()
    assert (gate.latest.agreement["kappa"], gate.latest.agreement["labels"]) == (1, 30)
    assert Label.objects.filter(gate__batch=reference).count() == 120


def test_a_reference_must_have_passed_and_have_texts_enough(cast):
    shut, reference, gate = cast.upload(two_raters([[15, 15], [15, 15]])), pilot(cast), batch_of(cast, 2)
    with pytest.raises(Refused, match="passed the gate"):
        set_reference(gate.batch, shut.batch, round_size=5, actor=cast.lead)
    with pytest.raises(Refused, match="has 60 usable texts, and this needs 80"):
        set_reference(gate.batch, reference, round_size=40, gold_every=5, actor=cast.lead)


def test_live_agreement_warns_readers_early_and_shows_raters_nothing(cast):
    gate = batch_of(cast, 100)
    Desk(cast, cast.ann).work(most=22)
    Desk(cast, cast.ben).work(wrong, most=22)
    url = f"/batches/{gate.pk}/agreement/"
    grant(cast.project, cast.ann, ["manager"])
    for rater in (cast.lead, cast.ann):
        page = signed_in(rater).get(url)
        assert "hidden from" in page.text and "agreement" not in page.context
    assert "unlikely" not in signed_in(cast.ann).get(gate.get_absolute_url()).text
    assert not Gate.objects.get().watched
    page = signed_in(cast.manager).get(url).text
    assert "on 22 texts" in page and "unlikely to pass" in page and "Rows: Ann. Columns: Ben." in page
    assert Gate.objects.get().watched


def test_the_confusion_table_and_drift_follow_the_labels(cast):
    gate = cast.upload(two_raters([[20, 0], [0, 20]]) + two_raters([[10, 12], [8, 10]], "late"))
    found = agreement.figures(gate)
    assert found["confusion"] == [[30, 12], [8, 30]]
    assert [(stretch["first"], stretch["last"]) for stretch in found["drift"]] == [
        (1, 20),
        (21, 40),
        (41, 60),
        (61, 80),
    ]


def test_a_lead_sees_marked_words_side_by_side_and_makes_the_ruling_an_example(cast):
    tied = [("x", "Maria is too shy.", "a", "Yes"), ("x", "Maria is too shy.", "b", "No")]
    gate = cast.upload(two_raters([[30, 0], [0, 30]]) + tied)
    item = Item.objects.get(source_id="x")
    first = gate.labels.filter(item=item).first()
    gate.labels.create(item=item, rater=first.rater, answer=first.answer, origin="import", spans=[[13, 16]])
    client, url = signed_in(cast.lead), f"/projects/{cast.project.pk}/rule/"
    assert "Hiding the names" in client.get(url).text
    mask_all()
    page = client.get(url).text
    assert page.count('<mark data-at="13 16">shy</mark>') == 1 and "Maria" not in page
    client.post(url, {"gate": gate.pk, "item": item.pk, "answer": 1, "example": "on", "why": "A trait."})
    assert cast.question.guideline.text.endswith("Example: “[Name] is too shy.” → Yes. A trait.")
    assert "You ruled Yes" in client.get(url, {"back": 1}).text
    rule(gate, item.pk, 0, actor=cast.lead)
    assert settled(cast.question).answers[item.pk] == 0
    assert (cast.question.guideline.version, cast.question.guideline.text) == (3, "Character, not conduct.")


def test_a_gold_text_is_ruled_on_but_never_quoted(cast):
    gate = cast.upload(two_raters([[30, 1], [0, 30]]), purpose="gold")
    nameless()
    [(_, item)] = Disputes(cast.project)
    assert "cannot be an example" in rule(gate, item, 1, example=True, actor=cast.lead)
    assert (cast.question.guideline.version, settled(cast.question).answers[item]) == (1, 1)


def test_pages_take_as_many_queries_with_more_batches_raters_and_labels(cast):
    grant(cast.project, cast.manager, ["lead"])
    client, reference, project = signed_in(cast.manager), pilot(cast), f"/projects/{cast.project.pk}"

    def queries(scale):
        rows = two_raters([[30 * scale, scale], [scale, 30 * scale]], f"s{scale}")
        judged = cast.upload(rows if scale == 1 else rows + [(*row[:2], "c", row[3]) for row in rows[::2]])
        live = batch_of(cast, 30 * scale, start=100 * scale)
        live.batch.assignees.set([cast.ann, cast.ben, cast.cal])
        set_reference(live.batch, reference, gold_every=5, actor=cast.lead)
        Batch.objects.filter(pk=live.batch_id).update(priority=scale > 1)
        watch(live, actor=cast.manager)
        for rater in [cast.ann, cast.ben, cast.cal][: scale + 1]:
            desk = Desk(cast, rater)
            for card in desk.work(most=6):
                desk.reply(card, notes={"flag": "Odd", "masking": "Odd"})
        counts = {}
        for number, url in enumerate(
            [
                *(f"{project}/{page}/" for page in ("label", "rule", "work", "notes")),
                *(f"/batches/{live.pk}/{page}" for page in ("", "agreement/", "assign/", "calibration/")),
                *(f"/batches/{judged.pk}/{page}" for page in ("", "agreement/")),
            ]
        ):
            # The first visit may store a summary.
            client.get(url)
            with CaptureQueriesContext(connection) as made:
                assert client.get(url).status_code == 200
            counts[number] = len(made)
        return counts

    assert queries(1) == queries(2)
