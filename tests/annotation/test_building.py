import pytest

from accounts.errors import Refused
from annotation.actions import batches
from annotation.actions.building import build_batch
from annotation.actions.uploads import upload
from annotation.models import Gate
from annotation.queries.browsing import Search
from catalog.models import ModelVersion
from catalog.predict import Predictions
from engine.formats import read_sheet
from tests.cast import csv_file, finish_jobs, signed_in, two_raters


def keep(cast, texts):
    sheet = read_sheet(csv_file(zip(texts), ["text"]), "pool.csv")
    upload(cast.question, sheet, name="pool", purpose="training", raters=2, queue=False, actor=cast.admin)


def build(cast, search=None, **options):
    options = {"size": 100, "name": "", "raters": 2, "actor": cast.manager} | options
    return build_batch(cast.question, search or Search(), **options)


def texts(gate):
    return set(gate.batch.items.values_list("text", flat=True))


def test_a_search_becomes_a_batch_that_asks_two_questions(cast):
    keep(cast, ["Is shy", "is shy!", "Too shy", "On time"])
    tone, client = cast.ask("Tone"), signed_in(cast.manager)
    form = client.post(f"/questions/{cast.question.pk}/export/", {"text": "shy", "build": ""}).url
    page = client.post(form, {"size": 50, "raters": 2, "also": tone.pk}, follow=True).text
    assert "Sent 2 texts to labelling. Left out: 1 of those that repeat" in page
    gate = cast.question.gates.get()
    assert (tone.gates.get().batch, gate.batch.slots.count(), gate.batch.on_show) == (gate.batch, 4, False)
    assert "Too shy" in texts(gate)


def test_samples_take_no_text_twice(cast):
    keep(cast, [f"Text {n}" for n in range(200)])
    first, second = (texts(build(cast, size=120).gate) for _ in range(2))
    assert (len(first), len(second), first & second) == (120, 80, set())
    assert first != {f"Text {n}" for n in range(120)}
    with pytest.raises(Refused, match="200 are being labelled"):
        build(cast)


@pytest.mark.parametrize("search", [Search(), Search(answer=1), Search(text="sample")])
def test_no_search_takes_the_texts_of_a_shut_batch_round_its_gate(cast, search):
    keep(cast, [f"SAMPLE T {n}!" for n in range(60)])
    cast.upload(two_raters([[24, 6], [6, 24]]))
    with pytest.raises(Refused, match="only be labelled again in a fresh round"):
        build(cast, search, again=True)


def test_gold_stays_out_and_labelled_texts_come_only_when_asked_for(cast):
    cast.upload(two_raters([[30, 0], [0, 30]]))
    cast.upload(two_raters([[30, 0], [0, 30]], "g"), purpose="gold")
    with pytest.raises(Refused, match="60 have labels already"):
        build(cast)
    built = build(cast, again=True)
    assert (built.items, built.gate.batch.on_show) == (60, True)


def test_a_batch_that_was_too_small_grows_and_keeps_its_labels(cast):
    keep(cast, [f"Text {n}" for n in range(5)])
    gate = build(cast, size=2).gate
    for rater in cast.ann, cast.ben:
        cast.label_all(rater, lambda item: item.pk % 2)
    grown = build(cast, into=gate).gate
    assert (grown, grown.state, len(texts(grown)), grown.labels.count()) == (gate, "labelling", 5, 4)


def test_a_fresh_round_asks_every_shut_question_once_each_guideline_is_revised(cast):
    gate = cast.upload(two_raters([[24, 6], [6, 24]]))
    other = Gate.objects.create(batch=gate.batch, question=cast.ask("Tone"), state="shut")
    other.attempts.create(agreement=gate.latest.agreement, guideline=other.question.guideline)
    with pytest.raises(Refused, match="guideline of Tone"):
        batches.fresh_round(gate, guideline="Clearer.", raters=2, actor=cast.admin)
    other.question.guidelines.create(version=2, text="Clearer too.", author=cast.admin)
    fresh = batches.fresh_round(gate, guideline="Clearer.", raters=2, actor=cast.admin)
    assert other.next_round.batch == fresh.batch


@pytest.fixture
def version(cast, monkeypatch):
    """A model whose score for Yes is the number that ends the text, in hundredths."""

    def predict(version, batch):
        yes = [int(text.split()[-1]) / 100 for text in batch]
        return Predictions(list(batch), [[1 - score, score] for score in yes], [])

    monkeypatch.setattr("catalog.predict.predict", predict)
    return ModelVersion.objects.create(
        question=cast.question, number=1, threshold=0.5, launched_by=cast.admin
    )


def test_a_job_sends_the_least_certain_texts(cast, version):
    keep(cast, ["Sure 2", "Torn 49", "Plain 97", "Unclear 53"])
    job = build(cast, method="uncertain", size=2, version=version)
    finish_jobs()
    job.refresh_from_db()
    assert (texts(gate := cast.question.gates.get()), job.result_url) == (
        {"Torn 49", "Unclear 53"},
        gate.get_absolute_url(),
    )


def test_a_job_sends_likely_errors_to_raters_who_cannot_read_them(cast, version):
    keep(cast, ["Unlabelled 50"])
    cast.upload([("A 5", "No"), ("B 95", "No"), ("C 90", "Yes"), ("D 10", "Yes")], ("text", "label"))
    build(cast, method="errors", size=2, version=version)
    finish_jobs()
    gate = cast.question.gates.latest("pk")
    assert (texts(gate), gate.batch.on_show) == ({"B 95", "D 10"}, True)
