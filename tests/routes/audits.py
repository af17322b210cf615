from audits.models import Audit, Finding, Suite
from tests.routes import READERS

RULES = {
    **dict.fromkeys(["audit", "finding", "suite"], READERS),
    "send-mismatches": {"manager"},
    "dismiss": {"manager"},
}
ROWS = {
    "audits": lambda question: Audit.objects.first(),
    "findings": lambda question: Finding.objects.last(),
    "suites": lambda question: Suite.objects.first(),
}
