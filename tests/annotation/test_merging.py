import pytest

from accounts.actions.projects import set_standards
from accounts.errors import Refused
from annotation.actions import batches, organising, samples
from annotation.actions.gate import set_rater_aside
from annotation.actions.merging import merge_levels
from annotation.actions.rulings import rule
from annotation.models import Rater
from annotation.queries import history, work
from annotation.queries.answers import settled
from annotation.queries.disputes import Disputes
from catalog.actions import revise_guideline
from catalog.models import Item
from evenhand.verifying import verify
from tests.cast import signed_in
from tests.desk import nameless
from tests.program import Program
from tests.rated import by_number, ratings, scale

MERGED = ["Lower", "lower", "High"]
# Raters tell High from the rest, but not Low from Medium.
MUDDLED = [(0, 1), (1, 0)] * 25 + [(2, 2)] * 10


def merge(cast, question, levels=MERGED):
    return merge_levels(question, name="Merged", levels=levels, actor=cast.manager)


def test_a_skewed_scale_warns_and_leads_to_its_merge(cast):
    question, manager = scale(cast), signed_in(cast.manager)
    gate = cast.upload(ratings(question, [(0, 0), *[(1, 1)] * 25, *[(2, 2)] * 34]), question=question)
    link = f"/questions/{question.pk}/merge/?merge=Low&amp;merge=Medium"
    assert all(link in manager.get(f"/batches/{gate.pk}/{page}").text for page in ("", "agreement/"))
    assert manager.get(link.replace("&amp;", "&")).text.count('value="Low or Medium"') == 2
    program = Program(cast, cast.manager)
    assert program.get(f"batches/{gate.pk}/agreement")["scale"]["counts"] == {
        "Low": 2,
        "Medium": 50,
        "High": 68,
    }
    made = program.post(f"questions/{question.pk}/merge", 201, name="Merged", levels=MERGED)
    assert (made["answers"], made["flagged"], made["merged_from"]) == (
        ["Lower", "High"],
        ["High"],
        question.pk,
    )
    assert "skewed" not in manager.get(question.successor.gates.get().get_absolute_url()).text


def test_merged_labels_are_gated_afresh_and_the_old_ones_stay_as_they_were(cast):
    question = scale(cast)
    old = cast.upload(ratings(question, MUDDLED), question=question, origin="simulation")
    fields = ("item", "rater", "origin", "created_at", "guideline", "spans")
    before = list(old.labels.order_by("pk").values_list("answer", *fields))
    new = merge(cast, question).gates.get()
    old.refresh_from_db()
    assert (old.state, new.state, new.latest.agreement["kappa"]) == ("shut", "open", 1)
    assert list(old.labels.order_by("pk").values_list("answer", *fields)) == before
    carried = list(new.labels.order_by("pk").values_list("answer", *fields))
    assert carried == [(answer // 2, *rest) for answer, *rest in before]
    assert (
        f"kappa {old.latest.agreement['kappa']:.4f}, gate shut"
        in history.provenance(new)["attempts"][0]["why"]
    )
    assert verify().ok
    with pytest.raises(Refused, match="already been merged"):
        merge(cast, question, ["Low", "Upper", "Upper"])


def test_rulings_their_examples_and_the_rubric_come_along(cast):
    question = scale(cast)
    gate = cast.upload(ratings(question, [(1, 2), *[(0, 0), (2, 2)] * 30]), question=question)
    nameless()
    revise_guideline(question, rubric=[{"dimension": "Pace", "levels": ["a", "b", "c"]}], actor=cast.lead)
    rule(gate, Item.objects.get(source_id="i0").pk, 1, example=True, actor=cast.lead)
    merged = merge(cast, question)
    assert by_number(merged, settled(merged).answers)[0] == "Lower"
    assert merged.guideline.text.endswith("“Sample 0” → Lower.")
    assert (merged.guideline.version, merged.guideline.rubric[0]["levels"]) == (4, ["a\nOr: b", "c"])
    assert verify().ok


def test_after_a_merge_a_lead_rules_only_on_what_still_differs(cast):
    question = scale(cast)
    cast.upload(ratings(question, [(0, 1), (1, 2), *[(0, 0), (2, 2)] * 30]), question=question)
    assert len(Disputes(cast.project)) == 2
    merged = merge(cast, question)
    assert list(Disputes(cast.project)) == [(merged.gates.get(), Item.objects.get(source_id="i1").pk)]


def test_a_merge_gets_round_no_rule_of_the_gate(cast):
    question = scale(cast)
    gate = cast.upload(
        ratings(question, [(0, 0, 2), (2, 2, 0)] * 20 + [(0, 2, 1), (2, 0, 1)] * 6), question=question
    )
    set_rater_aside(gate, Rater.objects.get(name="r2"), "Reversed the scale", actor=cast.manager)
    second = batches.fresh_round(gate, guideline="Clearer.", raters=2, actor=cast.admin)
    with pytest.raises(Refused, match="still being labelled"):
        merge(cast, question)
    organising.close(second.batch, "To merge", actor=cast.admin)
    set_standards(cast.project, kappa_threshold=0.3, actor=cast.manager)
    question.refresh_from_db()
    first, second = merge(cast, question).gates.order_by("pk")
    assert first.latest.agreement["kappa"] > 0.3
    assert (first.state, first.set_aside.name, first.next_round) == ("shut", "r2", second)
    assert history.may_resume(second) and history.provenance(second)["closings"][0]["why"] == "To merge"


def test_a_spot_check_keeps_its_sample(cast):
    question = scale(cast)
    gate = cast.upload(ratings(question, [[n % 3] for n in range(90)]), question=question)
    samples.spot_check(gate, actor=cast.manager)
    cast.label_all(cast.ann, lambda item: 1)
    new = merge(cast, question).gates.get()
    assert (new.state, new.sample_size, new.latest.agreement["items"]) == ("shut", 60, 60)
    assert (
        work.progress(new) == work.progress(gate) == {"needed": 60, "given": 60, "skipped": 0, "unfilled": 0}
    )
    samples.spot_check(new, actor=cast.manager)
    assert new.batch.slots.values("item").distinct().count() == 90


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        (["Ends", "Medium", "Ends"], "neighbouring levels can"),
        (["A", "B", "C"], "same name"),
        (["All", "All", "All"], "at least two"),
        (["A", "A"], "each of these"),
    ],
)
def test_a_merge_that_is_no_scale_is_refused(cast, levels, message):
    question = scale(cast)
    with pytest.raises(Refused, match=message):
        merge(cast, question, levels)
    assert question.successor is None
