"""The demo's model-written, model-labelled sentences."""

from functools import cache
from importlib.resources import files

from engine.formats import read_sheet
from engine.learning.families import family_key

FOLDER = files("engine") / "starter" / "personality"
ANSWERS = ["No", "Yes"]


def guideline() -> str:
    return (FOLDER / "guideline.txt").read_text(encoding="utf-8").strip()


@cache
def sentences(name: str) -> list[tuple[str, int]]:
    """The templates in `training`, `gold` or `suite`, with their answers, in a fixed shuffled order."""
    sheet = read_sheet((FOLDER / f"{name}.tsv").read_bytes(), f"{name}.tsv")
    labelled = [(sheet.items[vote.item].text, ANSWERS.index(vote.answer)) for vote in sheet.votes]
    return sorted(labelled, key=lambda sentence: family_key(sentence[0]))


@cache
def answers() -> dict[str, int]:
    """Each sentence's answer, by its family."""
    return {
        family_key(text): answer for name in ("training", "gold", "suite") for text, answer in sentences(name)
    }
