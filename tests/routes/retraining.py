from tests.routes import READERS, STEERERS

RULES = {
    **dict.fromkeys(["dataset", "model", "model-card"], READERS),
    "evaluate": STEERERS,
    "masking": READERS,
    **{name: {"admin"} for name in ["masking-words", "masking-preview", "starter-pack"]},
    "sign-off": {"manager"},
    **{name: {"admin"} for name in ["freeze", "freeze-trial", "train", "promote", "roll-back"]},
}
ROWS = {
    "datasets": lambda question: question.datasets.get(kind="training"),
    "models": lambda question: question.versions.latest("pk"),
}
