import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from textwrap import wrap
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from engine.errors import BadInput
from engine.recordings.extract import extract
from engine.recordings.limits import MAX_BYTES
from engine.recordings.results import LABELS, QUALITY, Analysis
from evenhand.management.files import FileCommand, aligned, printable, read_lines


class Command(FileCommand):
    help = "Measure six features of speech and three of gaze. What cannot be measured is null, with a reason."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("recording", help="a WebM, MP4, WAV or MP3 file, or - for standard input")
        parser.add_argument("--transcript", metavar="FILE", help="count from this corrected transcript")

    def handle(self, *args: Any, recording: str, transcript: str | None, json: bool, **options: Any) -> None:
        if recording == transcript == "-":
            raise BadInput("Only one of the recording and the transcript can be standard input.")
        text = "\n".join(read_lines(transcript)) if transcript else None
        bar = tqdm(total=1, disable=None, leave=False, bar_format="Measuring {percentage:3.0f}% |{bar}|")
        try:
            with _on_disk(recording) as path, bar:
                analysis = extract(path, lambda share: bar.update(share - bar.n))
        except BadInput as error:
            raise BadInput(f"{'Standard input' if recording == '-' else recording}: {error}") from None
        if text is not None:
            analysis = analysis.with_transcript(text)
        if json:
            self.show_json(_described(analysis))
        else:
            self.show(_lines(analysis))


@contextmanager
def _on_disk(recording: str) -> Iterator[Path]:
    if recording != "-":
        yield Path(recording)
        return
    with tempfile.NamedTemporaryFile() as copy:
        while copy.tell() <= MAX_BYTES and (part := sys.stdin.buffer.read(1 << 20)):
            copy.write(part)
        copy.flush()
        yield Path(copy.name)


def _described(analysis: Analysis) -> dict[str, Any]:
    return analysis.features | {
        "reasons": analysis.reasons,
        "duration": analysis.duration,
        "quality": analysis.quality,
        "transcript": analysis.transcript,
        "words": [asdict(word) | {"filler": word.is_filler} for word in analysis.words],
        "pauses": list(map(asdict, analysis.pauses)),
        "gaze_events": list(map(asdict, analysis.gaze_events)),
    }


def _lines(analysis: Analysis) -> Iterator[str]:
    reasons, quality = analysis.reasons, analysis.quality
    measured = len(LABELS) - len(reasons)
    yield f"{measured} of {len(LABELS)} features measured in {analysis.duration:.1f} seconds of recording."
    yield from aligned(*((LABELS[name], _figure(value)) for name, value in analysis.features.items()))
    for reason in dict.fromkeys(reasons.values()):
        names = ", ".join(LABELS[name].lower() for name in reasons if reasons[name] == reason)
        yield from ["", *wrap(f"{reason} Not measured: {names}.", 100)]
    if figures := [(label, _figure(quality[name])) for name, label in QUALITY.items() if name in quality]:
        yield from aligned(*figures)
    if analysis.words:
        yield from ["", *wrap(printable(analysis.transcript), 100)]


def _figure(value: float | None) -> str:
    if value is None:
        return "not measured"
    return str(value) if isinstance(value, int) else f"{value:.3g}"
