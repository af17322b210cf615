"""Each question's place in the loop, and what moves it on. Worked out afresh, so an inbox is never stale."""

from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from accounts.models import Project, User
from accounts.permissions import Permission, people_who
from accounts.prepared import prepared, prepared_first
from annotation.models import Gate, Label
from annotation.queries import work
from annotation.queries.groups import groupings
from audits.models import Finding
from audits.queries import awaits_scores, current_suite, open_findings
from catalog.models import Item, ModelVersion, Purpose, Question, Release
from catalog.queries import (
    current_gold,
    current_release,
    has_items,
    live_version,
    newest_version,
    overdue_since,
)
from engine.learning import MIN_PER_ANSWER
from engine.parity.criteria import ENOUGH_PER_CLASS
from evenhand.steps.datasets import towards_a_model
from evenhand.steps.step import Stage, Step
from jobs.models import Job
from monitoring.inbox import question_notices
from retraining.kinds import kind_of, rates_a_group, upload_url
from retraining.standing import Standing

UNGATED = (Gate.State.LABELLING, Gate.State.SHUT)


def steps(question: Question) -> list[Step]:
    """All that waits, the most pressing first. There is always at least one."""
    sources = (_review, _scores, _model, _findings, _monitoring, towards_a_model, _batches, _failures)
    found = [step for source in sources for step in source(question)]
    if found:
        return found
    if (release := current_release(question)) and release.version:
        return [
            Step(
                Stage.LIVE, f"{release.version} is live.", "See the model", release.version.get_absolute_url()
            )
        ]
    kind = kind_of(question)
    if question.gates.exists() and rates_a_group(question):
        text = "Its ratings give each item a perceived group. No model learns from them."
        return [Step(Stage.LABEL, text, "See the groups", question.grouping.get_absolute_url())]
    if not question.gates.exists() and has_items(question.project):
        text, url = f"The project has {kind}s to choose from.", reverse("build-batch", args=[question.pk])
        return [Step(Stage.UPLOAD, text, "Build a batch", url, Permission.STEER)]
    url, admin = upload_url(question, kind), Permission.ADMINISTER
    if question.gates.exists():
        return [Step(Stage.UPLOAD, f"Upload more training {kind}s to go on.", f"Upload {kind}s", url, admin)]
    text, other = "There is nothing to label yet.", ("Upload recordings", upload_url(question, "recording"))
    return [Step(Stage.UPLOAD, text, "Upload texts or a table", url, admin, instead=other)]


def _review(question: Question) -> Iterator[Step]:
    live = live_version(question)
    if live and (due := overdue_since(live)):
        text = f"{live} was approved without parity. Its review was due on {due:%d %B %Y}."
        yield Step(Stage.LIVE, text, "Review it", reverse("sign-off", args=[live.pk]), Permission.DECIDE)


@prepared_first
def _last_candidate(question: Question) -> QuerySet[ModelVersion]:
    versions = ModelVersion.objects.filter(question=question, dataset__trial=False).select_related("dataset")
    return versions.annotate(released=Exists(Release.objects.filter(version=OuterRef("pk")))).order_by("-pk")


def _model(question: Question) -> Iterator[Step]:
    version = _last_candidate(question)
    if version is None or version.released:  # type: ignore[attr-defined]
        return
    standing, page = Standing(version), version.get_absolute_url()
    if standing.sent_back:
        yield Step(
            Stage.TRAIN, f"{version}: {standing.signed.text}", "See the model", page, Permission.ADMINISTER
        )
    elif standing.change is None or standing.audit is None:
        yield Step(Stage.AUDIT, f"{version} waits for its gold score and audit.", "See the model", page)
    elif not standing.blockers:
        yield Step(
            Stage.SIGN_OFF, f"{version} is approved.", "Review and promote", page, Permission.ADMINISTER
        )
    elif not standing.objections:
        text = f"{version} has parity and waits for sign-off."
        if standing.exception:
            text = f"{version} can be approved only by exception, as {standing.exception}."
        barred = None if standing.may_sign(version.launched_by) else version.launched_by_id
        url = reverse("sign-off", args=[version.pk])
        yield Step(Stage.SIGN_OFF, text, "Review for sign-off", url, Permission.DECIDE, barred=barred)
    elif not any(finding.version_id == version.pk for finding in open_findings(question.project)):
        text = f"{version} cannot be promoted. {standing.objections[0]}"
        yield Step(Stage.AUDIT, text, "See the way on", page, Permission.ADMINISTER)


def _findings(question: Question) -> Iterator[Step]:
    found = open_findings(question.project)
    return decisions(each for each in found if each.version and each.version.question_id == question.pk)


def decisions(found: Iterable[Finding]) -> Iterator[Step]:
    for finding in found:
        if finding.waiting:
            text = f"Finding on {finding.subject_name}: {finding.result['headline']}"
            yield Step(
                Stage.AUDIT,
                text,
                "Review the finding",
                finding.get_absolute_url(),
                Permission.DECIDE,
                assignee=finding.assignee_id,
            )


