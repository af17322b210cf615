"""Whisper, made to keep the fillers that it would tidy away, and checked against the sound.

Whisper was trained on windows of 30 s. It reads one of half that length at under half the cost, but now
and then repeats itself or stops early. A piece whose words do not fit its sound is read again in full.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from ctranslate2 import StorageView
from ctranslate2.models import Whisper
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from engine.recordings.pieces import LONGEST, Piece
from engine.recordings.sound import TICK, TICKS_A_SECOND
from engine.recordings.words import Word, bare, is_filler, tokens

# Whisper continues in the style of the text that it takes to have come before.
PROMPT = " Um, so, uh, I was, um, thinking that, uh, we could, er, try it. Hmm, ah, and uh, well, um"
_SHORT, _FULL = LONGEST + 100, 3000
# Words a second of speech, pauses apart.
_SLOWEST, _FASTEST = 1.0, 7.5
_LONGEST_WORD = 200
_SHORTEST_FILLER = 8


@dataclass(frozen=True)
class _Draft:
    """A word, with its first and last tick in the piece."""

    text: str
    start: int
    end: int
    confidence: float


class Recogniser:
    def __init__(self, folder: Path) -> None:
        self.model = Whisper(str(folder), compute_type="int8", intra_threads=1)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.spectrogram = FeatureExtractor()
        self.start = self._ids("<|startoftranscript|><|en|><|transcribe|>")
        self.primed = self._ids(f"<|startofprev|>{PROMPT}") + self.start
        self.untimed, self.end = self._ids("<|notimestamps|><|endoftext|>")

    def hear(self, pieces: Sequence[Piece]) -> list[Word]:
        words = []
        for piece, drafts in zip(pieces, self._read(pieces, _SHORT, self.primed), strict=True):
            tries = [drafts]
            for start in (self.primed, self.start):
                if _misfit(tries[-1], piece):
                    tries += self._read([piece], _FULL, start)
            for draft in _supported(min(tries, key=lambda each: _misfit(each, piece)), piece):
                words.append(
                    Word(draft.text, *piece.place(draft.start, draft.end), round(draft.confidence, 3))
                )
        return words

    def _ids(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def _encode(self, piece: Piece, window: int) -> np.ndarray:
        samples = np.pad(piece.samples, (0, window * TICK - len(piece.samples)))
        features = np.ascontiguousarray(self.spectrogram(samples, padding=0)[None])
        return np.array(self.model.encode(StorageView.from_array(features)))

    def _read(self, pieces: Sequence[Piece], window: int, start: list[int]) -> list[list[_Draft]]:
        """Decoded together, which shares the cost of reading the weights for each token."""
        encoded = np.concatenate([self._encode(piece, window) for piece in pieces])
        most = 20 + int(10 * max(piece.seconds_of_speech for piece in pieces))
        results = self.model.generate(
            StorageView.from_array(encoded),
            [[*start, self.untimed]] * len(pieces),
            beam_size=1,
            # At most half of it goes to new tokens.
            max_length=2 * most + len(start),
        )
        return [
            self._align(encoded[n : n + 1], [i for i in result.sequences_ids[0] if i < self.end], piece)
            for n, (piece, result) in enumerate(zip(pieces, results, strict=True))
        ]

    def _align(self, encoded: np.ndarray, ids: list[int], piece: Piece) -> list[_Draft]:
        if not ids:
            return []
        [found] = self.model.align(StorageView.from_array(encoded), self.start, [ids], len(piece.ticks))
        rows, steps = np.transpose(found.alignments)
        # A step of the encoder is two ticks.
        starts = 2 * steps[np.searchsorted(rows, range(len(ids) + 1)).clip(max=len(rows) - 1)]
        parts = [self.tokenizer.decode([each]) for each in ids]
        firsts = [n for n, part in enumerate(parts) if n == 0 or part.startswith(" ")]
        drafts = []
        for first, after in pairwise([*firsts, len(ids)]):
            scores = [found.text_token_probs[n] for n in range(first, after) if bare(parts[n])] or [0.0]
            texts = tokens(self.tokenizer.decode(ids[first:after]))
            edges = np.linspace(starts[first], starts[after], len(texts) + 1).astype(int).tolist()
            for text, (start, end) in zip(texts, pairwise(edges), strict=True):
                drafts.append(_Draft(text, start, end, float(np.mean(scores))))
        return drafts


def _spoken(draft: _Draft, piece: Piece) -> int:
    return int(piece.speaking[draft.start : draft.end].sum())


def _misfit(drafts: Sequence[_Draft], piece: Piece) -> float:
    """About how many words are made up or missing; 0 if there is no sign of either."""
    seconds, spoken = piece.seconds_of_speech, [_spoken(draft, piece) for draft in drafts]
    squeezed = sum(last.end - first.start <= 12 for first, last in zip(drafts, drafts[3:], strict=False))
    stretched = sum(ticks for ticks in spoken if ticks > _LONGEST_WORD) / TICKS_A_SECOND
    too_few, too_many = _SLOWEST * seconds - len(drafts), len(drafts) - _FASTEST * seconds - 1
    return squeezed + 3 * stretched + 3 * max(too_few, 0) + max(too_many, 0)


def _supported(drafts: Sequence[_Draft], piece: Piece) -> list[_Draft]:
    """Without the fillers for which there is no sound."""
    return [each for each in drafts if not is_filler(each.text) or _spoken(each, piece) >= _SHORTEST_FILLER]
