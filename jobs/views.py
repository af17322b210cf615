from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from accounts.models import Project
from accounts.pages import Request, load
from accounts.permissions import Permission
from jobs import actions, health
from jobs.models import Job


def jobs(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    page = Paginator(project.jobs.select_related("created_by").order_by("-pk"), 50).get_page(
        request.GET.get("page")
    )
    return render(request, "jobs/list.html", {"page": page, "busy": any(job.active for job in page)})


def job(request: Request, pk: int) -> HttpResponse:
    job = load(request, Job, pk, Permission.READ)
    if request.htmx and job.result_url:
        return HttpResponseClientRedirect(job.result_url)
    unattended = job.state == Job.State.QUEUED and not health.alive()[job.queue]
    return render(request, "jobs/job.html", {"job": job, "unattended": unattended})


@login_not_required
def readyz(request: HttpRequest) -> HttpResponse:
    parts = health.alive()
    ready = all(parts.values())
    return JsonResponse({"ok": ready, "parts": parts}, status=200 if ready else 503)


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    actions.cancel(load(request, Job, pk, Permission.ADMINISTER), actor=request.user)
    return redirect("job", pk)


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    actions.retry(load(request, Job, pk, Permission.ADMINISTER), actor=request.user)
    return redirect("job", pk)
