"""A first guess at what the columns of a table with no text hold. A person confirms it in the preview."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import correlation

from engine.formats.cells import IDENTIFIER, cell, mostly_numbers, number
from engine.formats.columns import group_name, rater_columns
from engine.formats.sheet import Column, Sheet
from engine.formats.spelling import fold

# With this many words in most of its values, a column is prose under a name that the reader does not know.
PROSE_WORDS = 3
# A feature that follows the label this closely is often the label under another name.
CLOSE = 0.75
FEWEST_COMPARED, MOST_COMPARED = 30, 2_000


def lacks_text(columns: Sequence[Column]) -> bool:
    """Whether the table has nothing to read as a text, and something to read as a feature."""
    if any(column.role == "text" or _is_prose(column.sample) for column in columns):
        return False
    return bool({"number", "category"} & set(suggest_rows(columns).values()))


def suggest_rows(columns: Sequence[Column], groups: Collection[str] = ()) -> dict[str, str]:
    """Each column's role, with the rows as items. `groups` names the groupings that are known already."""
    raters = set(rater_columns([column.name for column in columns]))
    claims = Counter(column.role for column in columns)
    roles = {}
    for at, column in enumerate(columns):
        if at in raters:
            roles[column.name] = "raters"
        elif column.role == "group" or group_name(column.name) in groups:
            roles[column.name] = "group"
        elif column.role in ("item", "rater", "label"):
            # One of several that could be the label must not become a feature unnoticed.
            roles[column.name] = (
                column.role if claims[column.role] == 1 and not _rival(column, raters) else ""
            )
        elif IDENTIFIER.fullmatch(fold(column.name)):
            unique = len(set(column.sample)) == len(column.sample) and all(column.sample)
            roles[column.name] = "item" if unique and not claims["item"] else ""
            claims[roles[column.name]] += 1
        else:
            roles[column.name] = _feature(column.sample)
    return roles


def _rival(column: Column, raters: Collection[int]) -> bool:
    return bool(raters) and column.role != "item"


def _feature(sample: Sequence[str]) -> str:
    uses = Counter(filter(None, map(cell, sample)))
    if mostly_numbers(uses):
        return "number"
    return "category" if len(uses) <= max(2, uses.total() / 2) and uses else ""


def _is_prose(sample: Sequence[str]) -> bool:
    long = {value for value in sample if len(value.split()) >= PROSE_WORDS}
    return len(long) > len(sample) / 2


def giveaways(sheet: Sheet) -> dict[str, float]:
    """The numeric features that follow a numeric label closely, with their correlations."""
    labels = [(sheet.items[vote.item].values, number(vote.answer)) for vote in sheet.votes[:MOST_COMPARED]]
    rows = [(values, label) for values, label in labels if values and label is not None and label == label]
    found = {}
    for name in rows[0][0] if rows else ():
        pairs = [(x, label) for values, label in rows if isinstance(x := values.get(name), int | float)]
        xs, ys = [x for x, _ in pairs], [y for _, y in pairs]
        varied = len(pairs) >= FEWEST_COMPARED and len(set(xs)) > 1 and len(set(ys)) > 1
        if varied and abs(r := correlation(xs, ys)) >= CLOSE:
            found[name] = r
    return found
