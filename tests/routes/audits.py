from audits.models import Audit, Finding, Suite
from tests.routes import READERS, STEERERS

RULES = {
    **dict.fromkeys(["audit", "finding", "comment-finding", "suite", "current-suite"], READERS),
    **{f"{kind}-report-{form}": READERS for kind in ("audit", "project") for form in ("html", "pdf", "json")},
    **dict.fromkeys(["assign-finding", "larger-audit", "dimensions"], STEERERS),
    **dict.fromkeys(["write-templates", "preview-templates"], STEERERS | {"lead"}),
    **{name: {"admin"} for name in ["drafter", "draft-templates", "register-model", "export-training"]},
    **{name: {"admin"} for name in ["model-token", "model-variants", "model-scores"]},
    "remove-dimension": {"manager"},
    "send-mismatches": {"manager"},
    "dismiss": {"manager"},
}
ROWS = {
    "audits": lambda question: Audit.objects.filter(version__question=question).earliest("pk"),
    "findings": lambda question: Finding.objects.filter(version__question=question).latest("pk"),
    "suites": lambda question: Suite.objects.first(),
}
