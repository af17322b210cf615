"""Putting the live model to gold labels that came after it, and what linguists say where it differs."""

from django.db import transaction
from django.db.models import Count, F

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.models import Gate
from annotation.queries.groups import groups_of
from catalog.features import values_of
from catalog.models import ModelVersion, Purpose, Question
from catalog.predict import Case, predict_rows
from catalog.queries import current_release
from jobs.actions import enqueue, ever_asked
from jobs.run import Run
from monitoring.actions.alerts import raise_alert
from monitoring.counts import hold
from monitoring.models import Alert, Opinion, Review
from monitoring.queries.reviews import disagreements, record_of, reviews


def ensure_scored(question: Question) -> None:
    release = current_release(question)
    live = release and release.version
    # A file of predictions has no answers to new texts.
    if not (release and live) or live.kind == live.Kind.SCORES:
        return
    gates = question.gates.filter(
        state=Gate.State.OPEN,
        batch__purpose=Purpose.GOLD,
        attempts__created_at__gt=release.created_at,
        live_review=None,
    )
    for gate in gates.distinct():
        if not ever_asked(key := f"review:{gate.pk}"):
            enqueue(
                "monitoring.actions.reviews.score",
                {"gate_id": gate.pk, "version_id": live.pk},
                project=question.project,
                title=f"Check the live model of {question} on new gold labels",
                key=key,
                topic=question.topic,
                actor=None,
            )


def score(run: Run, gate_id: int, version_id: int) -> None:
    gate, version = Gate.objects.get(pk=gate_id), ModelVersion.objects.get(pk=version_id)
    # What it trained on would only show its memory.
    known = (
        set(version.dataset.rows.values_list("item__family", flat=True).distinct()) if version.dataset else ()
    )
    items = gate.batch.items.values_list("pk", "text", "family")
    texts = {item: text for item, text, family in items if family not in known}
    values, groups = values_of(texts), groups_of(version.project, texts if version.needs_group else ())
    cases = {
        item: Case(text, values.get(item), groups.get(item))
        for item, text in texts.items()
        if version.of_text or item in values
    }
    run.report(0.1, f"Scoring {len(cases):,} {version.item_kind}s.")
    answers = dict(zip(cases, predict_rows(version, list(cases.values())).answers, strict=True))
    with run.finishing():
        Review.objects.create(gate=gate, version=version, answers=answers)
        record(None, "model.checked", version, f"Checked {str(version).lower()} on the labels of {gate}.")
        run.leads_to(version.get_absolute_url())


def judge(question: Question) -> None:
    """Look at each review once, and again after rulings, which settle more of its texts."""
    for review in reviews(question).annotate(rulings=Count("gate__rulings")).exclude(judged=F("rulings")):
        risen = record_of(review).risen
        with transaction.atomic():
            hold([question.pk])
            Review.objects.filter(pk=review.pk).update(judged=review.rulings)
            if risen:
                changes = " and ".join(
                    f"its {name} rose from {before.rate:.0%} to {now.rate:.0%}" for name, before, now in risen
                )
                headline = (
                    f"{review.version} does worse on newly reviewed {review.version.item_kind}s: {changes}."
                )
                model, gate = str(review.version.number), review.gate
                raise_alert(question, Alert.Kind.REVIEW, model, headline, key=f"gate:{gate.pk}", gate=gate)


@transaction.atomic
def give_opinion(project: Project, item_id: int, *, model_wrong: bool, actor: User) -> None:
    """Gold stays as it was labelled blind: changing it now would bend it towards the model."""
    require(actor, Permission.LABEL, project)
    locked(project)
    case = next((case for case in disagreements(project) if case.item.pk == item_id), None)
    if case is None:
        raise Refused("That text has been reviewed already.")
    Opinion.objects.create(review=case.review, item=case.item, linguist=actor, model_wrong=model_wrong)
    verdict = "The model is wrong" if model_wrong else "The model may be right"
    record(actor, "disagreement.reviewed", case.review.gate, f"{verdict} about item {item_id}.")
