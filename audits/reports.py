"""A workspace's evidence, as `engine.reports` takes it."""

from typing import Any

from accounts.models import Project
from annotation.models import Batch
from audits import queries
from audits.checks import suite_checks
from audits.models import Audit, PredictionTable
from catalog.models import ModelVersion, SignOff
from catalog.queries import live_version
from engine.reports.output import evidence


def audit_evidence(audit: Audit) -> dict[str, Any]:
    return evidence(f"Bias audit: {audit.project}", [_audit(audit)], [])


def project_evidence(project: Project) -> dict[str, Any]:
    """Each question's live model or else its newest that is no trial, and each name's latest table."""
    audits: list[Audit] = []
    lacking = []
    for question in project.questions.filter(grouping=None).order_by("pk"):
        version = (
            live_version(question) or question.versions.exclude(dataset__trial=True).order_by("pk").last()
        )
        if version is None:
            lacking.append(f"{question} is not covered: it has no model.")
            continue
        found = {
            kind: current or version.audits.filter(kind=kind).order_by("pk").last()
            for kind, current in queries.current_audits(version).items()
        }
        audits += filter(None, found.values())
        if not any(found.values()):
            lacking.append(f"{question} is not covered: {str(version).lower()} has not been audited.")
        elif missing := next((kind for kind, audit in found.items() if not audit), None):
            lacking.append(f"{question}: {str(version).lower()} still needs an audit of {missing.label}.")
    uploaded = Audit.objects.filter(table__project=project).order_by("table", "pk")
    latest = dict(uploaded.values_list("table__name", "pk"))
    audits += uploaded.filter(pk__in=latest.values())
    return evidence(f"Bias audits: {project}", list(map(_audit, audits)), lacking)


def subject(audit: Audit) -> str:
    name = f"{audit.version.question}, {audit.subject_name}" if audit.version else str(audit.table)
    return f"{name}, by observed groups" if audit.observed else name


def _audit(audit: Audit) -> dict[str, Any]:
    started = f"{audit.created_at:%Y-%m-%d}, started by {audit.get_trigger_display()}. {audit.cause}".strip()
    if not queries.counts(audit):
        started += " It no longer counts: there is a later audit, or its data or the standards have changed."
    about = audit.subject
    told = _of_version(audit, about) if isinstance(about, ModelVersion) else _of_table(about)
    told["facts"].append(["Audited", started])
    if audit.observed:
        told["reproduce"].append(["Answers and groups, SHA-256", audit.report["answers_sha256"]])
    return told | {
        "subject": subject(audit),
        "observed": audit.observed,
        # Examples are people's own sentences, which an outside reader should not get.
        "report": {key: value for key, value in audit.report.items() if key != "mismatches"},
        "findings": [
            {"dimension": each.dimension, "state": each.get_state_display(), "reason": each.reason}
            for each in about.findings.filter(kind=audit.kind).order_by("pk")
        ],
    }


def _of_table(table: PredictionTable) -> dict[str, Any]:
    rows = (
        f"A table uploaded on {table.created_at:%Y-%m-%d}, with “{table.record['truth']}” as the right "
        f"answer and “{table.record['prediction']}” as the model's. Its labels were taken as given, so there "
        "is no kappa. Evenhand cannot check that the model did not train on these rows."
    )
    return {"facts": [["Rows", rows]], "reproduce": [["File, SHA-256", table.sha256]]}


def _of_version(audit: Audit, version: ModelVersion) -> dict[str, Any]:
    suite, gold, dataset = audit.suite, audit.gold, version.dataset
    facts = [["Question", version.question.prompt], ["Model", _model(version)]]
    if suite:
        unmet = [text for _, met, text in suite_checks(suite) if not met]
        used = f"{suite}. Audits that have used its sealed part: {queries.uses(suite)}."
        facts.append(["Suite", " ".join([used, *(unmet or ["It passes every check."])])])
    else:
        facts.append(["Rows", f"{gold}, which is kept out of training."])
    data = {"Audit suite": suite, "Gold set": gold, "Training": dataset}
    return {
        "facts": facts,
        "sources": [
            _source(use, source) for use, each in data.items() if each for source in each.record["sources"]
        ],
        "sign_offs": [_sign_off(each) for each in version.sign_offs.select_related("manager").order_by("pk")],
        "reproduce": [
            [label, value]
            for label, value in (
                ("Registration, SHA-256" if version.outside else "Model, SHA-256", version.sha256),
                ("Threshold", version.threshold is not None and f"{version.threshold:g}"),
                ("Preprocessing", audit.preprocessing),
                ("Dataset, SHA-256", dataset and dataset.sha256),
                ("Suite, SHA-256", suite and suite.sha256),
                ("Gold set, SHA-256", gold and gold.sha256),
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
    if version.method:
        said.append(f"Method: {version.method_title}.")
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
