from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.db.models import FloatField, OuterRef, Subquery, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, NullIf
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from accounts.models import Project, User
from accounts.pages import Request, load, switches
from accounts.permissions import Permission, may_create_projects, permissions
from accounts.remembering import reading
from annotation.models import Attempt
from annotation.queries import overview, work
from annotation.queries.answers import revision
from annotation.queries.disputes import Disputes
from audits import queries as audits
from catalog.models import Dataset, Purpose, Question
from catalog.queries import (
    current_gold,
    current_release,
    has_items,
    live_version,
    newest_version,
    questions_of,
)
from evenhand import steps
from evenhand.steps import Stage, Step
from jobs.queries import active_jobs
from monitoring.inbox import own_notices
from retraining.kinds import kind_of, noun_for, rates_a_group, upload_url

# Each page of settings: its name, what it is for, its route, and who may open it.
SETTINGS = [
    ("People", "Invite colleagues and set their roles.", "people", Permission.ADMINISTER),
    ("Standards", "The kappa threshold and the audit's margins.", "standards", Permission.STEER),
    ("Audit dimensions", "Groups to test besides gender and race.", "dimensions", Permission.STEER),
    ("Tables of predictions", "Audit any model by observed groups.", "prediction-tables", Permission.READ),
    ("Recordings", "Their features, and extraction quality by group.", "recordings", Permission.READ),
    ("Masking", "How well names are hidden, and your own names and words.", "masking", Permission.READ),
    (
        "Starter pack",
        "Three ready questions about workplace feedback.",
        "starter-pack",
        Permission.ADMINISTER,
    ),
    ("API tokens", "Keys for programs that act for you.", "tokens", Permission.VIEW),
    (
        "Privacy and retraining",
        "What is kept of served text, and when to retrain.",
        "monitoring-policy",
        Permission.ADMINISTER,
    ),
    ("Notices", "Email and webhooks for alerts and findings.", "notices", Permission.ADMINISTER),
    ("Erasing", "Remove a person’s texts everywhere.", "erase", Permission.ADMINISTER),
]


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return JsonResponse({"ok": False}, status=503)
    return JsonResponse({"ok": True})


def _overview(question: Question, user: User, held: set[Permission]) -> dict[str, Any]:
    waiting = steps.steps(question)
    release = current_release(question)
    return {
        "question": question,
        "stages": list(Stage),
        "steps": [(step, step.falls_to(user, held)) for step in waiting],
        "lacking": steps.lacking(question),
        "release": release,
        "live_audit": audits.current_audit(release.version) if release and release.version else None,
    }


def _own_work(project: Project, user: User, held: set[Permission]) -> list[Step]:
    """A rater's inbox gives counts alone: a batch's name would give its purpose away."""
    found = []
    if count := work.waiting_for(user, project):
        text = f"{count:,} {noun_for(project)}{pluralize(count)} to label."
        if Permission.LABEL not in held:
            text += (
                " It is a blind sample: your answers are compared with the settled ones, and train nothing."
            )
        found.append(Step(Stage.LABEL, text, "Start labelling", reverse("desk", args=[project.pk])))
    if Permission.ADJUDICATE in held and (count := len(Disputes(project))):
        text = f"{count:,} disagreement{pluralize(count)} to rule on."
        found.append(Step(Stage.GATE, text, "Start ruling", reverse("adjudicate", args=[project.pk])))
    if Permission.ORGANISE in held:
        found += _from_raters(project, user, held)
    return [*found, *(Step(Stage.LIVE, *notice) for notice in own_notices(project, held))]


def _from_raters(project: Project, user: User, held: set[Permission]) -> Iterator[Step]:
    for gate, seat in overview.shut_out(project):
        if seat.rater.user_id != user.pk:
            text = f"{seat.rater.name} did not pass calibration for {work.title(gate.batch, held)}."
            yield Step(Stage.LABEL, text, "See their scores", reverse("calibration", args=[gate.pk]))
    if count := overview.open_notes(user, project).count():
        text = f"Raters left {count:,} note{pluralize(count)}."
        yield Step(Stage.LABEL, text, "Read the notes", reverse("notes", args=[project.pk]))


