from tests.routes import READERS, STEERERS

RULES = {
    "question": READERS,
    "try": READERS,
    "new-question": {"admin"},
    "reword": {"admin"},
    "guideline": {"lead", *STEERERS},
}
ROWS = {"questions": lambda question: question}
