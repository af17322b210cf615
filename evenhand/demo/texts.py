"""The demo's model-written, model-labelled sentences."""

from functools import cache

from engine import starter
from engine.learning.families import family_key

QUESTION = "personality"
ANSWERS = starter.ANSWERS


def guideline() -> str:
    return starter.guideline(QUESTION)


@cache
def sentences(name: str) -> list[tuple[str, int]]:
    """The templates in `training`, `gold` or `suite`, with their answers, in a fixed shuffled order."""
    return sorted(starter.sentences(QUESTION, name), key=lambda sentence: family_key(sentence[0]))


@cache
def answers() -> dict[str, int]:
    """Each sentence's answer, by its family."""
    return {family_key(text): answer for name in starter.PARTS for text, answer in sentences(name)}
