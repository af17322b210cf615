"""The preview's choices: what each column holds, who each rater is, and what each answer means."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from catalog.models import Question
from engine.formats import ROLES, Column, Preview, Sheet, fold, renamed

# Django takes 1,000 fields in one request.
MOST_COLUMNS, MOST_RATERS, MOST_ANSWERS = 300, 200, 100
NO_ANSWER = "none"


def _field(kind: str, value: str) -> str:
    """A field is named for its value, since the values change with the columns. Hex survives any browser."""
    return f"{kind}-{value.encode(errors='replace').hex()}"


@dataclass(frozen=True)
class Choice:
    field: str
    value: str
    chosen: str
    count: int = 0
    examples: tuple[str, ...] = ()
    origin: str = ""
    model: bool = False


class Mapped:
    def __init__(self, question: Question, sent: Mapping[str, object]) -> None:
        self.question, self.sent = question, sent

    def _chosen(self, kind: str) -> Iterator[tuple[str, str]]:
        for name in self.sent:
            if name.startswith(f"{kind}-"):
                with suppress(ValueError):
                    yield bytes.fromhex(name.partition("-")[2]).decode(), str(self.sent[name]).strip()

    @property
    def columns(self) -> dict[str, str]:
        return dict(self._chosen("column"))

    def apply(self, sheet: Sheet) -> Sheet:
        meanings = {str(index): answer for index, answer in self.question.choices} | {NO_ANSWER: ""}
        answers = {value: meanings[chosen] for value, chosen in self._chosen("answer") if chosen in meanings}
        raters = {value: name for value, name in self._chosen("rater") if name and name != value}
        models = dict(self._chosen("model"))
        return (
            renamed(sheet, raters=raters, answers=answers, models=models)
            if answers or raters or models
            else sheet
        )

    def choices(self, seen: Preview) -> dict[str, object]:
        """The rows of the preview's three tables."""
        votes = seen.sheet.votes if seen.sheet else []
        rulings = seen.sheet.rulings if seen.sheet else []
        names, meanings, models = (dict(self._chosen(kind)) for kind in ("rater", "answer", "model"))
        known = {fold(answer): str(index) for index, answer in self.question.choices}
        raters = Counter(vote.rater for vote in votes)
        answers = Counter(vote.answer for vote in [*votes, *rulings])
        made = {vote.rater: vote.origin for vote in votes if vote.origin}
        return {
            "roles": ROLES.items(),
            "columns": [
                _column(each) for at, each in enumerate(seen.columns) if each.role or at < MOST_COLUMNS
            ],
            "raters": [
                Choice(
                    _field("rater", name),
                    name,
                    names.get(name, name),
                    count,
                    origin=made.get(name, ""),
                    model=name in models,
                )
                for name, count in sorted(raters.most_common(MOST_RATERS))
            ],
            "answers": [
                Choice(_field("answer", value), value, meanings.get(value, known.get(fold(value), "")), count)
                for value, count in answers.most_common(MOST_ANSWERS)
            ],
            "more_raters": max(0, len(raters) - MOST_RATERS),
            "more_answers": max(0, len(answers) - MOST_ANSWERS),
        }


def _column(column: Column) -> Choice:
    return Choice(_field("column", column.name), column.name, column.role, examples=tuple(column.values))
