"""Answering table rows, recordings' features and mitigated models' texts.

No row is kept: only counts, and a masked sample of texts where an admin opted in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils import timezone

from accounts.errors import Refused
from catalog.highlights import loading, warm_up
from catalog.models import ModelVersion, Question
from catalog.predict import Case, explain_rows, mitigated
from catalog.queries import live_version
from engine.errors import BadInput
from engine.formats.cells import cell
from engine.formats.spelling import fold, listed, quoted
from engine.mitigation.results import Explanation
from engine.monitoring.weekly import score_bin
from monitoring.actions.serving import sample
from monitoring.counts import Counts, save_soon, week_of

if TYPE_CHECKING:
    from engine.mitigation.features import Feature


@dataclass(frozen=True)
class Rated:
    version: ModelVersion
    explanations: list[Explanation]


def live_rater(question: Question) -> ModelVersion:
    version = live_version(question)
    if version is None:
        raise Refused(f"{question} has no live model. Promote one first.")
    if not version.method:
        how = "runs outside Evenhand" if version.outside else "answers sentences: send texts to highlight"
        raise Refused(f"The live model of {question} {how}.")
    return version


def rate_values(question: Question, values: Mapping[str, object]) -> tuple[ModelVersion, Explanation]:
    """One set of features, answered by the live model and counted."""
    rated = rate(question, [Case(values=values)])
    return rated.version, rated.explanations[0]


def rate(question: Question, cases: Sequence[Case], *, company: str = "") -> Rated:
    """Answer with the question's live model, and count the answers for monitoring."""
    version = live_rater(question)
    explanations = explain(version, cases)
    key, counts = (question.pk, week_of(timezone.now()), str(version.number)), Counts()
    flags = [question.answers[answer] for answer in question.flagged]
    for each in explanations:
        counts.tallies[*key, company].update(sentences=1, flagged=each.answer in flags)
        score = min(1.0, sum(each.probabilities[answer] for answer in flags))
        counts.scores[*key, score_bin(score)]["sentences"] += 1
    if version.of_text:
        counts.samples = sample(question.project, [case.text for case in cases], [version])
    save_soon(counts)
    return Rated(version, explanations)


def explain(version: ModelVersion, cases: Sequence[Case]) -> list[Explanation]:
    """Check what a caller sent, and answer it. Nothing is counted."""
    if version.masks:
        warm_up()
    with loading():
        features = mitigated(version).features
    for number, case in enumerate(cases, 1):
        if fault := _fault(version, features, case) or _group_fault(version, case.groups or {}):
            raise BadInput(f"Row {number}: {fault}")
    with loading():
        return explain_rows(version, cases)


def _fault(version: ModelVersion, features: Sequence[Feature], case: Case) -> str:
    if version.of_text:
        return "" if case.values is None else "this model reads texts. Send those instead of rows."
    if case.values is None:
        return f"this model reads features, not text. Send rows with {listed(f.name for f in features)}."
    assert version.dataset is not None
    given = {fold(name) for name in case.values}
    if len(given) < len(case.values):
        return "two features differ only in case or spacing. Give each once."
    # A column that the model found no use for may be sent all the same.
    known = set(map(fold, version.dataset.record["columns"]))
    if unknown := [name for name in case.values if fold(name) not in known]:
        if groups := [
            name for name in unknown if fold(name) in map(fold, version.dataset.record["withheld"])
        ]:
            return f"a group is never a feature. Leave out {listed(groups)}."
        return f"there is no feature {listed(unknown)}. The model reads {listed(f.name for f in features)}."
    if absent := [feature.name for feature in features if fold(feature.name) not in given]:
        return f"it lacks {listed(absent)}. Give every feature, with null for a missing value."
    if nested := [name for name, value in case.values.items() if isinstance(value, list | dict)]:
        return f"{listed(nested)} must be a number, a text or null."
    return ""


def _group_fault(version: ModelVersion, groups: Mapping[str, str | None]) -> str:
    if not version.adjusts_for:
        return "this model does not use groups. Leave them out." if groups else ""
    if set(groups) != set(version.groupings):
        return f"this model needs groups with exactly {listed(version.groupings)}. Give null for an unknown."
    for name, values in zip(version.groupings, zip(*version.adjusts_for, strict=True), strict=True):
        if cell(groups[name]) not in ("", "unknown", *map(fold, values)):
            known = listed(sorted(set(values)))
            return f"{quoted(name)} is one of {known}. Give null for any other group, or an unknown one."
    return ""
