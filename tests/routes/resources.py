"""Each endpoint takes the roles of its page."""

from tests.routes import LINGUISTS, READERS, STEERERS

ADMIN, MANAGER, LEAD = {"admin"}, {"manager"}, {"lead"}


def _all(method, roles, names):
    return {name: {method: roles} for name in names.split()}


_RULES = {
    "project": {"get": LINGUISTS | READERS},
    "standards": {"get": STEERERS, "patch": STEERERS},
    "questions": {"get": READERS, "post": ADMIN},
    "question": {"get": READERS, "patch": ADMIN},
    "guidelines": {"get": LEAD | READERS, "post": LEAD | STEERERS},
    "desk": {"post": LINGUISTS},
    "disputes": {"get": LEAD},
    "rulings": {"post": LEAD},
    "sign-offs": {"get": READERS, "post": MANAGER},
    "comments": {"get": READERS, "post": READERS},
    "model-secret": {"put": ADMIN},
    **_all("get", LEAD | READERS, "members batches agreement"),
    **_all("get", READERS, "raters log items item batch datasets dataset runs jobs job releases"),
    **_all("get", READERS, "models model model-card suites suite templates findings finding"),
    **_all("get", READERS, "audits audit audit-report project-report"),
    **_all("post", LEAD | STEERERS, "assign close-batch resume-batch write-templates"),
    **_all("post", STEERERS, "export build-batch fresh-round spot-check relabel send-for-review"),
    **_all("post", STEERERS, "take-out evaluate larger-audit assign-finding"),
    **_all("post", MANAGER, "set-aside send-mismatches dismiss"),
    **_all("post", ADMIN, "imports preview freeze train export-training promote roll-back"),
    **_all("post", ADMIN, "register-model model-texts model-scores cancel-job retry-job"),
}
API_RULES = {f"api-{name}": rule for name, rule in _RULES.items()}
ROWS = {"items": lambda question: question.project.items.filter(purpose="training").first()}
