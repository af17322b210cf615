from collections.abc import Iterable

from django.db.models import Max, Q, QuerySet

from accounts.evidence import digest
from accounts.models import Project
from accounts.prepared import prepared, prepared_first
from accounts.remembering import remembered
from annotation.models import Batch
from audits.models import Audit, Dimension, Finding, Kind, Suite, Verdict
from catalog.models import Dataset, Item, ModelVersion, Question
from catalog.predict import latest_scores, preprocessing
from catalog.queries import gold_for, last_sign_off
from engine.parity.lists import GroupList


@remembered
@prepared_first
def current_suite(question: Question) -> QuerySet[Suite]:
    return Suite.objects.filter(question=question, trial_of=None).order_by("-pk")


def suite_for(version: ModelVersion) -> Suite | None:
    if version.trial:
        return Suite.objects.filter(trial_of=version.dataset).first()
    return current_suite(version.question)


def kinds_for(version: ModelVersion) -> list[Kind]:
    """The audits that `version` needs: of swapped identities if it reads text, of groups if it has them.

    A mitigated model is always audited by groups, since serving them is what it claims to do.
    """
    if not version.of_text:
        return [Kind.OBSERVED]
    if version.method:
        return [Kind.SWAPPED, Kind.OBSERVED] if suite_for(version) else [Kind.OBSERVED]
    gold = gold_for(version)
    return [Kind.SWAPPED, Kind.OBSERVED] if gold and gold.record["groupings"] else [Kind.SWAPPED]


def basis(version: ModelVersion, kind: str) -> Suite | Dataset | None:
    """What an audit of that kind would rest on today."""
    return gold_for(version) if kind == Kind.OBSERVED else suite_for(version)


def can_audit(version: ModelVersion) -> bool:
    return any(basis(version, kind) for kind in kinds_for(version))


def _strict_enough(audits: QuerySet[Audit], project: Project) -> QuerySet[Audit]:
    """Those of observed groups whose margins are no looser than today's."""
    audits = audits.filter(rate_margin__lte=project.accuracy_margin, error_margin__lte=project.mae_margin)
    selection = project.selection_margin
    return audits if selection is None else audits.filter(selection_margin__lte=selection)


@prepared_first
def _last_swapped(
    version: ModelVersion, made_under: str, suite: Suite, lists: str, rate: float, error: float
) -> QuerySet[Audit]:
    audits = Audit.objects.filter(version=version, kind=Kind.SWAPPED, preprocessing=made_under, suite=suite)
    return audits.filter(lists_sha256=lists, rate_margin__lte=rate, error_margin__lte=error).order_by("-pk")


@remembered
def current_of_kind(version: ModelVersion, kind: str) -> Audit | None:
    """The audit that counts: on today's suite or gold set, dimensions and masker, with margins no looser."""
    project, made_under = version.project, preprocessing(version)
    if kind == Kind.OBSERVED:
        audits = version.audits.filter(kind=kind, preprocessing=made_under, gold=gold_for(version))
        return _strict_enough(audits.order_by("pk"), project).last()
    if (suite := suite_for(version)) is None:
        return None
    lists = lists_hash(group_lists(project))
    return _last_swapped(version, made_under, suite, lists, project.rate_margin, project.error_margin)


def current_audits(version: ModelVersion) -> dict[Kind, Audit | None]:
    return {kind: current_of_kind(version, kind) for kind in kinds_for(version)}


def deciding(audits: Iterable[Audit | None]) -> Audit | None:
    """The one with the worst verdict. A missing audit hides no disparity, but is never taken for a pass."""
    order: list[str | None] = [Verdict.DISPARITY, None, Verdict.INCONCLUSIVE, Verdict.PARITY]
    return min(audits, key=lambda audit: order.index(audit.verdict if audit else None), default=None)


def current_audit(version: ModelVersion) -> Audit | None:
    return deciding(current_audits(version).values())


def latest_audit(version: ModelVersion) -> Audit | None:
    """The worse of its last audit of each kind, whether or not they still count."""
    last = version.audits.values("kind").annotate(last=Max("pk")).values("last")
    return deciding(version.audits.filter(pk__in=last).defer("report"))


