"""An analysis laid out for a recording's page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.recordings.results import DOUBTFUL_BELOW, GAZE_FEATURES, LABELS, QUALITY, Analysis
from recordings.feedback import figure

TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600)
MOST_TICKS = 6


def clock(seconds: float, decimals: int = 1) -> str:
    minutes, rest = divmod(round(seconds, decimals), 60)
    return f"{minutes:.0f}:{rest:0{2 + decimals + bool(decimals)}.{decimals}f}"


@dataclass(frozen=True)
class Mark:
    """`kind` is word, filler, pause or gaze."""

    kind: str
    start: float
    end: float
    text: str
    doubtful: bool = False

    @property
    def time(self) -> str:
        return clock(self.start)

    @property
    def seconds(self) -> float:
        return self.end - self.start


def lay_out(analysis: Analysis) -> dict[str, Any]:
    words = [
        Mark(
            "filler" if word.is_filler else "word",
            *(word.start, word.end, word.text),
            word.confidence is not None and word.confidence < DOUBTFUL_BELOW,
        )
        for word in analysis.words
    ]
    fillers = [Mark("filler", word.start, word.end, f"Filler: {word.text}") for word in analysis.fillers]
    pauses = [Mark("pause", pause.start, pause.end, "Pause") for pause in analysis.pauses]
    gazes = {
        name: [
            Mark("gaze", event.start, event.end, ": ".join(filter(None, [LABELS[name], event.direction])))
            for event in analysis.gaze_events
            if event.feature == name
        ]
        for name in GAZE_FEATURES
    }
    lanes = [
        ("Words", "response_length", [word for word in words if word.kind == "word"]),
        ("Pauses", "pause_ratio", pauses),
        ("Fillers", "hesitation_markers", fillers),
        *((LABELS[name], name, marks) for name, marks in gazes.items()),
    ]
    duration, reasons = analysis.duration, analysis.reasons
    step = next((each for each in TICK_STEPS if duration / each <= MOST_TICKS), TICK_STEPS[-1])
    return {
        "duration": duration,
        "length": clock(duration, 0),
        "lanes": [(name, feature not in reasons, _placed(marks, duration)) for name, feature, marks in lanes],
        # The last would run over the edge.
        "ticks": [(at / duration * 100, clock(at, 0)) for at in range(0, int(duration * 0.9) + 1, step)],
        "flow": _flow(words, pauses),
        "events": sorted([*pauses, *fillers, *(m for marks in gazes.values() for m in marks)], key=_start),
    }


def _start(mark: Mark) -> float:
    return mark.start


def _flow(words: Sequence[Mark], pauses: Sequence[Mark]) -> list[Mark]:
    """The words in their own order, with each pause among them. Recognised times may overlap a pause."""
    flow, left = [], list(reversed(pauses))
    for word in words:
        while left and left[-1].start + left[-1].end < word.start + word.end:
            flow.append(left.pop())
        flow.append(word)
    return flow


def _placed(marks: Sequence[Mark], duration: float) -> list[tuple[Mark, float, float]]:
    """Each with its left edge and width, in percent. The briefest stay visible."""
    return [(mark, mark.start / duration * 100, max(0.15, mark.seconds / duration * 100)) for mark in marks]


def features(analysis: Analysis) -> list[tuple[str, str | None, str]]:
    """Each one's name, and its figure or the reason that it has none."""
    reasons = analysis.reasons
    return [
        (LABELS[name], None if value is None else figure(name, value), reasons.get(name, ""))
        for name, value in analysis.features.items()
    ]


def quality(figures: Mapping[str, float]) -> list[tuple[str, str]]:
    return [
        (
            label,
            f"{figures[name]:.0f}" if name in ("signal_to_noise", "eye_pixels") else f"{figures[name]:.0%}",
        )
        for name, label in QUALITY.items()
        if name in figures
    ]
