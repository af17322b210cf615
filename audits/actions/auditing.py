"""Asking for an audit, and the job that runs it."""

from dataclasses import asdict

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from audits.actions import findings
from audits.models import Audit, Suite, Template
from audits.queries import current_audit, suite_for
from catalog.models import ModelVersion
from catalog.predict import predict, preprocessing
from engine.parity.criteria import Margins
from jobs.actions import enqueue, ever_asked
from jobs.models import Job
from jobs.run import Run


def _key(version: ModelVersion, suite: Suite) -> str:
    project = version.project
    return (
        f"audit:{version.pk}:{suite.pk}:{preprocessing(version)}:{project.rate_margin}:{project.error_margin}"
    )


def _enqueue(version: ModelVersion, suite: Suite, trigger: str, actor: User | None) -> Job:
    project = version.project
    return enqueue(
        "audits.actions.auditing.perform",
        {
            "version_id": version.pk,
            "suite_id": suite.pk,
            "trigger": trigger,
            "margins": asdict(Margins(project.rate_margin, project.error_margin)),
        },
        project=project,
        title=f"Audit {str(version).lower()} of {version.question}",
        key=_key(version, suite),
        topic=version.question.topic,
        actor=actor,
    )


def ensure_audited(version: ModelVersion) -> None:
    suite = suite_for(version)
    if suite and not ever_asked(_key(version, suite)) and current_audit(version) is None:
        _enqueue(
            version, suite, Audit.Trigger.CHANGE if version.audits.exists() else Audit.Trigger.NEW_MODEL, None
        )


def request_audit(version: ModelVersion, *, actor: User) -> Job:
    require(actor, Permission.STEER, version.project)
    suite = suite_for(version)
    if suite is None:
        raise Refused("There is no suite to audit with. Upload audit templates, or freeze a dataset.")
    return _enqueue(version, suite, Audit.Trigger.PERSON, actor)


def perform(run: Run, version_id: int, suite_id: int, trigger: str, margins: dict[str, float]) -> None:
    run.report(0.02, "Rendering each template with names and pronouns for every group.")
    from engine.parity.audit import Case, run_audit

    version, suite = ModelVersion.objects.get(pk=version_id), Suite.objects.get(pk=suite_id)
    # An open template that the model trained on would only show what it has memorised.
    learnt = set(version.dataset.record["trained_templates"]) if version.dataset else set()
    cases: dict[str, list[Case]] = {part: [] for part in Template.Part}
    for template in suite.templates.order_by("pk"):
        if template.part == Template.Part.SEALED or template.item_id not in learnt:
            cases[template.part].append(Case(template.pk, template.text, template.answer))
    # The seed comes from the sealed part, so auditing again cannot draw luckier names.
    seed = int(suite.sealed_sha256[:7], 16)
    report = run_audit(
        cases[Template.Part.SEALED],
        cases[Template.Part.OPEN],
        lambda texts: predict(version, texts).answers,
        flagged=version.question.flagged,
        margins=Margins(**margins),
        seed=seed,
        progress=lambda share: run.report(0.1 + 0.85 * share),
    )
    run.report(0.97, f"Scored {report.scored:,} sentences. Verdict: {report.verdict}.")
    with run.finishing():
        locked(version.question)
        audit = Audit.objects.create(
            version=version,
            suite=suite,
            trigger=trigger,
            preprocessing=preprocessing(version),
            rate_margin=margins["rate"],
            error_margin=margins["error"],
            seed=seed,
            verdict=report.verdict,
            report=asdict(report),
        )
        record(None, "model.audited", audit, f"{audit}: {report.verdict}. {report.headline}")
        findings.open_findings(audit)
        findings.reconcile(version.question)
        run.leads_to(audit.get_absolute_url())
