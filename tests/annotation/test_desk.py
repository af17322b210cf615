import json
import time
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.actions import masks
from annotation.models import Gate, Label, Masking, Note, Slot
from annotation.queries import work
from annotation.queries.answers import settled
from annotation.queries.disputes import Disputes
from catalog.actions import revise_guideline
from jobs.models import Job
from tests.annotation.test_queue import expire_holds
from tests.cast import finish_jobs
from tests.desk import Desk, batch_of, nameless, parity, small_gate, text_of


def test_one_request_saves_an_answer_and_brings_only_what_the_browser_lacks(cast):
    batch_of(cast, 30)
    desk = Desk(cast, cast.ann)
    first = desk.ask(count=True)
    turn, *rest = first["open"]
    assert (len(first["cards"]), first["left"]) == (3, 30)
    assert "Character, not conduct." in first["forms"][first["cards"][0]["form"]]
    reply = {"turn": turn, "given": [{"question": cast.question.pk, "answer": 1}]}
    second = desk.ask(replies=[reply], have=rest, forms=list(first["forms"]))
    assert (second["results"], len(second["cards"]), second["forms"]) == ([{"turn": turn}], 1, {})
    assert desk.ask(replies=[reply])["results"] == [{"turn": turn}]
    assert Label.objects.get().answer == 1


def test_loading_ahead_leaves_each_colleague_an_item(cast):
    batch_of(cast, 2, raters=1)
    assert {text_of(Desk(cast, person).card) for person in (cast.ann, cast.ben)} == {"Text 0", "Text 1"}


def test_an_answer_takes_as_many_queries_in_a_large_batch_as_in_a_small_one(cast):
    def queries():
        card = desk.card
        with CaptureQueriesContext(connection) as made:
            desk.answer(card, 1)
        return len(made)

    desk = Desk(cast, cast.ann)
    batch_of(cast, 40)
    few = queries()
    batch_of(cast, 400, start=40)
    desk.work(most=10)
    assert queries() == few


def test_a_changed_answer_is_a_new_row_and_the_latest_counts(cast):
    small_gate(cast, 6)
    gate = batch_of(cast, 6)
    ann = Desk(cast, cast.ann)
    card = ann.card
    right = int(text_of(card).split()[1]) % 2
    ann.answer(card, 1 - right)
    assert ann.ask(recent=True)["recent"][0]["given"] == {str(cast.question.pk): [1 - right, []]}
    ann.answer(card, right)
    ann.work()
    cast.label_all(cast.ben, parity)
    assert (Label.objects.count(), gate.latest.agreement["kappa"]) == (13, 1)
    assert not Disputes(cast.project)


def test_going_back_cannot_change_a_judged_batch_even_once_it_takes_more_labels(cast):
    gate = batch_of(cast, 2, raters=1)
    desk = Desk(cast, cast.ann)
    card = desk.work(lambda number: 1)[0]
    assert "judged" in desk.answer(card, 0)["refused"]
    cast.upload_texts(["More"], into=gate)
    assert "earlier answer stands" in desk.answer(card, 0)["refused"]
    assert "refused" not in desk.answer(card, 1)
    assert set(Label.objects.values_list("answer", flat=True)) == {1}


def test_a_linguist_cannot_edit_a_colleagues_label(cast):
    batch_of(cast, 5)
    card = Desk(cast, cast.ann).work(lambda number: 1, most=1)[0]
    assert "not handed to you" in Desk(cast, cast.ben).answer(card, 0)["refused"]
    assert Label.objects.get().answer == 1


def test_answers_left_in_a_browser_are_not_saved_for_whoever_signs_in_next(cast):
    batch_of(cast, 5)
    ann = Desk(cast, cast.ann)
    owner = ann.client.get(ann.url).context["owner"]
    assert ann.post(owner=owner).status_code == 200
    assert Desk(cast, cast.ben).post(owner=owner).status_code == 409


def test_an_answer_that_outlived_its_hold_is_kept(cast):
    batch_of(cast, 2, raters=1)
    ann, ben = Desk(cast, cast.ann), Desk(cast, cast.ben)
    card = ann.card
    expire_holds()
    assert text_of(ben.work(most=1)[0]) == text_of(card)
    assert "refused" not in ann.answer(card, 1)
    assert set(Label.objects.values_list("rater__name", flat=True)) == {"Ann", "Ben"}


def test_a_skipped_text_is_left_out_and_counted_and_can_still_be_answered(cast):
    small_gate(cast, 6)
    gate = batch_of(cast, 10)
    desk = Desk(cast, cast.ann)
    seen = desk.work(lambda number: None if number < 3 else number % 2)
    desk.answer(next(card for card in seen if text_of(card) == "Text 0"), 0)
    assert (
        "not take it back"
        in desk.reply(next(c for c in seen if text_of(c) == "Text 9"), skip=True)["refused"]
    )
    cast.label_all(cast.ben, parity)
    result = settled(cast.question)
    assert (len(result.answers), result.left_out) == (8, {"A rater skipped it": 2})
    assert work.progress(gate) == {"given": 18, "skipped": 2, "unfilled": 0, "needed": 20}


