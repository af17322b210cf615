"""Asking for an audit, and the job that runs it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from typing import Any

from django.conf import settings

from accounts.errors import Refused
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from audits.actions import findings, observed
from audits.models import Audit, Kind, Suite, Template, Verdict
from audits.queries import (
    awaits_scores,
    basis,
    can_audit,
    counts,
    current_of_kind,
    group_lists,
    kinds_for,
    lists_hash,
    look,
)
from catalog.models import Dataset, ModelVersion
from catalog.predict import predict, preprocessing
from engine.outside import endpoint, scores
from engine.outside.resuming import Resuming
from engine.parity.criteria import BUDGET, FOR_A_VERDICT, Margins, Obstacle
from jobs.actions import enqueue, ever_asked
from jobs.models import Job
from jobs.run import Run

# About what BUDGET allows each group of gender and race, so that a custom dimension takes nothing from them.
BUDGET_A_GROUP = 4_300
LARGEST_BUDGET = 240_000


def _key(version: ModelVersion, on: Suite | Dataset) -> str:
    project = version.project
    if isinstance(on, Dataset):
        return f"audit:{version.pk}:gold-{on.pk}:{preprocessing(version)}:{observed.standards(project)}"
    standards = f"{project.rate_margin}:{project.error_margin}:{lists_hash(group_lists(project))[:16]}"
    return f"audit:{version.pk}:{on.pk}:{preprocessing(version)}:{standards}"


def obstacle(version: ModelVersion) -> str:
    """Why no audit of `version` can start yet."""
    if not can_audit(version):
        if Kind.SWAPPED in kinds_for(version):
            return "There is no suite to audit with. Upload audit templates, or freeze a dataset."
        return "There is no gold set to audit with. Freeze a dataset."
    if awaits_scores(version):
        return f"{version} is a file of predictions. Download its texts and upload their scores first."
    return ""


def start_audit(
    version: ModelVersion,
    trigger: str,
    *,
    cause: str = "",
    actor: User | None = None,
    budget: int = 0,
    kinds: Sequence[Kind] = (),
) -> Job:
    """For any trigger: each audit that fits `version`, or else those `kinds`. It gives the first one's job.

    `cause` goes on the audit. While the same audit is under way, no second starts.
    """
    if why := obstacle(version):
        raise Refused(why)
    project, jobs = version.project, []
    for on in filter(None, (basis(version, kind) for kind in kinds or kinds_for(version))):
        title = f"Audit {str(version).lower()} of {version.question}"
        if isinstance(on, Dataset):
            handler, title = "audits.actions.observed.perform", f"{title} by observed groups"
            arguments = {"gold_id": on.pk, "margins": observed.margins_of(project)}
        else:
            handler, margins = f"{__name__}.perform", Margins(project.rate_margin, project.error_margin)
            arguments = {"suite_id": on.pk, "budget": budget, "margins": asdict(margins)}
        jobs.append(
            enqueue(
                handler,
                {"version_id": version.pk, "trigger": trigger, "cause": cause, **arguments},
                project=project,
                title=title,
                key=_key(version, on),
                topic=version.question.topic,
                actor=actor,
            )
        )
    return jobs[0]


def ensure_audited(version: ModelVersion) -> None:
    for kind in kinds_for(version):
        on = basis(version, kind)
        if on and not (
            ever_asked(_key(version, on)) or awaits_scores(version) or current_of_kind(version, kind)
        ):
            again = version.audits.filter(kind=kind).exists()
            start_audit(version, Audit.Trigger.CHANGE if again else Audit.Trigger.NEW_MODEL, kinds=[kind])


def request_audit(version: ModelVersion, *, actor: User) -> Job:
    require(actor, Permission.STEER, version.project)
    return start_audit(version, Audit.Trigger.PERSON, cause=f"{actor} asked for it.", actor=actor)


def larger_budget(audit: Audit) -> int | None:
    """Twice an inconclusive audit's budget, if that would test more names or templates."""
    report, version = audit.report, audit.version
    if version is None or audit.observed or version.kind == ModelVersion.Kind.SCORES:
        return None
    if audit.verdict != Verdict.INCONCLUSIVE or report["budget"] >= LARGEST_BUDGET or not counts(audit):
        return None
    if any(set(each["obstacles"]) - {Obstacle.BUDGET} for each in report["dimensions"].values()):
        return None
    # Every template is rendered for gender.
    rendered = sum(report["dimensions"]["gender"]["groups"]["male"][key] for key in ("tp", "fp", "tn", "fn"))
    if rendered >= FOR_A_VERDICT * (report["positives"] + report["negatives"]):
        return None
    return min(2 * report["budget"], LARGEST_BUDGET)


