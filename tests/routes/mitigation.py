from catalog.models import Comparison
from tests.routes import LINGUISTS, READERS, STEERERS

RULES = {
    "compare": STEERERS,
    "comparison": READERS,
    "choose-method": {"admin"},
    "try-row": LINGUISTS | READERS,
    "try-model-row": READERS,
}
API_RULES = {
    "api-compare": {"post": STEERERS},
    "api-comparisons": {"get": READERS},
    "api-comparison": {"get": READERS},
    "api-choose-method": {"post": {"admin"}},
    "api-predict": {"post": {"admin"}},
}
ROWS = {"comparisons": lambda question: Comparison.objects.earliest("pk")}
