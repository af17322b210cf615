from jobs.models import Job
from tests.routes import READERS, STEERERS

RULES = {
    **dict.fromkeys(["jobs", "job", "events"], READERS),
    "standards": STEERERS,
    **{name: {"admin"} for name in ["people", "set-roles", "withdraw", "cancel-job", "retry-job"]},
}
ROWS = {"projects": lambda question: question.project, "jobs": lambda question: Job.objects.first()}
OUTSIDE_PROJECTS = {"home", "healthz", "login", "logout", "link", "new-project", "demo-switch", "demo-tour"}