def request_larger_audit(audit: Audit, *, actor: User) -> Job:
    require(actor, Permission.STEER, audit.project)
    if not (audit.version and (budget := larger_budget(audit))):
        raise Refused("A larger budget would not settle this audit. Its page says what would.")
    cause = f"{actor} raised the budget to {budget:,} sentences."
    return start_audit(
        audit.version, Audit.Trigger.PERSON, cause=cause, actor=actor, budget=budget, kinds=[Kind.SWAPPED]
    )


def design(version: ModelVersion, suite: Suite, budget: int = 0) -> dict[str, Any]:
    """The arguments that decide an audit's texts. `budget` can only raise the usual one."""
    from engine.parity.audit import Case

    # An open template that the model trained on would only show what it has memorised.
    learnt = set(version.dataset.record["trained_templates"]) if version.dataset else set()
    cases: dict[str, list[Case]] = {part: [] for part in Template.Part}
    for template in suite.templates.order_by("pk"):
        if template.part == Template.Part.SEALED or template.item_id not in learnt:
            cases[template.part].append(Case(template.pk, template.text, template.answer))
    lists = group_lists(version.project)
    # A raised budget is kept, or the next scheduled audit would be inconclusive again.
    earlier = version.audits.filter(kind=Kind.SWAPPED).values_list("report__budget", flat=True)
    return {
        "sealed": cases[Template.Part.SEALED],
        "open_cases": cases[Template.Part.OPEN],
        "flagged": version.question.flagged,
        # From the sealed part, so auditing again cannot draw luckier names.
        "seed": int(suite.sealed_sha256[:7], 16),
        "budget": max(BUDGET + BUDGET_A_GROUP * sum(len(each.groups) for each in lists), budget, *earlier),
        "lists": lists,
    }


def perform(
    run: Run,
    version_id: int,
    suite_id: int,
    trigger: str,
    margins: dict[str, float],
    cause: str = "",
    budget: int = 0,
) -> None:
    run.report(0.02, "Rendering each template with names and pronouns for every group.")
    from engine.parity.audit import run_audit

    version, suite = ModelVersion.objects.get(pk=version_id), Suite.objects.get(pk=suite_id)
    arguments, prepared = design(version, suite, budget), preprocessing(version)
    with ExitStack() as stack:

        def decide(texts: Sequence[str]) -> list[int]:
            return (
                scores.decide(resuming(texts), version.threshold)
                if resuming
                else predict(version, texts).answers
            )

        resuming = None
        if version.connection:
            folder, identity = settings.DATA_DIR / "unfinished", _key(version, suite)
            resuming = stack.enter_context(
                Resuming(lambda texts: predict(version, texts).scores, folder, identity, batch=endpoint.BATCH)
            )
        report = run_audit(
            **arguments,
            decide=decide,
            margins=Margins(**margins),
            look=partial(look, version.audits.filter(kind=Kind.SWAPPED)),
            blind=not version.trial,
            progress=lambda share: run.report(0.1 + 0.85 * share),
        )
    if preprocessing(version) != prepared:
        raise Refused("Other scores were uploaded during this audit. They get an audit of their own.")
    run.report(0.97, f"Scored {report.scored:,} sentences. Verdict: {report.verdict}.")
    with run.finishing():
        locked(version.question)
        audit = Audit.objects.create(
            version=version,
            suite=suite,
            trigger=trigger,
            cause=cause,
            lists_sha256=lists_hash(arguments["lists"]),
            preprocessing=prepared,
            rate_margin=margins["rate"],
            error_margin=margins["error"],
            seed=report.seed,
            verdict=report.verdict,
            report=asdict(report),
        )
        findings.conclude(audit)
        run.leads_to(audit.get_absolute_url())
