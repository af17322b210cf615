from django.db.models import QuerySet

from accounts.models import Project
from accounts.prepared import prepared
from accounts.remembering import remembered
from jobs.models import ACTIVE, Job


@remembered
@prepared
def active_jobs(project: Project) -> QuerySet[Job]:
    return Job.objects.filter(project=project, state__in=ACTIVE).order_by("pk")
