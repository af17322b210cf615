"""Whisper, made to keep the fillers that it would tidy away, and checked against the sound.

Whisper was trained on windows of 30 s. It reads one of half that length at under half the cost, but now
and then repeats itself or stops early. A piece whose words do not fit its sound is read again
in halves, under each prompt in turn.
"""

import ctypes
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
from ctranslate2 import StorageView
from ctranslate2.models import Whisper
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from engine.recordings.pieces import LONGEST, Piece
from engine.recordings.readings import Draft, Reading
from engine.recordings.sound import TICK
from engine.recordings.words import Word, bare, tokens

# Whisper continues in the style of the text that it takes to have come before.
PROMPTS = (
    " Uh, well, I was, um, working there for a while. Um, and, uh, we had to fix it. Uh, so that was hard.",
    " Um, so, uh, I was thinking that, um, we could try it. Uh, hmm, and, er, it went well. Um, yeah.",
)
# In ticks.
_WINDOW = LONGEST + 100
_SHORTEST_TO_HALVE = 300
_PIECES_FOR_LANGUAGE = 4


def _give_back_memory() -> None:
    """glibc keeps freed blocks, and the next batch's seldom fit them, so memory would creep up."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Recogniser:
    def __init__(self, folder: Path) -> None:
        self.model = Whisper(str(folder), compute_type="int8", intra_threads=1)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.spectrogram = FeatureExtractor()
        self.start = self._ids("<|startoftranscript|><|en|><|transcribe|>")
        # The last resort is no prompt, which loses the fillers.
        self.prompts = [*(self._ids(f"<|startofprev|>{prompt}") for prompt in PROMPTS), []]
        self.untimed, self.end = self._ids("<|notimestamps|><|endoftext|>")
        self._opening: list[np.ndarray] = []

    def english(self) -> float:
        """The chance that the first pieces heard are English."""
        languages = self.model.detect_language(StorageView.from_array(np.stack(self._opening)))
        return fmean(dict(each)["<|en|>"] for each in languages)

    def hear(self, pieces: Sequence[Piece]) -> list[Word]:
        readings = self._read(pieces, self.prompts[0])
        return [word for reading in readings for part in self._mended(reading) for word in part.words()]

    def _mended(self, reading: Reading) -> list[Reading]:
        if not reading.misfit:
            return [reading]
        piece = reading.piece
        parts = (
            self._read(piece.halves(), self.prompts[0])
            if len(piece.ticks) > _SHORTEST_TO_HALVE
            else [reading]
        )
        for prompt in self.prompts[1:]:
            for n, part in enumerate(parts):
                if part.misfit:
                    parts[n] = min(part, *self._read([part.piece], prompt), key=lambda each: each.misfit)
        return parts if sum(part.misfit for part in parts) < reading.misfit else [reading]

    def _ids(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def _encode(self, piece: Piece) -> np.ndarray:
        samples = np.pad(piece.samples, (0, _WINDOW * TICK - len(piece.samples)))
        features = np.ascontiguousarray(self.spectrogram(samples, padding=0)[None])
        return np.array(self.model.encode(StorageView.from_array(features)))

    def _read(self, pieces: Sequence[Piece], prompt: list[int]) -> list[Reading]:
        """Decoded together, which shares the cost of reading the weights for each token."""
        encoded = np.concatenate([self._encode(piece) for piece in pieces])
        self._opening += list(encoded[: _PIECES_FOR_LANGUAGE - len(self._opening)].copy())
        most = 20 + int(10 * max(piece.seconds_of_speech for piece in pieces))
        _give_back_memory()
        results = self.model.generate(
            StorageView.from_array(encoded),
            [[*prompt, *self.start, self.untimed]] * len(pieces),
            beam_size=1,
            # This cuts a loop short. At most half of it goes to new tokens.
            max_length=2 * most + len(prompt),
        )
        return [
            self._align(encoded[n : n + 1], [i for i in result.sequences_ids[0] if i < self.end], piece)
            for n, (piece, result) in enumerate(zip(pieces, results, strict=True))
        ]

    def _align(self, encoded: np.ndarray, ids: list[int], piece: Piece) -> Reading:
        if not ids:
            return Reading(piece, [])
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
                drafts.append(Draft(text, start, end, float(np.mean(scores))))
        return Reading(piece, drafts)
