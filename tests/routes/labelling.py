from tests.routes import LINGUISTS, READERS, STEERERS

ORGANISERS = {"lead", *STEERERS}
RULES = {
    "batch": READERS,
    "fresh-round": STEERERS,
    "set-aside": {"manager"},
    "desk": LINGUISTS,
    "adjudicate": {"lead"},
    "agreement": {"lead", *READERS},
    **dict.fromkeys(["spot-check", "relabel", "send-for-review"], STEERERS),
    **dict.fromkeys(["work", "change-rater", "notes", "assign", "calibration", "admit"], ORGANISERS),
    **dict.fromkeys(["close-batch", "resume-batch"], ORGANISERS),
}
ROWS = {"batches": lambda question: question.gates.filter(state="shut").first()}
