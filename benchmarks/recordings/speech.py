"""Pauses and tokens on synthetic speech; tokens and fillers on two real recordings of one speaker."""

import re
import tempfile
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from pathlib import Path

import av
import numpy as np

from benchmarks.harness import Result, higher_is_better, lower_is_better, tell
from benchmarks.recordings import plain, voices
from engine.recordings.extract import extract
from engine.recordings.results import Analysis, Gaze
from engine.recordings.words import bare, is_filler, tokens

# Voice, words a minute, the range of the pauses, decibels of noise below the voice, and the file's form.
CASES = [
    ("en-us", 160, (0.2, 0.6), None, ("wav", "pcm_s16le", 22_050)),
    ("en-gb", 150, (0.3, 2.5), 30, ("webm", "libopus", 48_000)),
    ("en-us+f3", 175, (0.16, 1.0), 20, ("mp3", "libmp3lame", 44_100)),
    ("en-gb-scotland", 140, (0.5, 4.0), 15, ("mp4", "aac", 32_000)),
    ("en-029+f2", 165, (0.2, 1.5), 25, ("wav", "pcm_mulaw", 8_000)),
    ("en-gb-x-rp+m3", 190, (0.2, 0.4), 40, ("webm", "libopus", 48_000)),
]
METHODS: dict[str, Callable[[Path], Analysis]] = {
    "ours": extract,
    "plain": lambda path: Analysis(0, plain.listen(path), Gaze()),
}


def run(data: Path) -> Iterator[Result]:
    yield from _synthetic()
    if recordings := sorted(data.glob("recordings/*.wav")):
        yield from _real(recordings)
    else:
        tell(f"Left out real speech: there is none in {data / 'recordings'}")


def _synthetic() -> Iterator[Result]:
    errors: dict[str, list[tuple[float, float]]] = {name: [] for name in METHODS}
    for seed, (voice, speed, pauses, noise, (ending, codec, rate)) in enumerate(CASES):
        spoken = voices.speak(voices.PHRASES[seed % 3 * 10 :][:10], voice, speed, pauses, seed)
        samples = voices.with_noise(spoken.samples, noise, seed) if noise else spoken.samples
        with tempfile.TemporaryDirectory() as folder:
            with av.open(path := Path(folder, f"speech.{ending}"), "w") as container:
                container.mux(list(voices.add_track(container, samples, codec, rate)))
            for name, method in METHODS.items():
                features = method(path).features
                ratio, count = features["pause_ratio"] or 0, features["response_length"] or 0
                tell(
                    f"{voice}, {name}: pause ratio {ratio:.3f} for {spoken.pause_ratio:.3f}, "
                    f"{count} tokens for {spoken.tokens}"
                )
                errors[name].append((abs(ratio - spoken.pause_ratio), abs(count / spoken.tokens - 1)))
    worst = {name: np.max(each, axis=0).tolist() for name, each in errors.items()}
    yield lower_is_better("pause_ratio_error", worst["ours"][0], 0.02, "worst, synthetic")
    yield lower_is_better("pause_ratio_error_plain", worst["ours"][0], worst["plain"][0], "worst, synthetic")
    yield lower_is_better("token_error_synthetic", worst["ours"][1], 0.05, "worst share, synthetic")


def _real(recordings: list[Path]) -> Iterator[Result]:
    """The prompt and the checks on the recogniser were chosen on these recordings."""
    tallies, errors = {name: np.zeros(3, int) for name in METHODS}, []
    for path in recordings:
        # A word in square brackets was broken off. A noise is in angle brackets.
        said = _plainly(tokens(re.sub(r"<.*?>|[][]", "", path.with_suffix(".txt").read_text())))
        for name, method in METHODS.items():
            heard = _plainly([word.text for word in method(path).words])
            changes = SequenceMatcher(None, said, heard, autojunk=False).get_opcodes()
            right = sum(min(said[i:j].count("uh"), heard[k:m].count("uh")) for _, i, j, k, m in changes)
            tallies[name] += right, heard.count("uh"), said.count("uh")
            tell(f"{path.name}, {name}: {len(heard)} tokens for {len(said)}")
            if name == "ours":
                errors.append(abs(len(heard) / len(said) - 1))
    for name, (right, claimed, wanted) in tallies.items():
        tell(f"Fillers, {name}: {right} of {wanted} found in their place, {claimed - right} false")
    right, claimed, wanted = tallies["ours"].tolist()
    yield lower_is_better("token_error_real", max(errors), 0.05, "worst share, tuned on")
    yield higher_is_better("filler_recall", right / wanted, 0.8, "share, real, tuned on")
    yield higher_is_better("filler_precision", right / max(claimed, 1), 0.9, "share, real, tuned on")


def _plainly(words: list[str]) -> list[str]:
    return ["uh" if is_filler(word) else bare(word) for word in words]
