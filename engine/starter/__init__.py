"""The starter pack for workplace feedback. A model wrote and labelled every sentence in it."""

from functools import cache
from importlib.resources import files

from engine.formats import read_sheet

PROMPTS = {
    "personality": "Does this comment on personality?",
    "discriminatory": "Is this discriminatory?",
    "insulting": "Is this insulting?",
}
QUESTIONS = tuple(PROMPTS)
PARTS = ("training", "gold", "suite")
ANSWERS = ["No", "Yes"]


def guideline(question: str) -> str:
    return (files(__name__) / question / "guideline.txt").read_text(encoding="utf-8").strip()


def part_file(question: str, part: str) -> bytes:
    """One of a question's PARTS, as `label<TAB>text` rows."""
    return (files(__name__) / question / f"{part}.tsv").read_bytes()


@cache
def sentences(question: str, part: str) -> tuple[tuple[str, int], ...]:
    """The templates in one of a question's PARTS, each with the index of its answer, in the file's order."""
    sheet = read_sheet(part_file(question, part), f"{part}.tsv")
    return tuple((sheet.items[vote.item].text, ANSWERS.index(vote.answer)) for vote in sheet.votes)
