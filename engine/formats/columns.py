"""What a column's name says that it holds."""

import re
from collections.abc import Iterable, Sequence

from engine.errors import BadInput
from engine.formats.spelling import fold, listed

# Names for each role, in ranks. A better rank wins: beside "text", a "comment" is the rater's note.
NAMES = {
    "item": (
        "item itemid",
        "textid sentenceid exampleid taskid docid documentid unitid sampleid commentid tweetid postid",
        "id",
        "uid uuid unit task",
    ),
    "text": (
        "text",
        "sentence texts sentences content utterance tweet document passage commenttext",
        "comment message review body feedback post data",
    ),
    "rater": (
        "rater",
        "annotator coder labeler labeller worker judge linguist "
        "raterid annotatorid coderid labelerid labellerid workerid judgeid",
        "ratername annotatorname labelledby labeledby annotatedby completedby",
        "reviewer reviewerid user userid username",
    ),
    "label": (
        "label",
        "labels answer rating annotation judgment judgement",
        "class category choice vote code decision sentiment",
        "response score value tag target",
    ),
}
RANKS = {
    name: (role, rank) for role in NAMES for rank, names in enumerate(NAMES[role]) for name in names.split()
}
# What a user can say that a column holds.
ROLES = {
    "text": "The text",
    "item": "The id",
    "rater": "Who labelled",
    "label": "The answer",
    "raters": "One rater's answers",
    "group": "A group, such as gender",
    "number": "Number feature",
    "category": "Category feature",
}
FEATURES = ("number", "category")
SOURCES = {"self_reported": " (self-reported)", "perceived": " (perceived)"}
GROUPS = ("gender", "sex", "race", "ethnicity")

RATER_COLUMN = re.compile(
    r"rater ?:.+"
    r"|(?:rater|annotator|coder|labell?er|judge|worker|linguist|reviewer)(?: ?#?\d+| (?P<name>\w+))"
    r"(?: (?:label|answer|rating))?"
    r"|(?:label|rating|annotation)(?: ?\d+| [a-z])|r\d+"
)
# "annotator_age" describes a rater; it is not a rater named Age.
ABOUT_A_RATER = re.compile(
    r"ids?|name|email|age|gender|sex|race|ethnicity|country|group|type|role|count|notes?|comments?"
    r"|confidence|agreement|time|label|answer|rating"
)


def plain(name: str) -> str:
    """A column's name without its case and separators: "Item ID" and "item_id" are one."""
    return re.sub(r"[\s_.\-]", "", fold(name))


def role_of(name: str) -> str | None:
    return RANKS.get(plain(name), (None,))[0]


def recognised(header: Sequence[str], raters: Sequence[str]) -> int:
    """How many of these cells read as names of columns."""
    named = {fold(rater) for rater in raters}
    wide = sum(fold(name) in named or is_rater(name) for name in header)
    known = sum(bool(role_of(name) or group_of(name)) for name in header if fold(name) not in named)
    # One "rater 1" is as likely a value in the first row of data.
    return known + (wide if wide > 1 else 0)


def group_of(name: str) -> str | None:
    prefix, colon, rest = _unsourced(name).partition(":")
    if colon:
        return rest.strip() or None if prefix.strip() == "group" else None
    return prefix if prefix in GROUPS else None


def group_name(name: str) -> str:
    """The grouping that a column fills, once it is known to hold one."""
    return group_of(name) or _unsourced(name)


def _unsourced(name: str) -> str:
    folded = fold(name)
    for ending in SOURCES.values():
        folded = folded.removesuffix(ending)
    return folded


def sources_in(names: Iterable[str]) -> dict[str, str]:
    """What the groups' columns say of their source, as in "group:sex (self-reported)"."""
    return {group_name(n): source for n in names for source, end in SOURCES.items() if fold(n).endswith(end)}


def rater_columns(header: Sequence[str]) -> list[int]:
    found = [column for column, name in enumerate(header) if is_rater(name)]
    return found if len(found) > 1 else []


def find(header: Sequence[str], role: str, where: str, skip: Sequence[int] = ()) -> int | None:
    """The column that best fits `role`. Two that fit equally well are refused."""
    ranks = {
        column: RANKS[plain(name)][1]
        for column, name in enumerate(header)
        if role_of(name) == role and column not in skip
    }
    best = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1:
        raise BadInput(
            f"{where}: more than one column could hold the {role}: {listed(header[c] for c in best)}. "
            f'Name only the right one "{role}".'
        )
    return best[0] if best else None


def is_rater(name: str) -> bool:
    match = RATER_COLUMN.fullmatch(re.sub(r"[_.\-]", " ", fold(name)))
    return bool(match and not role_of(name) and not ABOUT_A_RATER.fullmatch(match["name"] or ""))
