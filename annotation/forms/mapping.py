"""The preview's choices: what each column holds, who each rater is, and what each answer means."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from annotation import reading
from catalog.models import Grouping, Question
from engine.errors import BadInput
from engine.formats import ROLES, Column, Preview, Sheet, fold, renamed
from engine.formats.columns import SOURCES
from engine.formats.rows import written
from engine.formats.suggesting import giveaways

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
        left_out = str(self.sent.get("without", "")).split()
        return {name: "" if _field("column", name) in left_out else r for name, r in self._chosen("column")}

    def _cuts(self) -> list[Choice]:
        """For each answer but the lowest, the number at which it starts."""
        answers = list(enumerate(self.question.answers))[1:]
        return [
            Choice(f"cut-{at}", name, str(self.sent.get(f"cut-{at}", "")).strip()) for at, name in answers
        ]

    def _bands(self, sheet: Sheet) -> dict[str, str]:
        typed = [cut.chosen for cut in self._cuts()]
        if not any(typed):
            return {}
        cuts = reading.numeric(typed)
        if not all(each in cuts for each in typed):
            raise BadInput("Give the number at which each answer starts.")
        return reading.bands(self.question, sheet, [cuts[each] for each in typed])

    def apply(self, sheet: Sheet) -> Sheet:
        meanings = {str(index): answer for index, answer in self.question.choices} | {NO_ANSWER: ""}
        answers = {value: meanings[chosen] for value, chosen in self._chosen("answer") if chosen in meanings}
        answers = self._bands(sheet) | answers
        if said := {name: source for name, source in self._chosen("source") if source in SOURCES}:
            sheet = reading.with_sources(sheet, {name: said[name] for name in sheet.groups if name in said})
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
        banding = self._banding(seen.sheet, answers) if seen.sheet else {}
        # A number that is to be cut into bands has no meaning of its own.
        for value in reading.numeric(answers) if banding else ():
            known.pop(fold(value), None)
        return {
            "banding": banding,
            **(self._about(seen.sheet) if seen.sheet else {}),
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

    def _banding(self, sheet: Sheet, answers: Counter[str]) -> dict[str, object]:
        """Nothing, unless the file has more numbers than the question has answers."""
        numbers, levels = reading.numeric(answers), self.question.answers
        if self.question.kind == Question.Kind.UNORDERED or len(numbers) <= len(levels):
            return {}
        counts: Counter[str] = Counter()
        with suppress(BadInput):
            for value, level in self._bands(sheet).items():
                counts[level] += answers[value]
        return {
            "least": written(min(numbers.values())),
            "most": written(max(numbers.values())),
            "cuts": self._cuts(),
            "counts": [(level, counts[level]) for level in levels] if counts else [],
            "words": len(numbers) < len(answers),
        }

    def _about(self, sheet: Sheet) -> dict[str, object]:
        """Its groups and features."""
        known = dict(self.question.project.groupings.values_list("name", "source"))
        said, close = known | sheet.sources | dict(self._chosen("source")), giveaways(sheet)
        return {
            "features": sheet.features,
            "groups": [Choice(_field("source", name), name, said.get(name, "")) for name in sheet.groups],
            "sources": [(source, Grouping.Source(source).label) for source in SOURCES],
            "giveaways": close,
            "without": " ".join(_field("column", name) for name in close),
        }


def _column(column: Column) -> Choice:
    return Choice(_field("column", column.name), column.name, column.role, examples=tuple(column.values))
