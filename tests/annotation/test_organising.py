import re

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.errors import Refused
from annotation.actions.batches import fresh_round
from annotation.actions.calibration import set_reference
from annotation.actions.gate import watch
from annotation.actions.organising import assign, close, reassign, resume, set_active
from annotation.actions.queue import claim
from annotation.models import Label, Note
from annotation.queries import history, work
from annotation.queries.answers import settled
from tests.cast import ANSWERS, signed_in, two_raters
from tests.desk import Desk, batch_of, nameless, parity, small_gate, text_of


def give(cast, gate, *people, priority=0, masked=True):
    assign(gate.batch, people=people, priority=priority, masked=masked, actor=cast.lead)


def test_a_batch_goes_to_its_assignees_and_a_higher_priority_first(cast):
    old, urgent = batch_of(cast, 2), batch_of(cast, 2, start=2)
    give(cast, urgent, cast.ann, cast.ben, priority=1)
    assert claim(cast.project, actor=cast.ann).batch == urgent.batch
    assert claim(cast.project, actor=cast.cal).batch == old.batch
    assert [work.waiting_for(person, cast.project) for person in (cast.ann, cast.cal)] == [4, 2]
    with pytest.raises(Refused, match="Manager is not an active linguist"):
        give(cast, old, cast.manager)
    with pytest.raises(PermissionDenied):
        assign(old.batch, people=[], priority=1, masked=True, actor=cast.ann)


def test_names_show_only_when_a_lead_turns_masking_off(cast):
    give(cast, cast.upload_texts(["Maria is shy."]), masked=False)
    assert text_of(Desk(cast, cast.ann).card) == "Maria is shy."


def test_a_successor_finishes_a_leavers_work_at_once_and_the_labels_stay(cast):
    gate = batch_of(cast, 6, raters=1)
    give(cast, gate, cast.ann)
    Desk(cast, cast.ann).work(most=2)
    reassign(cast.project, cast.ann, cast.ben, actor=cast.lead)
    assert Desk(cast, cast.ann).card is None
    assert len(Desk(cast, cast.ben).work()) == 4
    assert gate.latest.agreement["labels"] == 6
    assert cast.project.events.filter(action="work.reassigned").exists()


def test_a_deactivated_rater_gets_no_work_and_loses_none(cast):
    gate = batch_of(cast, 4, raters=1)
    ann = Desk(cast, cast.ann)
    ann.work(most=1)
    set_active(cast.project, cast.ann, False, actor=cast.lead)
    assert ann.post().status_code == 409 and cast.ann.pk not in work.linguists_for(gate.batch)
    assert work.waiting_for(cast.ben, cast.project) == 3
    set_active(cast.project, cast.ann, True, actor=cast.lead)
    assert (len(ann.work()), Label.objects.count()) == (3, 4)


def partly_labelled(cast, slips=0):
    small_gate(cast, 15)
    gate = batch_of(cast, 24)
    Desk(cast, cast.ann).work(most=21)
    ben = Desk(cast, cast.ben)
    ben.work(lambda number: 1 - number % 2, most=slips)
    ben.work(most=20 - slips)
    return gate


def test_closing_early_is_on_record_and_counts_what_it_leaves_out(cast):
    gate = partly_labelled(cast, slips=1)
    held = Desk(cast, cast.ann).card
    with pytest.raises(Refused, match="Give a reason"):
        close(gate.batch, " ", actor=cast.lead)
    with pytest.raises(Refused, match="Close it instead"):
        close(gate.batch, "No time", withdraw=True, actor=cast.lead)
    close(gate.batch, "No time", actor=cast.lead)
    result = settled(cast.question)
    assert (len(result.answers), sorted(result.left_out.values())) == (19, [1, 4])
    assert [(c["by"], c["why"], c["unfilled"]) for c in history.provenance(gate)["closings"]] == [
        ("Lead", "No time", 7)
    ]
    assert "refused" in Desk(cast, cast.ann).answer(held, 1)
    assert cast.upload_texts([f"Text {n}" for n in range(24)]).batch.items.count() == 3


