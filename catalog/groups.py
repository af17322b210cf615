"""The groups that items were imported with, and the groupings that stand for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from accounts.models import Project
from catalog.models import Grouping, Item
from engine.errors import BadInput
from engine.formats import fold
from engine.formats.spelling import quoted

MOST_GROUPINGS = 100


def recount(
    project: Project, *, gone: Iterable[dict[str, str]] = (), come: Iterable[dict[str, str]] = ()
) -> None:
    """Call this, with the project locked, wherever items' groups are stored or changed."""
    change: dict[str, Counter[str]] = defaultdict(Counter)
    for sign, items in ((-1, gone), (1, come)):
        for (name, value), count in Counter(pair for groups in items for pair in groups.items()).items():
            change[name][value] += sign * count
    for grouping in project.groupings.filter(name__in=change):
        grouping.counts = sorted((Counter(dict(grouping.counts)) + change[grouping.name]).items())
        grouping.save(update_fields=["counts"])


def feature_kinds(project: Project) -> list[tuple[str, str]]:
    """The name of each feature that some table row has, and whether it is a number or a category there."""
    # The exclusion lets the index of items that are not texts serve.
    others = project.items.exclude(kind=Item.Kind.TEXT)
    rows = others.filter(kind=Item.Kind.ROW).order_by("pk").values_list("text", "values")
    found: dict[tuple[str, str], None] = {}
    for text, values in rows.iterator():
        kinds = {name: _kind(value) for name, value in (values or {}).items() if value is not None}
        if not kinds.items() <= found.keys():
            in_order = Item(text=text, values=values).features
            found.update(((name, kinds[name]), None) for name, _ in in_order if name in kinds)
    return list(found)


def _kind(value: object) -> str:
    return "category" if isinstance(value, str) else "number"


def take_in(project: Project, arriving: Iterable[dict[str, str]]) -> None:
    """Make a grouping for each new name among items' groups, and respell their values as earlier files did.

    Call it with the project locked.
    """
    arriving = [groups for groups in arriving if groups]
    if not arriving:
        return
    names = list(dict.fromkeys(name for groups in arriving for name in groups))
    existing = {fold(each.name): each for each in project.groupings.all()}
    for name in names:
        if fold(name) in existing and not existing[fold(name)].imported:
            raise BadInput(
                f"The project's grouping {quoted(name)} is rated or crossed, so a file cannot fill it. "
                'Head the column with another name, as in "group:stated gender".'
            )
    new = [Grouping(project=project, name=name) for name in names if fold(name) not in existing]
    if len(existing) + len(new) > MOST_GROUPINGS:
        raise BadInput(
            f"A project may have at most {MOST_GROUPINGS} groupings. Read fewer columns as groups."
        )
    Grouping.objects.bulk_create(new)
    for name, values in ((each.name, dict(each.counts)) for each in existing.values() if each.name in names):
        usual = {fold(value): value for value in values}
        given = {groups[name] for groups in arriving if name in groups}
        respelt = {value: usual[fold(value)] for value in given - {*values} if fold(value) in usual}
        for groups in arriving if respelt else ():
            if groups.get(name) in respelt:
                groups[name] = respelt[groups[name]]
