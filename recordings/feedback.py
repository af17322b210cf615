"""A recording's features in plain words, beside those of speakers who were rated at the top level.

It tells what the speaker did. It gives no advice, and says nothing of what they felt.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Wording(NamedTuple):
    """As in "`deed` about twice as `same`", "`deed` about 30% `more`", and `never` for a value of zero."""

    deed: str
    same: str
    more: str
    less: str
    never: str = ""


def _often(deed: str, never: str) -> Wording:
    return Wording(deed, "often", "more often", "less often", never)


WORDING = {
    "response_length": Wording("Said", "much", "more", "less"),
    "silences_per_token": _often("Paused", "Did not pause"),
    "pause_ratio": Wording(
        "Spent",
        "much of the time silent",
        "more of the time silent",
        "less of the time silent",
        "Left no silence",
    ),
    "hesitation_markers": Wording(
        "Used", "many fillers", "more fillers", "fewer fillers", "Used no fillers, such as “um”"
    ),
    "filler_ratio": _often("Word for word, used fillers", "Word for word, had no fillers"),
    "speaking_rate": Wording("Spoke", "fast", "faster", "slower"),
    "gaze_horizontal": _often("Looked to the side", "Did not look to the side"),
    "gaze_vertical": _often("Looked up or down", "Did not look up or down"),
    "gaze_optical": _often("Moved towards or away from the camera", "Kept the same distance from the camera"),
}
COUNTS = ("response_length", "hesitation_markers", "gaze_horizontal", "gaze_vertical", "gaze_optical")
_MULTIPLES: dict[float, str] = {2: "twice", 3: "three times", 4: "four times", 5: "five times"}
_FRACTIONS = {2: "half", 3: "a third", 4: "a quarter", 5: "a fifth"}
# Within this share of the median, a value is "about as" it is.
ALIKE = 0.1


def figure(feature: str, value: float) -> str:
    if feature in COUNTS:
        return f"{value:,g}"
    if feature == "speaking_rate":
        return f"{value:.2f} words a second"
    return f"{value:.3f}" if feature == "silences_per_token" else f"{value:.1%}"


def sentence(feature: str, value: float, median: float, level: str) -> str:
    words, others = WORDING[feature], f"speakers rated {level}"
    if not value:
        return f"{words.never}, {'unlike' if median else 'like'} most {others}."
    if not median:
        return f"{words.deed} {words.more} than {others}, who typically have none."
    return f"{words.deed} {_comparison(value / median, words)} {others}."


def _comparison(ratio: float, words: Wording) -> str:
    if abs(ratio - 1) < ALIKE:
        return f"about as {words.same} as"
    if ratio >= 1.85:
        times = round(ratio * 2) / 2 if ratio < 3 else round(ratio)
        return f"about {_MULTIPLES.get(times, f'{times:g} times')} as {words.same} as"
    if ratio <= 0.55:
        part = _FRACTIONS.get(round(1 / ratio))
        return f"{f'about {part}' if part else 'under a fifth'} as {words.same} as"
    return f"about {round(abs(ratio - 1), 1):.0%} {words.more if ratio > 1 else words.less} than"


def sentences(
    values: Mapping[str, float | None], medians: Mapping[str, float | None], level: str
) -> dict[str, str]:
    """For each feature that was measured here, and in some recording of that `level`."""
    return {
        name: sentence(name, value, median, level)
        for name, value in values.items()
        if value is not None and (median := medians.get(name)) is not None
    }