def test_closing_at_a_lucky_moment_opens_nothing_and_the_batch_can_resume(cast):
    gate = partly_labelled(cast, slips=2)
    watch(gate, actor=cast.manager)
    close(gate.batch, "It looks good now", actor=cast.lead)
    assert gate.latest.agreement["kappa"] > 0.7 and gate.latest.agreement["cause"] == "stopped_early"
    resume(gate, actor=cast.lead)
    for rater in (cast.ann, cast.ben):
        cast.label_all(rater, parity)
    assert (gate.latest.agreement["gate"], gate.latest.agreement["items"]) == ("open", 24)


@pytest.mark.parametrize("withdraw", [True, False])
def test_texts_uploaded_for_too_many_linguists_can_be_given_labels_from_a_file(cast, withdraw):
    texts = [(n, f"Text {n}") for n in range(60)]
    gate = cast.upload(texts, header=["item", "text"], raters=5)
    sent = {"withdraw": withdraw, "reason": "We are three"}
    assert "We are three" in signed_in(cast.admin).post(f"/batches/{gate.pk}/close/", sent, follow=True).text
    assert work.waiting_for(cast.ann, cast.project) == 0
    cast.upload([(n, text, rater, ANSWERS[n % 2]) for n, text in texts for rater in "ab"])
    assert len(settled(cast.question).answers) == 60


def test_withdrawing_a_fresh_round_gives_the_shut_batch_its_ways_on_again(cast):
    gate = cast.upload(two_raters([[22, 8], [8, 22]]))
    fresh = fresh_round(gate, guideline="Clearer.", raters=5, actor=cast.admin)
    close(fresh.batch, "Too many raters", withdraw=True, actor=cast.lead)
    assert fresh_round(gate, guideline="Clearer.", raters=2, actor=cast.admin).batch.slots.count() == 120


def test_a_lead_sees_no_batchs_name_nor_a_flag_on_open_work_and_mends_a_mask(cast):
    gate = cast.upload_texts(["Will is willing, Will."], name="secret.csv")
    nameless()
    desk, lead, project = Desk(cast, cast.ann), signed_in(cast.lead), f"/projects/{cast.project.pk}"
    desk.reply(desk.card, notes={"flag": "Surely yes", "masking": "Will shows"})
    pages = [f"{project}/work/", f"{project}/notes/"]
    pages += [f"/batches/{gate.pk}/{page}/" for page in ("assign", "calibration", "close", "agreement")]
    seen = "".join(lead.get(page).text for page in pages)
    assert "Will shows" in seen and "secret" not in seen and "Surely yes" not in seen
    assert "Surely yes" in signed_in(cast.manager).get(pages[1]).text
    lead.post(pages[1], {"note": Note.objects.get(kind="masking").pk, "names": "Will"})
    assert text_of(desk.card) == "Name is willing, Name."


def test_a_lead_who_stepped_out_to_watch_cannot_step_back_in_unaided(cast):
    gate = cast.upload_texts(["One"])
    options = {"priority": 0, "masked": True}
    assign(gate.batch, people=[cast.ann, cast.ben], **options, actor=cast.lead)
    watch(gate, actor=cast.lead)
    with pytest.raises(Refused, match="Another lead"):
        assign(gate.batch, people=[], **options, actor=cast.lead)
    with pytest.raises(Refused, match="Another lead"):
        reassign(cast.project, cast.ann, cast.lead, actor=cast.lead)
    assert set(gate.batch.assignees.all()) == {cast.ann, cast.ben}
    reassign(cast.project, cast.ann, cast.lead, actor=cast.manager)
    assert cast.lead in gate.batch.assignees.all()


def test_no_action_on_a_whole_batch_asks_what_is_not_in_a_list_of_its_size(cast):
    """PostgreSQL takes hours over such a list, once it has a few hundred thousand rows."""
    reference, gate = cast.upload(two_raters([[30, 1], [1, 30]])), batch_of(cast, 60)
    with CaptureQueriesContext(connection) as queries:
        set_reference(gate.batch, reference.batch, gold_every=100, actor=cast.lead)
        for rater in cast.ann, cast.ben:
            Desk(cast, rater).work(most=55)
        close(gate.batch, "Enough", actor=cast.manager)
    assert gate.batch.items.count() < 60
    large = r'NOT \([^()]* IN \(SELECT [^()]* FROM "(annotation_label|annotation_batch_items|catalog_item)"'
    assert not [query["sql"] for query in queries if re.search(large, query["sql"])]