def counts(audit: Audit) -> bool:
    if audit.version:
        return audit == current_of_kind(audit.version, audit.kind)
    return audit == _strict_enough(audit.subject.audits.order_by("pk"), audit.project).last()


def look(audits: QuerySet[Audit], answers_sha256: str) -> int:
    """Which look at one model these answers are, after `audits`. The same answers again are no new look."""
    earlier = audits.order_by("pk").values_list("report__answers_sha256", flat=True)
    return list(dict.fromkeys([*earlier, answers_sha256])).index(answers_sha256) + 1


def in_project(project: Project) -> Q:
    """True of its audits and findings."""
    return Q(version__question__project=project) | Q(table__project=project)


def peers(audit: Audit) -> QuerySet[Audit]:
    """The audits of its kind for the same question, or of tables with the same name."""
    if audit.version:
        return Audit.objects.filter(kind=audit.kind, version__question=audit.version.question_id)
    return table_audits(audit.project, str(audit.table))


def table_audits(project: Project, name: str) -> QuerySet[Audit]:
    return Audit.objects.filter(table__project=project, table__name=name)


def table_findings(project: Project) -> QuerySet[Finding]:
    return (
        Finding.objects.filter(table__project=project)
        .select_related("audit", "table", "assignee")
        .order_by("pk")
    )


@prepared
def _dimensions(project: Project) -> QuerySet[Dimension]:
    return Dimension.objects.filter(project=project).order_by("pk")


@remembered
def group_lists(project: Project) -> list[GroupList]:
    return [
        GroupList(row.name, row.kind, {group: list(map(tuple, entries)) for group, entries in row.groups})
        for row in _dimensions(project)
    ]


def lists_hash(lists: list[GroupList]) -> str:
    return digest([[each.name, each.kind, list(each.groups.items())] for each in lists]) if lists else ""


def evidence_wanted(version: ModelVersion) -> str:
    """A hash of all that decides which texts `version` is asked about."""
    suite, gold = suite_for(version), gold_for(version)
    return digest([suite and suite.sha256, gold and gold.sha256, lists_hash(group_lists(version.project))])


def awaits_scores(version: ModelVersion) -> bool:
    """Whether it is a file of predictions that lacks today's texts."""
    if version.kind != version.Kind.SCORES:
        return False
    uploaded = latest_scores(version)
    return uploaded is None or uploaded.covers != evidence_wanted(version)


@prepared
def _trained_on(question: Question) -> QuerySet[ModelVersion, list[int]]:
    return ModelVersion.objects.filter(question=question).values_list("trained_on", flat=True)


@remembered
def outside_batches(question: Question) -> set[int]:
    """The batches that trained any of this question's outside models."""
    return {batch for batches in _trained_on(question) for batch in batches}


def learnt_elsewhere(question: Question) -> QuerySet[Item]:
    """The items that trained an outside model, with their duplicates. None may be gold or sealed."""
    if not (batches := outside_batches(question)):
        return Item.objects.none()
    members = Batch.items.through.objects.filter(batch__in=batches)
    return question.project.items.filter(family__in=members.values("item__family"))


def uses(suite: Suite) -> int:
    """How many audits have drawn a verdict from this sealed part."""
    return Audit.objects.filter(
        suite__question=suite.question_id, suite__sealed_sha256=suite.sealed_sha256
    ).count()


def findings(question: Question) -> QuerySet[Finding]:
    return (
        Finding.objects.filter(version__question=question)
        .select_related("audit", "version", "assignee")
        .order_by("pk")
    )


@remembered
@prepared
def open_findings(project: Project) -> QuerySet[Finding]:
    found = Finding.objects.filter(in_project(project), state=Finding.State.OPEN)
    return found.select_related("audit", "version", "table").order_by("pk")


@prepared_first
def any_audit(project: Project) -> QuerySet[Audit, int]:
    return Audit.objects.filter(in_project(project)).values_list("pk", flat=True)


def approved_by_exception(version: ModelVersion | None) -> bool:
    sign_off = last_sign_off(version) if version else None
    return sign_off is not None and sign_off.review_on is not None
