"""What every page does: load and authorise in one call, and turn a form into an action."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render

from accounts import mail
from accounts.errors import Refused
from accounts.models import Project, User
from accounts.permissions import Permission, denied, permissions
from accounts.prepared import prepared_first
from engine.errors import BadInput


class Request(HttpRequest):
    """A request from someone who is signed in."""

    user: User
    project: Project
    permissions: set[Permission]
    htmx: bool


@cache
def _by_id[Row: Model](model: type[Row]) -> Callable[[int], Row | None]:
    return prepared_first(lambda pk: model._default_manager.filter(pk=pk))


def found[Row: Model](rows: type[Row] | QuerySet[Row], pk: int) -> Row:
    # No database takes a larger number for an id.
    row = rows.filter(pk=pk).first() if isinstance(rows, QuerySet) else _by_id(rows)(min(pk, 2**63 - 1))
    if row is None:
        raise Http404
    return row


def load[Row: Model](
    request: Request, rows: type[Row] | QuerySet[Row], pk: int, permission: Permission
) -> Row:
    """The row with that id, if this person may have it. To strangers a project's rows do not exist."""
    row = found(rows, pk)
    project = row.project  # type: ignore[attr-defined]
    held = permissions(request.user, project)
    if not held:
        raise Http404
    request.project, request.permissions = project, held
    if permission not in held:
        raise denied(permission)
    return row


def switches(held: set[Permission]) -> dict[str, bool]:
    """Permissions as templates test them: `can.decide`."""
    return {permission.name.lower(): permission in held for permission in Permission}


def access(request: HttpRequest) -> dict[str, Any]:
    return {
        "project": getattr(request, "project", None),
        "can": switches(getattr(request, "permissions", set())),
        "sign_on": settings.OIDC_NAME if settings.OIDC_ISSUER else "",
    }


def bind(request: HttpRequest, form: type[forms.Form], **options: Any) -> forms.Form:
    if request.method == "POST":
        options |= {"data": request.POST, "files": request.FILES}
    return form(label_suffix="", **options)


def form_page(
    request: HttpRequest,
    form: forms.Form,
    act: Callable[..., Any],
    template: str = "form.html",
    **context: Any,
) -> HttpResponse:
    """Show `form`; once it is valid, call `act` with its values and go to what that returns.

    A refusal is shown above the form, which keeps what was typed.
    """
    if form.is_valid():
        try:
            return redirect(act(**form.cleaned_data))
        except (Refused, BadInput) as refusal:
            form.add_error(None, str(refusal))
    return render(request, template, {"form": form, **context})


def posted(request: HttpRequest, form: type[forms.Form]) -> dict[str, Any]:
    """The values of a small form that sits inside a larger page."""
    bound = bind(request, form)
    if not bound.is_valid():
        raise Refused(" ".join(f"{field.label}: {error}" for field in bound for error in field.errors))
    return bound.cleaned_data


def site_address(request: HttpRequest) -> str:
    """This site as a colleague would reach it, which is not by loopback."""
    local = split_domain_port(request.get_host())[0] in settings.LOOPBACK_HOSTS
    return (
        settings.PUBLIC_URL or (local and mail.site_address()) or f"{request.scheme}://{request.get_host()}"
    )