def _scores(question: Question) -> Iterator[Step]:
    for version in dict.fromkeys([live_version(question), newest_version(question)]):
        if version and awaits_scores(version):
            text = f"{version} runs elsewhere, and its audit waits for a file of its scores."
            url = reverse("model-scores", args=[version.pk])
            yield Step(Stage.AUDIT, text, "Upload scores", url, Permission.ADMINISTER)


def _monitoring(question: Question) -> Iterator[Step]:
    return (Step(Stage.LIVE, *notice) for notice in question_notices(question))


@prepared
def _ungated(question: Question) -> QuerySet[Gate]:
    gates = Gate.objects.filter(question=question, batch__next_round=None, state__in=UNGATED)
    return gates.select_related("batch").order_by("-pk")


def _batches(question: Question) -> Iterator[Step]:
    for gate in _ungated(question):
        gate.batch.project = question.project
        page = gate.get_absolute_url()
        if gate.state == Gate.State.SHUT and (latest := gate.latest):
            text = f"The gate of {gate} is shut. {latest.agreement['reason']}"
            if (
                not latest.agreement["items"]
                and gate.labels.order_by("pk")[question.project.min_items - 1 :].exists()
            ):
                text = f"{gate} has labels that nobody has checked, and waits for a spot check."
            yield Step(Stage.GATE, text, "See the ways on", page, Permission.STEER)
        elif (linguists := len(work.linguists_for(gate.batch))) < gate.batch.raters_needed:
            text = f"{gate} needs {gate.batch.raters_needed} linguists, and {linguists} can label it blind."
            url = reverse("people", args=[question.project_id])
            yield Step(Stage.LABEL, text, "Invite linguists", url, Permission.ADMINISTER)
        else:
            done = work.progress(gate)
            text = f"{gate} has {done['given']:,} of its {done['needed']:,} labels."
            yield Step(Stage.LABEL, text, "See the batch", page)


@prepared
def _last_failed(topic: str) -> QuerySet[Job]:
    return Job.objects.filter(topic=topic, state=Job.State.FAILED).order_by("-pk")[:3]


def _failures(question: Question) -> Iterator[Step]:
    for job in _last_failed(question.topic):
        if not Job.objects.filter(topic=job.topic, handler=job.handler, pk__gt=job.pk).exists():
            yield Step(
                Stage.TRAIN, f"A job failed: {job}.", "See why", job.get_absolute_url(), Permission.ADMINISTER
            )


@prepared_first
def _any_manager(project: Project) -> QuerySet[User, int]:
    return people_who(Permission.DECIDE, project).values_list("pk", flat=True)


def lacking(question: Question) -> list[Step]:
    """What a model of this question would need, besides training, before it could be promoted."""
    # With no items yet, nothing says which kind they will be.
    if rates_a_group(question) or question.successor or not has_items(question.project):
        return []
    kind = kind_of(question)
    upload, found = upload_url(question, kind), []
    gold, suite = current_gold(question), current_suite(question)
    if gold is None or sorted(gold.record["answers"])[-2] < MIN_PER_ANSWER:
        text = f"A gold set. The first freeze reserves one from the gated {kind}s."
        if gold:
            text = f"Gold {kind}s: scoring needs {MIN_PER_ANSWER} each of two answers."
        found.append(
            Step(Stage.AUDIT, text, f"Upload gold {kind}s", f"{upload}?purpose=gold", Permission.ADMINISTER)
        )
    if kind != Item.Kind.TEXT:
        if not groupings(question.project):
            text = f"Groups. A model of {kind}s is audited by comparing its errors between groups."
            url = reverse("groups", args=[question.pk])
            found.append(Step(Stage.AUDIT, text, "Add groups", url, Permission.ADMINISTER))
    elif suite is None or min(suite.record["named"]) < ENOUGH_PER_CLASS:
        text = "An audit suite. The first freeze proposes templates from gated texts that name someone."
        if suite:
            to_flag, to_pass = suite.record["named"]
            text = (
                f"Audit templates. Parity needs {ENOUGH_PER_CLASS} sealed ones with a name to flag, and as "
                f"many to pass; the suite has {to_flag} and {to_pass}."
            )
        found.append(
            Step(Stage.AUDIT, text, "Upload templates", f"{upload}?purpose=audit", Permission.ADMINISTER)
        )
    if not _any_manager(question.project):
        url = reverse("people", args=[question.project_id])
        found.append(
            Step(Stage.SIGN_OFF, "A manager, to sign models off.", "Invite one", url, Permission.ADMINISTER)
        )
    return found


def may_try(question: Question) -> bool:
    """Whether there are ungated labels that a trial could train on."""
    ungated = question.gates.filter(batch__purpose=Purpose.TRAINING, state__in=UNGATED)
    return Label.objects.filter(gate__in=ungated).exists() and not rates_a_group(question)
