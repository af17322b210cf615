import pytest
from sklearn.metrics import cohen_kappa_score

from accounts.errors import Refused
from annotation.actions.rulings import rule
from annotation.queries.answers import TIED, revision, settled
from catalog.actions import choose_consensus
from catalog.models import Item
from retraining.actions.training import freeze
from tests.cast import finish_jobs, signed_in
from tests.desk import nameless
from tests.program import Program
from tests.rated import by_number, queued, ratings, scale
from tests.tables import upload_rows

# Twelve simulated raters. The last four always say Medium, so Dawid-Skene learns to ignore them.
PLAIN = [[level] * 8 + [1] * 4 for level in (0, 1, 2)] * 20
CLOSE = [0] * 5 + [2] * 3 + [1] * 4
OUTVOTED = [2] * 5 + [1] * 7
EVEN = [0] * 6 + [1] * 6


@pytest.fixture
def gate(cast):
    question = scale(cast)
    cast.project.kappa_threshold = 0.3
    cast.project.save()
    gate = cast.upload(ratings(question, [CLOSE, OUTVOTED, EVEN, *PLAIN]), question=question)
    assert gate.state == "open"
    return gate


def test_the_gate_weighs_disagreement_in_the_scales_order_with_its_unused_levels(cast):
    question = scale(cast, ["Low", "Medium", "High", "Higher", "Highest"])
    pairs = [(0, 0), (1, 1), (4, 4), (0, 1), (1, 2), (2, 4)] * 10
    gate = cast.upload(ratings(question, pairs), question=question)
    expected = cohen_kappa_score(*zip(*pairs, strict=True), labels=range(5), weights="quadratic")
    assert (gate.state, gate.latest.agreement["kappa"]) == ("open", pytest.approx(expected))


def test_each_rule_gives_its_own_answers_and_a_ruling_outranks_them_all(cast, gate):
    question, found, revisions = gate.question, {}, set()
    for each in ("majority", "median", "dawid_skene", "majority"):
        choose_consensus(question, each, actor=cast.manager)
        answers = by_number(question, settled(question).answers)
        found[each] = [answers.get(number) for number in range(3)]
        revisions.add(revision(question, "training"))
    assert found == {
        "majority": ["Low", "Medium", None],
        "median": ["Medium", "Medium", None],
        "dawid_skene": ["Low", "High", "Low"],
    }
    assert len(revisions) == 4 and settled(question).left_out == {TIED: 1}
    rule(gate, Item.objects.get(source_id="i0").pk, 2, actor=cast.lead)
    for each in found:
        choose_consensus(question, each, actor=cast.manager)
        assert by_number(question, settled(question).answers)[0] == "High"


def test_a_median_needs_a_scale(cast):
    with pytest.raises(Refused, match="needs levels"):
        choose_consensus(cast.question, "median", actor=cast.manager)


def test_the_least_sure_items_and_raters_come_first(cast, gate):
    manager, lead = Program(cast, cast.manager), Program(cast, cast.lead)
    manager.send("put", f"questions/{gate.question_id}/consensus", consensus="median")
    items = manager.all(f"batches/{gate.pk}/consensus")
    assert [(each["answer"], each["confidence"]) for each in items[:3]] == [
        (None, 6 / 12),
        ("Medium", 4 / 12),
        ("Medium", 7 / 12),
    ]
    assert items[1]["votes"] == {"Low": 5, "Medium": 4, "High": 3}
    assert {each["name"] for each in lead.all(f"batches/{gate.pk}/reliability")[:4]} == {
        "r8",
        "r9",
        "r10",
        "r11",
    }
    nameless()
    assert [each["item"] for each in lead.all("disputes")[:3]] == [each["item"] for each in items[:3]]
    assert "left out until you rule" in signed_in(cast.lead).get(f"/projects/{cast.project.pk}/rule/").text
    url = f"/batches/{gate.pk}/consensus/"
    assert "Sample 2" in signed_in(cast.manager).get(url).text
    assert "r11" in (page := signed_in(cast.lead).get(url).text) and "Sample" not in page


def test_no_consensus_is_shown_to_someone_who_may_yet_rate_the_item(cast, gate):
    both = cast.member("Both", "manager", "linguist")
    again = queued(cast, gate.question, [item := Item.objects.get(source_id="i0")])
    program = Program(cast, both)
    shown = {each["item"] for each in program.all(f"batches/{gate.pk}/consensus")}
    assert len(shown) == 62 and item.pk not in shown
    for part in ("consensus", "reliability"):
        program.get(f"batches/{again.pk}/{part}", 409)


def test_a_dataset_is_frozen_by_the_rule_of_its_day(cast):
    question = scale(cast)
    split, plain = [[0, 0, 0, 1, 1, 2, 2]] * 5, [[level] * 7 for level in (0, 1, 2)] * 20
    rows = [(item, text.split()[1], *label) for item, text, *label in ratings(question, split + plain)]
    columns = {"id": "item", "size": "number", "rater": "rater", "label": "label"}
    upload_rows(cast, question, rows, list(columns), columns)
    frozen = []
    for each in ("majority", "median"):
        choose_consensus(question, each, actor=cast.manager)
        freeze(question, actor=cast.admin)
        finish_jobs()
        frozen.append(question.datasets.filter(kind="training").latest("pk"))
    split_rows = {"item__source_id__in": [f"i{number}" for number in range(5)]}
    assert [{row.answer for row in dataset.rows.filter(**split_rows)} for dataset in frozen] == [{0}, {1}]
