from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from accounts.errors import Refused
from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from catalog.models import Question
from engine.recordings.limits import MAX_BYTES
from engine.recordings.results import DOUBTFUL_BELOW
from recordings.actions import assessing
from recordings.feedback import figure
from recordings.forms import AssessForm
from recordings.models import Assessment
from recordings.views.uploading import takes_recordings

SENTENCES = 4


@takes_recordings
def assess(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.STEER)
    context: dict[str, Any] = {"question": question, "title": "Assess a recording", "most_bytes": MAX_BYTES}
    try:
        version = assessing.assessor(question)
    except Refused as refusal:
        return render(request, "recordings/assess.html", {**context, "lacking": str(refusal)})
    return form_page(
        request,
        bind(request, AssessForm),
        lambda **given: assessing.assess(question, **given, actor=request.user),
        "recordings/assess.html",
        version=version,
        **context,
    )


@never_cache
def assessment(request: Request, pk: int) -> HttpResponse:
    shown = load(request, Assessment, pk, Permission.STEER)
    features = (shown.result or {}).get("features", [])
    reach = max([abs(each["contribution"] or 0) for each in features], default=0) or 1
    heard = (shown.result or {}).get("recognition_confidence")
    context = {
        "assessment": shown,
        "doubtful": heard is not None and heard < DOUBTFUL_BELOW,
        "question": shown.question,
        "job": shown.job,
        "result": shown.result,
        "sentences": [each["feedback"] for each in features if each["feedback"]][:SENTENCES],
        "rows": [_row(each, reach) for each in features],
    }
    return render(request, "recordings/assessment.html", context)


def _row(feature: dict[str, Any], reach: float) -> dict[str, Any]:
    """With its figures in words, and its contribution as a bar from the middle, in percent."""
    bar = (feature["contribution"] or 0) / reach * 48
    written = {
        key: None if feature[key] is None else figure(feature["feature"], feature[key])
        for key in ("value", "median")
    }
    return feature | written | {"left": 50 + min(0, bar), "width": abs(bar)}
