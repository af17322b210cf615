"""A model version's card: what it is, how well it does, and where it should not be used."""

from collections import Counter
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from accounts.errors import Refused
from accounts.pages import Request, load
from accounts.permissions import Permission
from catalog import predict
from catalog.models import ModelVersion
from engine.errors import BadInput
from engine.mitigation.methods import METHODS
from retraining.standing import Standing
from retraining.views import features_of, measures_of

# The side of a chart's square, in the units of its viewBox.
SIDE = 200


def card(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.READ)
    standing, question = Standing(version), version.question
    context = {
        "version": version,
        "question": question,
        "standing": standing,
        "flagged": [question.answers[answer] for answer in question.flagged],
        **({} if version.outside else workings(version)),
        **(_gold(version, standing.score.metrics) if standing.score else {}),
    }
    if version.method:
        return render(request, "retraining/mitigation/card.html", context | _mitigated(version, standing))
    return render(request, "retraining/card.html", context)


def _mitigated(version: ModelVersion, standing: Standing) -> dict[str, Any]:
    assert version.dataset is not None
    compared = version.comparison.result["methods"] if version.comparison else []
    score, answers = standing.score, version.question.answers
    pairs = Counter(zip(score.truth, score.answers, strict=True) if score else ())
    return {
        "method": METHODS[version.method],
        "compared": next((each for each in compared if each["name"] == version.method), None),
        "features": features_of(version.dataset),
        "confusion": [
            (name, [pairs[truth, said] for said in range(len(answers))]) for truth, name in enumerate(answers)
        ],
    }


def workings(version: ModelVersion) -> dict[str, Any]:
    from engine.learning.classifier import Classifier

    try:
        if version.method:
            predict.check_intact(version)
            return {}
        model = Classifier.from_bytes(predict.read_file(version.file, version.sha256))
    except (Refused, BadInput) as problem:
        return {"unreadable": str(problem)}
    answers = version.question.answers
    return {
        "model": model,
        "terms": {block.kind: len(block) for block in model.blocks},
        "base_rates": [
            (answers[n], rate) for n, rate in zip(model.known, model.recipe.base_rates, strict=True)
        ],
        "unlearnt": [answer for n, answer in enumerate(answers) if n not in model.known],
    }


def _gold(version: ModelVersion, metrics: dict[str, Any]) -> dict[str, Any]:
    measures = [
        {"label": label, "meaning": meaning, "value": metrics[key], "decimals": decimals}
        | {"undefined": metrics["undefined"].get(key)}
        for label, key, decimals, meaning in measures_of(version)
    ]
    if not (curves := metrics.get("curves")):
        return {"measures": measures}
    points, recall = curves["points"], metrics["recall"]
    false_positive_rate = metrics["fp"] / (metrics["fp"] + metrics["tn"])
    # Each precision holds from the recall before it, so that the area is the average precision.
    recalls = [0, *(point["recall"] for point in points)]
    steps = [(x, point["precision"]) for at, point in enumerate(points) for x in recalls[at : at + 2]]
    return {
        "measures": measures,
        "curves": curves,
        "false_positive_rate": false_positive_rate,
        "precision_recall": _chart(
            steps, [(0, curves["base_rate"]), (1, curves["base_rate"])], (recall, metrics["precision"])
        ),
        "roc": _chart(
            [(0, 0), *((point["false_positive_rate"], point["recall"]) for point in points)],
            [(0, 0), (1, 1)],
            (false_positive_rate, recall),
        ),
    }


def _chart(
    line: list[tuple[float, float]], chance: list[tuple[float, float]], mark: tuple[float, float | None]
) -> dict[str, Any]:
    def place(x: float, y: float) -> str:
        return f"{SIDE * x:.1f},{SIDE * (1 - y):.1f}"

    x, y = mark
    return {
        "line": " ".join(place(*point) for point in line),
        "chance": " ".join(place(*point) for point in chance),
        "mark": None if y is None else place(x, y),
    }
