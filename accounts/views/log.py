from collections.abc import Iterator

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from accounts import chain
from accounts.errors import Refused
from accounts.events import record, search
from accounts.forms import SearchForm
from accounts.models import Chain, Event, Project
from accounts.pages import Request, load
from accounts.permissions import Permission
from engine.formats.writing import FORMATS

COLUMNS = [
    *("position", "time", "actor", "action", "summary", "subject", "url"),
    *("actor_id", "project_id", "sha256", "chain_hash"),
]


def events(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    form = SearchForm(project, request.GET)
    found = search(project, **form.cleaned_data) if form.is_valid() else Event.objects.none()
    context = {
        "form": form,
        "page": Paginator(found.order_by("-pk"), 50).get_page(request.GET.get("page")),
        "formats": {key: kind.name for key, kind in FORMATS.items()},
        "chain": Chain.objects.filter(log=pk).first(),
    }
    return render(request, "accounts/events.html", context)


def _runs(found: QuerySet[Event]) -> Iterator[list[list[str]]]:
    last = 0
    while run := list(found.filter(position__gt=last).order_by("position")[:1000]):
        rows = [{**vars(event), **chain.content(event), "actor": event.actor or "Evenhand"} for event in run]
        yield [[str(row[column]) for column in COLUMNS] for row in rows]
        last = rows[-1]["position"]


@require_POST
def export(request: Request, pk: int) -> HttpResponseBase:
    project = load(request, Project, pk, Permission.READ)
    form, suffix = SearchForm(project, request.GET), request.POST.get("format", "csv")
    if suffix not in FORMATS or not form.is_valid():
        raise Refused("That search cannot be exported. Mend it, and choose a format below its results.")
    which = "part of the event log" if form.has_changed() else "the event log"
    record(request.user, "log.exported", project, f"Exported {which}.")
    chain.extend(pk)
    kind = FORMATS[suffix]
    return StreamingHttpResponse(
        kind.write(COLUMNS, _runs(search(project, **form.cleaned_data))),
        content_type=kind.content_type,
        headers={"Content-Disposition": content_disposition_header(True, f"events-{pk}.{suffix}")},
    )


@require_POST
def check(request: Request, pk: int) -> HttpResponse:
    load(request, Project, pk, Permission.READ)
    checked = chain.check_log(pk)
    if checked.ok:
        messages.success(request, f"The chain holds. Entries checked: {checked.events:,}.")
    else:
        messages.error(request, f"The log has been altered. {' '.join(checked.problems[:5])}")
    return redirect("events", pk)
