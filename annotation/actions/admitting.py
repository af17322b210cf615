"""What a project can take in: a question asks of one kind of item, and a group is never a feature."""

from collections.abc import Collection, Mapping, Sequence

from accounts.errors import Refused
from accounts.models import Project
from annotation.models import Gate
from catalog.groups import feature_kinds
from catalog.items import Draft
from catalog.models import Grouping, Item, Purpose, Question
from engine.formats import fold
from engine.formats.spelling import listed

PLURALS: dict[str, str] = {
    Item.Kind.TEXT: "texts",
    Item.Kind.ROW: "table rows",
    Item.Kind.RECORDING: "recordings",
}


def kind_asked(question: Question) -> str | None:
    gates = question.gates.exclude(state=Gate.State.WITHDRAWN).filter(batch__size__gt=0)
    return gates.values_list("batch__kind", flat=True).first()


def refuse_other_kinds(questions: Sequence[Question], drafts: Sequence[Draft]) -> None:
    kinds = {draft.kind for draft in drafts}
    if len(kinds) > 1:
        raise Refused("The file has both texts and table rows. Export each question's own batches apart.")
    if Item.Kind.ROW in kinds and any(draft.purpose == Purpose.AUDIT for draft in drafts):
        raise Refused("Table rows cannot be audit templates. Their models are audited by the rows' groups.")
    for question in questions:
        if (other := kind_asked(question)) and other not in kinds:
            raise Refused(
                f"{question} is asked of {PLURALS[other]}, and one model cannot also answer it for "
                f"{PLURALS[kinds.pop()]}. Add a question for these."
            )


def keep_groups_from_features(project: Project, groups: Collection[str], features: Collection[str]) -> None:
    """Raters read the features and models learn from them, so none may be a group, now or later."""
    known = {fold(name) for name in project.groupings.values_list("name", flat=True)}
    if both := [name for name in features if fold(name) in {*known, *map(fold, groups)}]:
        raise Refused(
            f"A group is never a feature, and this project has groups in {listed(both)}. "
            "Read that as a group, or leave it out."
        )
    new = {*map(fold, groups)} - known
    if new and (both := sorted({name for name, _ in feature_kinds(project) if fold(name) in new})):
        raise Refused(
            f"Raters and models see {listed(both)} as a feature of this project's rows, so it cannot be a "
            "group too. Upload the table to a new project, with that column as a group."
        )


def state_sources(project: Project, sources: Mapping[str, str]) -> None:
    """Note where imported groups came from. One grouping never mixes self-reports with perceptions."""
    for grouping in project.groupings.filter(name__in=list(sources), question=None, crossing=[]):
        source = Grouping.Source(sources[grouping.name])
        if grouping.source == Grouping.Source.UNSTATED:
            grouping.restate(source)
        elif source not in (grouping.source, Grouping.Source.UNSTATED):
            raise Refused(
                f"The project's {grouping.name} is {grouping.get_source_display()}, and this file's is "
                f'{source.label}. Keep them apart: head the column "group:{source.label} {grouping.name}".'
            )
