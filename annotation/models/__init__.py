from annotation.models.batches import Attempt, Batch, Closing, Gate, Origin, Rater
from annotation.models.labels import Intake, Label, Masking, Note, Ruling
from annotation.models.merges import Carry
from annotation.models.quality import Probe, Reference, Seat
from annotation.models.queue import Slot, Tally, Turn
from annotation.models.summaries import Summary, Verdict

__all__ = [
    "Attempt",
    "Batch",
    "Carry",
    "Closing",
    "Gate",
    "Intake",
    "Label",
    "Masking",
    "Note",
    "Origin",
    "Probe",
    "Rater",
    "Reference",
    "Ruling",
    "Seat",
    "Slot",
    "Summary",
    "Tally",
    "Turn",
    "Verdict",
]
