"""The API's pages: tokens, its documentation, and the answer to an address that it lacks."""

from datetime import UTC, datetime

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import resolve
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts.models import Project
from accounts.pages import Request, bind, load
from accounts.permissions import Permission
from api import actions, errors
from api.forms import TokenForm
from api.models import IN_FORCE


@never_cache
def tokens(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.VIEW)
    form, made, secret = bind(request, TokenForm, held=request.permissions), None, ""
    if form.is_valid():
        made, secret = actions.create_token(project, **form.cleaned_data, actor=request.user)
        form = TokenForm(label_suffix="", held=request.permissions)
    rows = project.tokens.filter(IN_FORCE).select_related("owner").order_by("-pk")
    if Permission.ADMINISTER not in request.permissions:
        rows = rows.filter(owner=request.user)
    listed = [(row, row.minute and datetime.fromtimestamp(row.minute * 60, UTC)) for row in rows]
    return render(
        request, "api/tokens.html", {"form": form, "made": made, "secret": secret, "tokens": listed}
    )


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.VIEW)
    chosen = request.POST.get("token", "")
    if chosen.isdecimal() and len(chosen) < 20:
        token = get_object_or_404(project.tokens, pk=chosen)
        actions.revoke_token(token, actor=request.user)
        messages.success(request, f"Revoked {token}.")
    return redirect("tokens", pk)


@login_not_required
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


@csrf_exempt
@login_not_required
def elsewhere(request: HttpRequest, rest: str) -> HttpResponse:
    """A missing last slash is forgiven here, since a redirect would lose a POST's body."""
    match = resolve(f"{request.path_info}/")
    if match.func is not elsewhere:
        return match.func(request, *match.args, **match.kwargs)
    return JsonResponse(errors.body(404, "The API has no such address. See /api/v1/docs/."), status=404)
