from tests.routes import LINGUISTS, READERS, STEERERS

RULES = {
    "batch": READERS,
    "fresh-round": STEERERS,
    "set-aside": {"manager"},
    "desk": LINGUISTS,
    "adjudicate": {"lead"},
}
ROWS = {"batches": lambda question: question.gates.filter(state="shut").first()}
