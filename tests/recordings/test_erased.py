"""An erased item keeps its labels, so every page that follows them must do without it."""

from django.urls import reverse

from annotation.actions.rulings import rule
from annotation.models import Note
from evenhand.erasure.actions import erase
from tests.cast import signed_in
from tests.desk import Desk
from tests.recorded import LEVELS, add


def test_a_desk_forgets_a_recording_that_was_erased_after_it_was_rated(cast, question):
    add(question, cast.admin, range(3))
    desk = Desk(cast, cast.ann)
    desk.reply(card := desk.card, given=[{"question": question.pk, "answer": 1}])
    assert [each["turn"] for each in desk.ask(recent=True)["recent"]] == [card["turn"]]
    erase(cast.project, [question.gates.get().labels.get().item_id], actor=cast.admin)
    assert desk.ask(recent=True)["recent"] == []
    late = desk.reply(card, given=[{"question": question.pk, "answer": 2}], notes={"flag": "She says zebra"})
    assert "erased" in late["refused"] and not Note.objects.exists()


def test_an_erased_recording_s_history_and_a_lead_s_way_back_still_open(cast, question):
    cast.project.min_items = 5
    cast.project.save()
    rows = [(f"{n}.wav", LEVELS[n % 3], LEVELS[n % 3 or int(n == 0)]) for n in range(12)]
    [gate] = add(question, cast.admin, range(12), rows, ("file", "rater 1", "rater 2")).gates
    item = cast.project.items.get(source_id="0.wav")
    rule(gate, item.pk, 0, actor=cast.lead)
    assert ": 0.wav" in signed_in(cast.admin).get(reverse("erase-item", args=[item.pk])).text
    erase(cast.project, [item.pk], actor=cast.admin)
    history = signed_in(cast.manager).get(reverse("item", args=[item.pk])).text
    assert (history.count("answered"), history.count(" ruled")) == (2, 1) and "0.wav" not in history
    back = signed_in(cast.lead).get(reverse("adjudicate", args=[cast.project.pk]), {"back": 1})
    assert "No disagreements left" in back.text