def test_several_questions_are_answered_in_one_reading_and_each_has_its_gate(cast):
    gate = batch_of(cast, 1, raters=1)
    tone = cast.ask("Tone", "ordered", ["low", "medium", "high"], [2])
    revise_guideline(tone, "Newer.", actor=cast.lead)
    Gate.objects.create(batch=gate.batch, question=tone)
    desk = Desk(cast, cast.ann)
    card = desk.card
    assert "each of" in desk.answer(card, 1)["refused"]
    given = [{"question": cast.question.pk, "answer": 1}, {"question": tone.pk, "answer": 2, "guideline": 1}]
    desk.reply(card, given=given)
    assert set(
        Label.objects.values_list("gate__question__name", "answer", "guideline__version", "gate__state")
    ) == {
        ("Personality", 1, 1, "shut"),
        ("Tone", 2, 1, "shut"),
    }


def test_marked_words_are_counted_in_code_points_of_the_original_text(cast):
    cast.upload_texts(["🙂 too shy"])
    nameless()
    desk = Desk(cast, cast.ann)
    card = desk.card
    assert '<span data-at="6 9">shy</span>' in card["html"]
    assert "outside the text" in desk.answer(card, 1, spans=[[7, 10]])["refused"]
    desk.answer(card, 1, spans=[[6, 9]])
    assert Label.objects.get().spans == [[6, 9]]


def test_no_text_is_shown_until_its_names_are_hidden(cast):
    cast.upload_texts(["Lakisha Washington is shy."])
    desk = Desk(cast, cast.ann)
    early = desk.ask()
    assert early["cards"] == [] and "Hiding the names" in early["waiting"]
    finish_jobs()
    assert text_of(desk.card) == "Name is shy."
    assert '<span data-at="22 25">shy</span>' in desk.card["html"]


def test_the_sweep_masks_ahead_and_does_not_restart_a_job_that_failed(cast):
    cast.upload_texts(["Maria is shy."])
    masks.sweep()
    Job.objects.update(state="failed", ended_at=Job.objects.get().created_at)
    masks.sweep()
    assert "has stopped" in Desk(cast, cast.ann).ask()["waiting"]
    assert (Job.objects.count(), Masking.objects.count()) == (1, 0)


def test_a_job_started_ahead_of_an_import_waits_for_its_batch(cast, monkeypatch):
    masks.prepare(cast.project, patience=60)
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: cast.upload_texts(["Maria is shy."]))
    monkeypatch.setattr(masks, "time", clock)
    finish_jobs()
    assert (Job.objects.count(), Masking.objects.get().names) == (1, [[0, 5]])


def test_a_note_is_saved_once_and_needs_no_answer(cast):
    batch_of(cast, 1)
    desk = Desk(cast, cast.ann)
    for _ in range(2):
        desk.reply(desk.card, notes={"flag": "Sarcasm?\0", "masking": "A name shows"})
    assert set(Note.objects.values_list("kind", "comment")) == {
        ("flag", "Sarcasm?"),
        ("masking", "A name shows"),
    }
    assert not Slot.objects.filter(done=True).exists()


def test_the_desk_is_the_same_whatever_colleagues_answered_and_hides_an_items_purpose(cast):
    cast.upload_texts(["<PERSON> is <b>shy</b>."], purpose="audit", name="secret templates.csv")
    nameless()
    desk = Desk(cast, cast.ann)

    def seen():
        pages = desk.client.get(desk.url).text + desk.client.get("/").text
        return [
            json.dumps(desk.ask(count=True, recent=True)),
            *(x for x in pages.splitlines() if "csrf" not in x),
        ]

    before = seen()
    cast.label_all(cast.ben, lambda item: 1)
    assert seen() == before
    assert text_of(desk.card).endswith("is &lt;b&gt;shy&lt;/b&gt;.")
    assert not [word for word in ("secret", "PERSON", "audit") if word in "".join(before)]


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "[]",
        '{"replies": [{"turn": "1"}]}',
        '{"replies": [{"turn": 99999999999999999999}]}',
        '{"replies": [{"turn": 1, "given": [{"question": 1, "answer": true}]}]}',
        '{"replies": [{"turn": 1, "given": [{"question": 1, "answer": 1, "spans": [[1]]}]}]}',
        '{"replies": [{"turn": 1, "notes": {"other": "x"}}]}',
    ],
)
def test_a_malformed_request_is_refused_with_its_cause(cast, body):
    desk = Desk(cast, cast.ann)
    response = desk.client.post(desk.url, body, content_type="application/json")
    assert response.status_code == 400 and response.json()["error"]
