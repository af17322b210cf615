"""Answering a finding of observed groups with more ratings of the group that is served worst."""

import random

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from annotation.actions.building import Built, build_batch
from annotation.actions.making_way import long_write
from annotation.models import Gate
from annotation.queries.answers import settled
from annotation.queries.browsing import Search
from annotation.queries.groups import groups_of
from audits.actions.findings import undecided
from audits.actions.mismatches import labels_to_read
from audits.models import Finding, Kind
from catalog.models import Purpose, Question
from engine.formats.spelling import fold, quoted

MOST_ITEMS = 200


def _members(finding: Finding, question: Question) -> list[int]:
    """The training items of the finding's group."""
    items = question.project.items.filter(purpose=Purpose.TRAINING).values_list("pk", flat=True)
    parts, wanted = finding.audit.report["made_of"][finding.dimension], fold(finding.group)
    return [
        item
        for item, groups in groups_of(question.project, items).items()
        if fold(", ".join(groups.get(part, "") for part in parts)) == wanted
    ]


@long_write(labels_to_read)
def ask_for_ratings(finding: Finding, *, raters: int = 2, actor: User) -> Gate:
    """Send the group's unrated items to labelling. If the gate needs more, rated ones are rated again."""
    project = locked(finding.project)
    finding = undecided(finding, actor)
    if finding.version is None or finding.kind != Kind.OBSERVED:
        raise Refused("Only a finding of observed groups, on one of this project's models, can ask for this.")
    question = finding.version.question
    members, rated = _members(finding, question), settled(question, ungated=True).answers
    random.shuffle(members)
    fresh = [item for item in members if item not in rated][:MOST_ITEMS]
    again = [item for item in members if item in rated][: max(project.min_items - len(fresh), 0)]
    if not fresh + again:
        raise Refused(f"The project has no training items of the group {quoted(finding.group)}. Upload some.")
    built = build_batch(
        question,
        Search(items=fresh + again),
        size=len(fresh + again),
        # Without the group's name, which its raters must not learn.
        name=f"More ratings for finding {finding.pk}",
        raters=raters,
        again=True,
        actor=actor,
    )
    assert isinstance(built, Built)
    finding.gate = built.gate
    finding.save()
    record(actor, "finding.sent", finding, f"Asked for more ratings of {built.items:,} items.")
    return built.gate
