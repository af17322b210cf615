from collections import defaultdict

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_POST

from accounts import mail
from accounts.actions import links, projects
from accounts.errors import Refused
from accounts.forms import InviteForm, ProjectForm, RolesForm, StandardsForm
from accounts.models import Project, Role, User
from accounts.pages import Request, bind, form_page, load, posted, site_address
from accounts.permissions import Permission, people_who


def new_project(request: Request) -> HttpResponse:
    return form_page(
        request,
        bind(request, ProjectForm),
        lambda name: reverse("new-question", args=[projects.create_project(name, actor=request.user).pk]),
        title="Start a project",
        lead="A project holds texts, the questions asked of them, and the people who answer.",
        button="Create project",
    )


def people(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    form = bind(request, InviteForm)
    if not form.is_valid():
        return _people_page(request, project, form=form)
    roles, email = form.cleaned_data["roles"], form.cleaned_data.get("email", "")
    path = links.invite(project, roles, form.cleaned_data["note"] or email[:100], actor=request.user)
    if email:
        try:
            mail.invitation(email, path, project, projects.role_names(roles), request.user)
        except Refused as refusal:
            messages.error(request, f"{refusal} You can pass the link on yourself.")
        else:
            messages.success(request, f"Sent an invitation to {email}.")
            return redirect("people", pk)
    advice = "Send it to one person. It works once, for seven days, and is shown only now."
    return _people_page(
        request, project, link=site_address(request) + path, label="Invitation link", advice=advice
    )


@require_POST
def offer_reset(request: Request, pk: int, user_id: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    member: User = get_object_or_404(people_who(Permission.VIEW, project), pk=user_id)
    if path := links.offer_reset(project, member, actor=request.user):
        label = f"Reset link for {member}"
        advice = "Give it to them alone. It works once, for a day, and is shown only now."
        return _people_page(request, project, link=site_address(request) + path, label=label, advice=advice)
    messages.success(request, f"Sent a reset link to {member.email}.")
    return redirect("people", pk)


def _people_page(request: Request, project: Project, **shown: object) -> HttpResponse:
    members = defaultdict(list)
    for membership in project.memberships.select_related("user").order_by("user__name"):
        members[membership.user].append(membership.role)
    context = {
        "form": InviteForm(label_suffix=""),
        "members": list(members.items()),
        "roles": Role.choices,
        "waiting": links.waiting(project).order_by("pk"),
    }
    response = render(request, "accounts/people.html", context | shown)
    add_never_cache_headers(response)
    return response


@require_POST
def set_roles(request: Request, pk: int, user_id: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    member: User = get_object_or_404(people_who(Permission.VIEW, project), pk=user_id)
    roles = posted(request, RolesForm)["roles"]
    projects.set_roles(project, member, roles, actor=request.user)
    messages.success(request, f"Saved the roles of {member}.")
    return redirect("home") if member == request.user and Role.ADMIN not in roles else redirect("people", pk)


@require_POST
def withdraw_invitation(request: Request, pk: int, link_id: int) -> HttpResponse:
    links.withdraw(load(request, Project, pk, Permission.ADMINISTER), link_id, actor=request.user)
    return redirect("people", pk)


def standards(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.STEER)
    in_points = ("rate_margin", "error_margin", "accuracy_margin", "selection_margin")
    initial = {name: getattr(project, name) for name in projects.STANDARDS}
    initial |= {name: initial[name] and round(initial[name] * 100, 6) for name in in_points}

    def save(**values: float) -> str:
        values |= {name: values[name] and round(values[name] / 100, 8) for name in in_points}
        projects.set_standards(project, actor=request.user, **values)
        messages.success(request, "Saved. Past results stand as they were.")
        return request.path

    return form_page(
        request,
        bind(request, StandardsForm, initial=initial),
        save,
        title="Standards",
        lead="What the gate and the audit ask for. Only a manager can loosen them. Every change is logged.",
        button="Save standards",
    )
