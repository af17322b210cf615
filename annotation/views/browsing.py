from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase, QueryDict, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from annotation.actions import building, exports, pruning
from annotation.forms.browsing import BuildForm, SearchForm
from annotation.forms.labelling import ReasonForm
from annotation.models import Gate
from annotation.queries import browsing, items
from annotation.queries.sight import Sight
from catalog.models import Item, Question
from engine.formats import FORMATS
from jobs.models import Job

USUAL_SIZE = 200


def _search(question: Question, request: Request, data: QueryDict) -> SearchForm:
    form = SearchForm(browsing.View(question, request.user), data)
    if not form.is_valid():
        raise Refused(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    return form


def browse(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.READ)
    view = browsing.View(question, request.user)
    form = SearchForm(view, request.GET)
    context: dict[str, Any] = {"question": question, "form": form, "view": view, "formats": FORMATS}
    context["noun"] = question.project.items.order_by("pk").values_list("kind", flat=True).first() or "text"
    if form.is_valid():
        search, after = form.search, form.cleaned_data["after"] or 0
        if search.disagreement:
            exports.watch_unfinished(view, search)
        found = browsing.find(view, search, after=after)
        lines = items.lines(view, found.items, near=search.text)
        exports.watch_compared(view, lines)
        context |= {
            "found": found,
            "lines": lines,
            "filtered": search != browsing.Search(),
            "after": after,
            "filters": [(name, request.GET[name]) for name in search._fields[:-1] if request.GET.get(name)],
        }
    template = "annotation/browse_rows.html" if request.htmx else "annotation/browse.html"
    return render(request, template, context)


def item(request: Request, pk: int) -> HttpResponse:
    shown = load(request, Item, pk, Permission.READ)
    sight = Sight(shown.project, request.user)
    if not sight.items().filter(pk=pk).exists():
        raise Http404
    context = {
        "item": shown,
        "noun": shown.kind,
        "history": items.history(sight, shown),
        "groups": sight.groups(shown),
    }
    return render(request, "annotation/item.html", context)


@require_POST
def export(request: Request, pk: int) -> HttpResponseBase:
    """The list's one form, whose other buttons carry the search and the ticks on to their own pages."""
    question = load(request, Question, pk, Permission.STEER)
    for button, page in (("build", "build-batch"), ("take_out", "take-out")):
        if button in request.POST:
            chosen = {name: request.POST.getlist(name) for name in browsing.Search._fields}
            return redirect(reverse(page, args=[pk], query=chosen))
    suffix = request.POST.get("format", "csv")
    content = exports.export(
        question, _search(question, request, request.POST).search, format=suffix, actor=request.user
    )
    name = f"{slugify(question.name) or 'labels'}.{suffix}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(content, content_type=FORMATS[suffix].content_type, headers=headers)


def build(request: Request, pk: int) -> HttpResponse:
    """The search is in the address, and the form says how to choose among its texts."""
    question = load(request, Question, pk, Permission.STEER)
    filters = _search(question, request, request.GET)
    search = filters.search
    initial = {"size": len(search.items) or USUAL_SIZE, "again": search.on_labels or bool(search.items)}

    def start(**options: Any) -> Gate | Job:
        built = building.build_batch(question, search, actor=request.user, **options)
        if isinstance(built, Job):
            return built
        messages.success(request, built.summary)
        if built.items < (fewest := question.project.min_items):
            messages.warning(request, f"The gate needs {fewest} texts, so more will be needed.")
        return built.gate

    return form_page(
        request,
        bind(request, BuildForm, question=question, initial=initial),
        start,
        "annotation/build.html",
        question=question,
        among=filters.in_words(),
        title="Build a batch",
        button="Send to labelling",
    )


def take_out(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.STEER)
    filters = _search(question, request, request.GET)

    def act(reason: str) -> str:
        messages.success(request, pruning.take_out(question, filters.search, reason, actor=request.user))
        return reverse("browse", args=[pk])

    return form_page(
        request,
        bind(request, ReasonForm),
        act,
        question=question,
        title="Take texts out of the queue",
        lead=f"{' · '.join(filters.in_words()) or 'Every text'}. Those that no rater has been handed yet "
        "will not be labelled in their batch. They stay in the project.",
        button="Take them out",
    )