@reading()
def home(request: Request) -> HttpResponse:
    user, projects = request.user, []
    inbox: list[tuple[Project, Question | None, Step]] = []
    for project in Project.objects.filter(memberships__user=user).distinct().order_by("is_demo", "name"):
        held = permissions(user, project)
        questions = questions_of(project)
        reads = Permission.READ in held
        overviews = [_overview(question, user, held) for question in questions] if reads else []
        inbox += [(project, None, step) for step in _own_work(project, user, held)]
        if not questions and Permission.ADMINISTER in held:
            text, url = (
                "Say what to ask of each text, row or recording.",
                reverse("new-question", args=[project.pk]),
            )
            inbox.append((project, None, Step(Stage.UPLOAD, text, "Add a question", url)))
        inbox += [
            (project, view["question"], step) for view in overviews for step, mine in view["steps"] if mine
        ]
        if reads:
            waiting = steps.decisions(each for each in audits.open_findings(project) if each.table)
            inbox += [(project, None, step) for step in waiting if step.falls_to(user, held)]
        if reads and Permission.STEER not in held:
            inbox += [(project, question, step) for question in questions for step in _to_read(question)]
        projects.append(
            {
                "project": project,
                "can": switches(held),
                "questions": questions,
                "overviews": overviews,
                "audited": reads and audits.any_audit(project),
                "jobs": active_jobs(project) if reads else [],
            }
        )
    context = {
        "inbox": inbox,
        "projects": projects,
        "busy": any(entry["jobs"] for entry in projects),
        "may_create": may_create_projects(user),
    }
    return render(request, "home.html", context)


def _to_read(question: Question) -> list[Step]:
    """A reviewer's work: the audits of the live model and of the newest."""
    versions = dict.fromkeys([live_version(question), newest_version(question)])
    current = [a for version in versions if version for a in audits.current_audits(version).values() if a]
    return [
        Step(Stage.AUDIT, f"{audit}: {audit.report['headline']}", "Read the audit", audit.get_absolute_url())
        for audit in current
    ]


@reading()
def question(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.READ)
    jobs = [job for job in active_jobs(question.project) if job.topic == question.topic]
    # SQLite gives a key's number bare, which a subquery's JSON field cannot read, and its null as a word.
    kappa = Cast(NullIf(KT("agreement__kappa"), Value("null"), output_field=TextField()), FloatField())
    kappas = Attempt.objects.filter(gate=OuterRef("pk")).order_by("-pk").values(kappa=kappa)
    context = {
        "question": question,
        "overview": _overview(question, request.user, request.permissions),
        "jobs": jobs,
        "gates": question.gates.select_related("batch").annotate(kappa=Subquery(kappas[:1])).order_by("-pk"),
        "datasets": question.datasets.filter(kind=Dataset.Kind.TRAINING).order_by("-pk"),
        "versions": [
            (version, audits.latest_audit(version), version.scores.order_by("pk").last())
            for version in question.versions.select_related("dataset").order_by("-pk")
        ],
        "findings": audits.findings(question).reverse(),
        "gold": current_gold(question),
        "suite": audits.current_suite(question),
        "any_gated": bool(revision(question, Purpose.TRAINING)),
        "kind": (kind := kind_of(question)),
        "upload_url": upload_url(question, kind),
        "trains": not rates_a_group(question),
        "may_try": steps.may_try(question),
        "any_items": has_items(question.project),
    }
    return render(request, "question.html", context)


def project_settings(request: Request, pk: int) -> HttpResponse:
    load(request, Project, pk, Permission.VIEW)
    pages = [
        (name, text, reverse(route, args=[pk]))
        for name, text, route, permission in SETTINGS
        if permission in request.permissions
    ]
    return render(request, "settings.html", {"pages": pages})
