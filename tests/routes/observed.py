from audits.models import PredictionTable
from tests.routes import READERS, STEERERS

RULES = {
    "prediction-tables": READERS,
    "upload-predictions": STEERERS,
    "audit-table": STEERERS,
    "more-ratings": {"manager"},
}
API_RULES = {
    "api-prediction-tables": {"get": READERS, "post": STEERERS},
    "api-audit-table": {"post": STEERERS},
    "api-more-ratings": {"post": {"manager"}},
}
ROWS = {"prediction-tables": lambda question: PredictionTable.objects.first()}
