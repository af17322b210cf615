from tests.routes import READERS, STEERERS

RULES = {
    "upload": {"admin"},
    "add-texts": {"admin"},
    "browse": READERS,
    "item": READERS,
    "export": STEERERS,
    "build-batch": STEERERS,
    "take-out": STEERERS,
}
ROWS = {"texts": lambda question: question.project.items.filter(purpose="training").first()}
