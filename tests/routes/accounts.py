from jobs.models import Job
from tests.routes import READERS, STEERERS

RULES = {
    **dict.fromkeys(["jobs", "job", "events", "export-events", "check-events"], READERS),
    "standards": STEERERS,
    **{
        name: {"admin"}
        for name in ["people", "set-roles", "offer-reset", "withdraw", "cancel-job", "retry-job"]
    },
}
ROWS = {"projects": lambda question: question.project, "jobs": lambda question: Job.objects.first()}
OUTSIDE_PROJECTS = {"home", "account", "logout", "new-project", "demo-switch", "demo-tour"}
PUBLIC = {"healthz", "readyz", "login", "forgotten", "sign-on", "signed-on", "link"}
