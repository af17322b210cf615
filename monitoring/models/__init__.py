from monitoring.models.alerts import Alert, Watch
from monitoring.models.notices import Channel, Delivery
from monitoring.models.texts import KeptText, Opinion, Policy, Reporter, Retrain, Review
from monitoring.models.traffic import Feedback, Outcome, Receipt, Scores, Tally

__all__ = [
    "Alert",
    "Channel",
    "Delivery",
    "Feedback",
    "KeptText",
    "Opinion",
    "Outcome",
    "Policy",
    "Receipt",
    "Reporter",
    "Retrain",
    "Review",
    "Scores",
    "Tally",
    "Watch",
]
