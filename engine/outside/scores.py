"""What counts as a score."""

from collections.abc import Callable, Sequence
from numbers import Real

from engine.errors import BadInput

# For each text, a score for each answer.
Scores = list[list[float]]
Scorer = Callable[[Sequence[str]], Scores]


class ModelFailed(BadInput):
    """An outside model gave no usable reply. The message holds no secret, and nothing from the reply."""


def checked(reply: object, texts: int, answers: int = 2) -> Scores:
    """One score for each text is the second answer's. With more answers, each text needs a list."""
    given = _plain(reply)
    if not isinstance(given, list | tuple):
        raise ModelFailed(f"The model's scores must be a list, and it gave {_kind(given)}.")
    if len(given) != texts:
        raise ModelFailed(f"The model gave {len(given):,} scores for {texts:,} texts. It must give one each.")
    rows = []
    for position, row in enumerate(map(_plain, given), 1):
        where = f"The model's score for text {position} of {texts:,}"
        if isinstance(row, list | tuple) and len(row) == answers:
            rows.append([as_score(each, where) for each in row])
        elif answers == 2:
            # A network with one output gives a column.
            alone = row[0] if isinstance(row, list | tuple) and len(row) == 1 else row
            rows.append([1 - (score := as_score(alone, where)), score])
        else:
            raise ModelFailed(f"{where} must be a list of {answers} numbers, one for each answer.")
    return rows


def as_score(value: object, where: str) -> float:
    if not isinstance(value, Real):
        raise ModelFailed(f"{where} is {_kind(value)}. It must be a number from 0 to 1.")
    if not 0 <= value <= 1:  # type: ignore[operator]
        raise ModelFailed(f"{where} is {str(value)[:24]}. It must be a number from 0 to 1.")
    return float(value)


def decide(scores: Scores, threshold: float | None) -> list[int]:
    """Of two answers, the second from the threshold up; with no threshold, the likeliest."""
    if threshold is None:
        return [row.index(max(row)) for row in scores]
    return [int(row[1] >= threshold) for row in scores]


def _plain(value: object) -> object:
    """Arrays, series and tensors as lists, and their elements as numbers."""
    return value.tolist() if hasattr(value, "tolist") else value


def _kind(value: object) -> str:
    return {type(None): "null", str: "text", dict: "an object"}.get(type(value), f"a {type(value).__name__}")
