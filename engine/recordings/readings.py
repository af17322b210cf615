"""One reading of a piece of speech, and how well its words fit the sound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from engine.recordings.pieces import Piece
from engine.recordings.sound import TICKS_A_SECOND
from engine.recordings.words import Word, is_filler

# Words a second of speech, pauses apart.
_SLOWEST, _FASTEST = 1.0, 7.5
# In ticks.
_LONGEST_WORD = 200
_SHORTEST_FILLER = 8
_SHORTEST_FOUR_WORDS = 12


@dataclass(frozen=True)
class Draft:
    """A word, from its first tick in the piece to the next word's."""

    text: str
    start: int
    end: int
    confidence: float


@dataclass(frozen=True)
class Reading:
    piece: Piece
    drafts: Sequence[Draft]

    @cached_property
    def misfit(self) -> float:
        """About how many words are made up or missing; 0 if there is no sign of either."""
        seconds, count = self.piece.seconds_of_speech, len(self.drafts)
        stretched = sum(ticks for ticks in map(self._spoken, self.drafts) if ticks > _LONGEST_WORD)
        missing = stretched / TICKS_A_SECOND + max(_SLOWEST * seconds - count, 0)
        return len(self._squeezed) + 3 * missing + max(count - _FASTEST * seconds - 1, 0)

    def words(self) -> Iterator[Word]:
        """Without those for which there is no sound."""
        for n, draft in enumerate(self.drafts):
            if n in self._squeezed or (is_filler(draft.text) and self._spoken(draft) < _SHORTEST_FILLER):
                continue
            yield Word(draft.text, *self.piece.place(draft.start, draft.end), round(draft.confidence, 3))

    @cached_property
    def _squeezed(self) -> set[int]:
        """Words that pass faster than anyone speaks, as the recogniser's repeats do."""
        return {
            n + later
            for n, (first, fourth) in enumerate(zip(self.drafts, self.drafts[3:], strict=False))
            if fourth.end - first.start <= _SHORTEST_FOUR_WORDS
            for later in range(4)
        }

    def _spoken(self, draft: Draft) -> int:
        return int(self.piece.speaking[draft.start : draft.end].sum())
