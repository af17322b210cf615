"""What is measured in a recording. No model or decoder is imported, so pages may use this."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from engine.errors import BadInput
from engine.recordings.words import Word, corrected, error_rate

LABELS = {
    "response_length": "Response length",
    "silences_per_token": "Silences per token",
    "pause_ratio": "Pause ratio",
    "hesitation_markers": "Hesitation markers",
    "filler_ratio": "Filler ratio",
    "speaking_rate": "Speaking rate",
    "gaze_horizontal": "Gaze left or right",
    "gaze_vertical": "Gaze up or down",
    "gaze_optical": "Moves towards or away",
}
FEATURES = tuple(LABELS)
SPEECH_FEATURES, GAZE_FEATURES = FEATURES[:6], FEATURES[6:]
# Any figure may be absent from a recording's `quality`.
QUALITY = {
    "recognition_confidence": "Recognition confidence",
    "doubtful_words": "Share of doubtful words",
    "corrected_words": "Corrections per word",
    "signal_to_noise": "Speech above background (dB)",
    "face_found": "Share of frames with one face",
    "eye_pixels": "Width of an eye (pixels)",
}
DOUBTFUL_BELOW = 0.5

NO_SOUND = "The recording has no sound track."
NO_PICTURE = "The recording has no picture."
NO_WORDS = "The transcript has no words."
TOO_NOISY = "The background is nearly as loud as the speech, so silences cannot be told from it."
NO_TIMING = "No speech was found in the sound, so the words cannot be timed."


@dataclass(frozen=True)
class Span:
    """Seconds from the start of the recording."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class GazeEvent:
    """`feature` is one of GAZE_FEATURES. `direction` is a word for people, such as "left" or "away"."""

    feature: str
    start: float
    end: float
    direction: str = ""


@dataclass(frozen=True)
class Gaze:
    """A feature is its count of events, unless `reasons` says why it could not be measured."""

    events: tuple[GazeEvent, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    quality: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def unmeasured(cls, reason: str) -> Gaze:
        return cls(reasons=dict.fromkeys(GAZE_FEATURES, reason))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Gaze:
        return cls(tuple(GazeEvent(**each) for each in data["events"]), data["reasons"], data["quality"])


@dataclass(frozen=True)
class Speech:
    """The words as recognised, the span from first to last speech, and the silences inside it.

    `reason` says why there are no words, and `noisy` that the silences could not be found.
    """

    words: tuple[Word, ...] = ()
    span: Span | None = None
    pauses: tuple[Span, ...] = ()
    reason: str = ""
    quality: Mapping[str, float] = field(default_factory=dict)
    noisy: bool = False

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Speech:
        return cls(
            tuple(Word(**each) for each in data["words"]),
            data["span"] and Span(**data["span"]),
            tuple(Span(**each) for each in data["pauses"]),
            data["reason"],
            data["quality"],
            data["noisy"],
        )


@dataclass(frozen=True)
class Analysis:
    """`correction` is the transcript as a person left it, or None if nobody changed it."""

    duration: float
    speech: Speech
    gaze: Gaze
    correction: tuple[Word, ...] | None = None

    @property
    def words(self) -> tuple[Word, ...]:
        return self.speech.words if self.correction is None else self.correction

    @property
    def transcript(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def fillers(self) -> tuple[Word, ...]:
        return tuple(word for word in self.words if word.is_filler)

    @property
    def pauses(self) -> tuple[Span, ...]:
        return self.speech.pauses

    @property
    def gaze_events(self) -> tuple[GazeEvent, ...]:
        return self.gaze.events

    @property
    def features(self) -> dict[str, float | None]:
        """All nine. Each None has its entry in `reasons`."""
        return {name: None if isinstance(each, str) else each for name, each in self._outcomes().items()}

    @property
    def reasons(self) -> dict[str, str]:
        return {name: each for name, each in self._outcomes().items() if isinstance(each, str)}

    @property
    def quality(self) -> dict[str, float]:
        """How far the extraction can be trusted. A correction leaves recognition's own figures alone."""
        figures = {}
        if scores := [word.confidence for word in self.speech.words if word.confidence is not None]:
            figures["recognition_confidence"] = sum(scores) / len(scores)
            figures["doubtful_words"] = sum(score < DOUBTFUL_BELOW for score in scores) / len(scores)
        if self.correction:
            figures["corrected_words"] = error_rate(self.speech.words, self.correction)
        return figures | dict(self.speech.quality) | dict(self.gaze.quality)

    def with_transcript(self, text: str) -> Analysis:
        """Recount from `text`. Words that stay keep their times; pauses come from the sound, and stay."""
        span = self.speech.span or Span(0, self.duration)
        words = corrected(self.speech.words, text, span.start, span.end)
        if words and self.speech.reason == NO_SOUND:
            raise BadInput("The recording has no sound track, so it takes no transcript.")
        return replace(self, correction=None if words == self.speech.words else words)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Analysis:
        words = data["correction"]
        correction = None if words is None else tuple(Word(**each) for each in words)
        speech, gaze = Speech.from_json(data["speech"]), Gaze.from_json(data["gaze"])
        return cls(data["duration"], speech, gaze, correction)

    def _outcomes(self) -> dict[str, float | str]:
        """Each feature's value, or the reason that it has none."""
        tokens, fillers, span = len(self.words), len(self.fillers), self.speech.span
        outcomes: dict[str, float | str] = dict.fromkeys(SPEECH_FEATURES, NO_TIMING)
        if tokens:
            outcomes.update(response_length=tokens, hesitation_markers=fillers, filler_ratio=fillers / tokens)
        else:
            outcomes = dict.fromkeys(SPEECH_FEATURES, self.speech.reason or NO_WORDS)
        if tokens and span:
            outcomes["speaking_rate"] = tokens / span.seconds
            silent = sum(pause.seconds for pause in self.pauses)
            outcomes["pause_ratio"] = TOO_NOISY if self.speech.noisy else silent / span.seconds
            outcomes["silences_per_token"] = TOO_NOISY if self.speech.noisy else len(self.pauses) / tokens
        for name in GAZE_FEATURES:
            outcomes[name] = self.gaze.reasons.get(name) or sum(e.feature == name for e in self.gaze.events)
        return outcomes
