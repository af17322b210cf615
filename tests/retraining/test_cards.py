"""A small trained model: its card, its stored encodings, and its use from the command line."""

import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.urls import reverse

from catalog import predict
from catalog.models import Dataset, ModelVersion, Release
from catalog.queries import current_score
from retraining import encodings
from retraining.actions import training
from tests.cast import Cast, agreed, feedback, finish_jobs, signed_in


@pytest.fixture(scope="module")
def built(module_db):
    cast = Cast()
    cast.upload(agreed(feedback("training", 0, 150)))
    cast.upload(agreed(feedback("gold", 0, 80), "g"), purpose="gold")
    training.freeze(cast.question, actor=cast.admin)
    finish_jobs()
    training.train(Dataset.objects.get(kind="training"), actor=cast.admin)
    finish_jobs()
    return cast


@pytest.fixture
def version(built, db):
    return ModelVersion.objects.get()


def card(cast, version):
    return signed_in(cast.reviewer).get(reverse("model-card", args=[version.pk])).content.decode()


def test_the_card_gives_the_models_own_figures_with_both_curves(built, version):
    page, metrics = card(built, version), current_score(version).metrics
    assert f"finds {metrics['recall']:.0%} of what should be flagged" in page
    assert f"AUC {metrics['auc']:.3f}" in page
    assert f"<strong>{version.threshold:.2f}</strong>" in page
    assert page.count('<polyline class="line"') == 2
    assert "file.csv" in page


def test_the_card_of_an_unscored_model_without_its_file_says_so(built, version):
    version.pk, version._state.adding, version.number, version.file = None, True, 2, "models/missing.npz"
    version.save()
    assert not default_storage.exists(version.file)
    page = card(built, version)
    assert "is missing or has changed" in page
    assert "has not been scored" in page


def test_training_texts_are_cached_until_erased_and_served_texts_never(version):
    before = encodings.cache_file().read_bytes()
    predict.predict(version, ["A text that was only ever served."])
    assert encodings.cache_file().read_bytes() == before
    text = version.dataset.rows.filter(split="train").first().text
    assert [encodings.erase([text]), encodings.erase([text])] == [1, 0]


def test_highlight_uses_the_live_model_and_says_when_there_is_none(built, version, tmp_path):
    text, file, out = "Maria is a warm and cheerful person.", tmp_path / "reviews.txt", io.StringIO()
    file.write_text(text)
    with pytest.raises(CommandError, match="No model is live"):
        call_command("highlight", str(file))
    Release.objects.create(
        question=version.question, version=version, kind="baseline", released_by=built.admin
    )
    with pytest.raises(CommandError, match="Reviews"):
        call_command("highlight", str(file), project="Another")
    call_command("highlight", str(file), stdout=out)
    [flag] = json.loads(out.getvalue())["highlights"]
    assert (flag["question"], flag["score"]) == ("Personality", predict.predict(version, [text]).scores[0][1])


def test_an_outside_model_has_a_card_and_does_not_highlight(built, version, tmp_path):
    outside = ModelVersion.objects.create(
        question=version.question, number=2, kind="scores", masks=False, launched_by=built.admin
    )
    page = card(built, outside)
    assert "It runs outside Evenhand" in page
    assert "is missing or has changed" not in page
    Release.objects.create(
        question=version.question, version=outside, kind="baseline", released_by=built.admin
    )
    (tmp_path / "reviews.txt").write_text("Hello")
    with pytest.raises(CommandError, match="No live model is stored"):
        call_command("highlight", str(tmp_path / "reviews.txt"))
