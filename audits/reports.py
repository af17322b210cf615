"""A workspace's evidence, as `engine.reports` takes it."""

from typing import Any

from accounts.models import Project
from annotation.models import Batch
from audits import queries
from audits.checks import suite_checks
from audits.models import Audit
from catalog.models import ModelVersion, SignOff
from catalog.queries import live_version
from engine.reports.output import evidence


def audit_evidence(audit: Audit) -> dict[str, Any]:
    return evidence(f"Bias audit: {audit.project}", [_audit(audit)], [])


def project_evidence(project: Project) -> dict[str, Any]:
    """Each question's live model or, where none is live, its newest that is no trial."""
    audits, lacking = [], []
    for question in project.questions.order_by("pk"):
        version = (
            live_version(question) or question.versions.exclude(dataset__trial=True).order_by("pk").last()
        )
        if version and (audit := queries.current_audit(version) or version.audits.order_by("pk").last()):
            audits.append(_audit(audit))
        else:
            why = f"{str(version).lower()} has not been audited" if version else "it has no model"
            lacking.append(f"{question} is not covered: {why}.")
    return evidence(f"Bias audits: {project}", audits, lacking)


def _audit(audit: Audit) -> dict[str, Any]:
    version, suite, dataset = audit.version, audit.suite, audit.version.dataset
    started = f"{audit.created_at:%Y-%m-%d}, started by {audit.get_trigger_display()}. {audit.cause}".strip()
    if audit != queries.current_audit(version):
        started += " It no longer counts: there is a later audit, or the suite or the standards have changed."
    unmet = [text for _, met, text in suite_checks(suite) if not met]
    used = f"{suite}. Audits that have used its sealed part: {queries.uses(suite)}."
    sources = [("Audit suite", suite.record), *([("Training", dataset.record)] if dataset else [])]
    return {
        "subject": f"{version.question}, {str(version).lower()}",
        # Examples are people's own sentences, which an outside reader should not get.
        "report": {key: value for key, value in audit.report.items() if key != "mismatches"},
        "facts": [
            ["Question", version.question.prompt],
            ["Model", _model(version)],
            ["Audited", started],
            ["Suite", " ".join([used, *(unmet or ["It passes every check."])])],
        ],
        "sources": [_source(use, source) for use, record in sources for source in record["sources"]],
        "sign_offs": [_sign_off(each) for each in version.sign_offs.select_related("manager").order_by("pk")],
        "findings": [
            {"dimension": each.dimension, "state": each.get_state_display(), "reason": each.reason}
            for each in version.findings.order_by("pk")
        ],
        "reproduce": [
            [label, value]
            for label, value in (
                ("Registration, SHA-256" if version.outside else "Model, SHA-256", version.sha256),
                ("Threshold", version.threshold is not None and f"{version.threshold:g}"),
                ("Preprocessing", audit.preprocessing),
                ("Dataset, SHA-256", dataset and dataset.sha256),
                ("Suite, SHA-256", suite.sha256),
                ("Dimensions, SHA-256", audit.lists_sha256),
            )
            if value
        ],
    }


def _model(version: ModelVersion) -> str:
    said = ["Live." if live_version(version.question) == version else "Not live."]
    if version.trial:
        said.append("A trial, trained on labels that passed no gate.")
    elif version.dataset and version.outside:
        said.append(f"Trained elsewhere, on gated {str(version.dataset).lower()} by its registrant's word.")
    elif version.dataset:
        said.append(f"Trained in Evenhand, on gated {str(version.dataset).lower()}.")
    else:
        said.append("Trained elsewhere, on data that passed no gate.")
    if imports := Batch.objects.filter(pk__in=version.trained_on).order_by("pk"):
        said.append(f"By its registrant's word, that included {', '.join(map(str, imports))}.")
    if version.outside:
        said.append("Called as an endpoint." if version.connection else "Its scores were uploaded as a file.")
    return " ".join(
        [*said, *(["Names are masked before it sees a text."] if version.masks else []), version.description]
    ).strip()


def _source(use: str, source: dict[str, Any]) -> dict[str, Any]:
    """Without the raters' names."""
    return {
        "use": use,
        "name": source["name"],
        "texts": source["texts"],
        "raters": [{key: rater[key] for key in ("made", "set_aside")} for rater in source["raters"]],
        "attempts": [
            {key: attempt[key] for key in ("on", "gate", "kappa", "interval", "items", "threshold")}
            for attempt in source["attempts"]
        ],
    }


def _sign_off(sign_off: SignOff) -> dict[str, str]:
    decision = "Approved" if sign_off.approved else "Sent back"
    if sign_off.review_on:
        decision += f" by exception, to review on {sign_off.review_on}"
    if sign_off.own_run:
        decision += "; their own run"
    return {
        "on": f"{sign_off.created_at:%Y-%m-%d}",
        "by": str(sign_off.manager),
        "decision": decision,
        "reason": sign_off.reason,
    }
