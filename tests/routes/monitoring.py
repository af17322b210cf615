from tests.routes import LINGUISTS, READERS, STEERERS

RULES = {
    "monitoring-overview": READERS,
    "monitoring": READERS,
    "alert": READERS,
    "gather-reports": STEERERS,
    "monitoring-policy": {"admin"},
    "notices": {"admin"},
    "remove-channel": {"admin"},
    "try-it": LINGUISTS | READERS,
    "disagreements": LINGUISTS,
}
ROWS = {"alerts": lambda question: question.alerts.first() or question.alerts.create(kind="drift", model="1")}
API_RULES = {
    "api-usage": {"get": READERS},
    "api-alerts": {"get": READERS},
    "api-close-alert": {"post": {"manager"}},
    "api-gather-reports": {"post": STEERERS},
}
