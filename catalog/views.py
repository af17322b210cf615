from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from catalog import actions, rubrics, speaker_confidence
from catalog.forms import ConsensusForm, GuidelineForm, QuestionForm, RewordForm, TryForm
from catalog.highlights import highlights
from catalog.models import Guideline, ModelVersion, Question
from catalog.predict import predict
from catalog.rubric_forms import PasteForm, row_forms, typed
from engine.errors import ModelUnavailable


def new_question(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    initial, context = {}, {}
    if request.GET.get("starter") == "confidence":
        given = speaker_confidence.QUESTION
        initial = given | {name: "\n".join(given[name]) for name in ("answers", "flagged")} | {"rubric": True}
        draft = Question(name=given["name"], answers=given["answers"])
        context = {"draft": draft, "guideline": Guideline(question=draft, version=1, rubric=given["rubric"])}
    return form_page(
        request,
        bind(request, QuestionForm, initial=initial),
        lambda **values: actions.create_question(project, **values, actor=request.user),
        "catalog/new_question.html",
        title="Add a question",
        lead="Linguists answer it about each item, and a model learns to answer it too.",
        button="Create question",
        **context,
    )


def reword(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.ADMINISTER)

    def save(name: str, prompt: str, **named: str) -> Question:
        answers = [named[f"answer_{index}"] for index in range(len(named))]
        actions.reword_question(question, name=name, prompt=prompt, answers=answers, actor=request.user)
        return question

    return form_page(
        request,
        bind(request, RewordForm, question=question),
        save,
        question=question,
        title="Reword the question",
        lead="Renaming an answer keeps every label.",
        button="Save wording",
    )


def guideline(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.GUIDE)

    def save(guideline: str) -> Question | str:
        saved = actions.revise_guideline(question, guideline, actor=request.user)
        messages.success(request, f"The guideline is at version {saved.version}.")
        return question if Permission.READ in request.permissions else "home"

    return form_page(
        request,
        bind(request, GuidelineForm, initial={"guideline": question.guideline.text}),
        save,
        "catalog/guideline.html",
        question=question,
        title="Revise the guideline",
        lead="Earlier versions are kept, and each label records the one that its rater saw.",
        button="Save guideline",
    )


def rubric(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.GUIDE)
    sent, paste = request.POST, PasteForm(label_suffix="")
    fits = question.order == range(len(speaker_confidence.QUESTION["answers"]))
    rows = typed(question, sent) if request.method == "POST" else question.guideline.rubric
    context: dict[str, Any] = {"question": question, "unsaved": request.method == "POST"}
    try:
        if sent.get("paste", "").strip():
            rows = rubrics.pasted(posted(request, PasteForm)["paste"], question.choices)
        elif "starter" in sent and fits:
            rows = speaker_confidence.RUBRIC
        elif "save" in sent:
            saved = actions.revise_guideline(question, rubric=rows, actor=request.user)
            messages.success(request, f"The rubric is at version {saved.version}.")
            return redirect("rubric", pk)
    except Refused as refusal:
        context["refusal"], paste.initial = refusal, {"paste": sent.get("paste")}
    context |= {
        "rows": row_forms(question, rows, more="more" in sent),
        "paste": paste,
        "starter": fits and all(map(rubrics.is_blank, rows)),
        "versions": question.guidelines.select_related("author").order_by("-version")[:20],
    }
    return render(request, "catalog/rubric.html", context)


def consensus_rule(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.STEER)

    def save(consensus: str) -> Question:
        actions.choose_consensus(question, consensus, actor=request.user)
        messages.success(request, f"The rule for consensus is now: {question.get_consensus_display()}.")
        return question

    return form_page(
        request,
        bind(request, ConsensusForm, initial={"consensus": question.consensus}),
        save,
        question=question,
        title="Choose the consensus",
        lead="It gives the answers of the next dataset and gold set. No gate or frozen dataset changes.",
        button="Save rule",
    )


def _drivers(version: ModelVersion, text: str) -> list[str]:
    """The words behind the flags of a text's sentences, strongest first."""
    words = [word for _, found in highlights([version], [text])[0] for word in found.words]
    return list(dict.fromkeys(word.text for word in sorted(words, key=lambda word: -word.weight)))


@require_POST
def try_model(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.READ)
    context: dict[str, Any] = {"version": version, "question": version.question}
    try:
        text = posted(request, TryForm)["text"]
        predictions = predict(version, [text])
        if predictions.answers[0] in version.question.flagged and not version.outside:
            context["words"] = _drivers(version, text)
    except (Refused, ModelUnavailable) as refusal:
        context["refusal"] = refusal
    else:
        answer = predictions.answers[0]
        context |= {"answer": answer, "score": predictions.scores[0][answer], "seen": predictions.inputs[0]}
    return render(request, "catalog/tried.html", context)
