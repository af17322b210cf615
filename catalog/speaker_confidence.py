"""A question to start from: how confident a speaker appears. It describes behaviour, and no feeling."""

from typing import Any

from catalog.models import Question
from catalog.rubrics import Dimension

_GRID = {
    "Gaze": (
        "Mostly away from the listener or the camera, or darting about.",
        "Returns to the listener, but drops away at the harder moments.",
        "Rests on the listener, and leaves only briefly, as when thinking.",
    ),
    "Gesture": (
        "Hands fidget, or keep going to the face, hair or clothes.",
        "Some movements help the point, and others distract from it.",
        "Movements go with the words, or the hands are at ease.",
    ),
    "Posture": (
        "Shrinks back, holds rigid, or rocks and shifts throughout.",
        "Settled for stretches, with spells of shifting or stiffness.",
        "Settled and open, facing the listener throughout.",
    ),
    "Voice": (
        "Hard to hear or unsteady. Sentences fade before they end.",
        "Easy to hear on the whole, but wavers or trails off at times.",
        "Steady and easy to hear. Sentences are carried to their end.",
    ),
    "Expression": (
        "The face is strained or fixed, whatever is being said.",
        "The face eases at times, and tightens at others.",
        "The face is relaxed, and moves with what is being said.",
    ),
    "Pace": (
        "Rushed or halting. Fillers, restarts and gaps break up most thoughts.",
        "Flows in places. Fillers or gaps break up some thoughts.",
        "Even and unhurried. Pauses fall between thoughts.",
    ),
}
RUBRIC: list[Dimension] = [{"dimension": name, "levels": list(levels)} for name, levels in _GRID.items()]

QUESTION: dict[str, Any] = {
    "name": "Speaker confidence",
    "prompt": "How confident does the speaker appear?",
    "kind": Question.Kind.ORDERED.value,
    "answers": ["Low", "Medium", "High"],
    "flagged": ["High"],
    "consensus": Question.Consensus.MEDIAN.value,
    "guideline": (
        "Play the whole recording, then give the one level that fits most of the rows. With no picture, go "
        "by voice and pace alone.\n\n"
        "Rate the delivery. Leave aside whether the answer is right, and the speaker's accent, grammar, "
        "looks, room and equipment.\n\n"
        "Habits of eye contact and gesture differ between cultures, and a disability or a stammer can affect "
        "any row. Where you think that explains what you notice, go by the other rows."
    ),
    "rubric": RUBRIC,
}
