from django.db import transaction

from accounts.errors import Refused, given
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, permissions, require
from audits.models import Audit, Comment, Finding, Verdict
from audits.queries import approved_by_exception, findings, table_findings
from catalog.models import Question
from catalog.queries import live_version


def conclude(audit: Audit) -> None:
    """What follows from a new audit: its event, a finding for each disparity, and the end of mended ones."""
    record(None, "model.audited", audit, f"{audit}: {audit.verdict}. {audit.report['headline']}")
    open_findings(audit)
    if audit.version:
        reconcile(audit.version.question)
    elif audit.verdict == Verdict.PARITY:
        earlier = table_findings(audit.project).filter(
            table__name=str(audit.table), table__lte=audit.table_id
        )
        for finding in earlier.filter(state=Finding.State.OPEN, dimension__in=audit.report["dimensions"]):
            _settle(finding, mended=True)


def open_findings(audit: Audit) -> None:
    results = audit.report["dimensions"]
    found = [name for name, result in results.items() if result["verdict"] == Verdict.DISPARITY]
    for dimension in found:
        # An intersection repeats a disparity in one of its parts, which is one decision.
        if results[dimension].get("crossed") and set(audit.report["made_of"][dimension]) & set(found):
            continue
        finding, created = audit.subject.findings.update_or_create(
            kind=audit.kind, dimension=dimension, defaults={"audit": audit}
        )
        if created:
            record(None, "finding.opened", finding, f"{finding}: {results[dimension]['headline']}")
        elif finding.table_id and finding.state == Finding.State.RESOLVED:
            _settle(finding, mended=False)


def reconcile(question: Question) -> None:
    """Bring findings into line with the models, after an audit, a sign-off or a release.

    A later audit of its kind with parity resolves a finding, but not while the model with the disparity is
    still in service or approved by exception. Rolling back to that model opens it again.
    """
    live = live_version(question)
    parities = Audit.objects.filter(version__question=question, verdict=Verdict.PARITY)
    for finding in findings(question):
        version = finding.version
        assert version
        excepted = approved_by_exception(version) and (live is None or live.number <= version.number)
        later = parities.filter(pk__gt=finding.audit_id, version=version)
        if version != live and not excepted:
            later = parities.filter(version__number__gt=version.number) | later
        # An audit that no longer tests the dimension says nothing about it.
        later = later.filter(kind=finding.kind, report__dimensions__has_key=finding.dimension)
        mended = (later if version.trial else later.exclude(version__dataset__trial=True)).exists()
        if finding.state != Finding.State.DISMISSED or excepted:
            _settle(finding, mended=mended)


def _settle(finding: Finding, *, mended: bool) -> None:
    state = Finding.State.RESOLVED if mended else Finding.State.OPEN
    if state != finding.state:
        finding.state = state
        finding.save(update_fields=["state"])
        cause = "its model is in use or approved" if finding.version else "a later audit shows it"
        why = "resolved: a later audit shows parity" if mended else f"open again: {cause}"
        record(None, f"finding.{'resolved' if mended else 'reopened'}", finding, f"{finding} is {why}.")


def undecided(finding: Finding, actor: User) -> Finding:
    """Lock a finding that a manager is about to decide."""
    require(actor, Permission.DECIDE, finding.project)
    finding = locked(finding)
    if not finding.waiting:
        raise Refused("This finding has already been decided.")
    finding.decided_by = actor
    return finding


@transaction.atomic
def dismiss(finding: Finding, reason: str, *, actor: User) -> None:
    """Close a finding without repair. The audit's verdict stands, and still bars promotion."""
    finding = undecided(finding, actor)
    if approved_by_exception(finding.version):
        raise Refused(
            "This model was approved without parity, so its finding stays open until one has parity."
        )
    finding.state, finding.reason = Finding.State.DISMISSED, given(reason)
    finding.save()
    record(actor, "finding.dismissed", finding, f"Dismissed the {str(finding).lower()}: {finding.reason}")


@transaction.atomic
def assign(finding: Finding, assignee: User | None, *, actor: User) -> None:
    """Name who looks into it. The decision stays a manager's."""
    require(actor, Permission.STEER, finding.project)
    if assignee and Permission.READ not in permissions(assignee, finding.project):
        raise Refused("Only a manager, an admin or a reviewer can be given a finding: linguists stay blind.")
    finding = locked(finding)
    if finding.assignee != assignee:
        finding.assignee = assignee
        finding.save(update_fields=["assignee"])
        record(
            actor,
            "finding.assigned",
            finding,
            f"Assigned the {str(finding).lower()} to {assignee or 'nobody'}.",
        )


@transaction.atomic
def comment(finding: Finding, text: str, *, actor: User) -> Comment:
    require(actor, Permission.READ, finding.project)
    if not text.strip():
        raise Refused("The comment is empty.")
    record(actor, "finding.commented", finding, f"Commented on the {str(finding).lower()}.")
    return Comment.objects.create(finding=finding, author=actor, text=text.strip())
