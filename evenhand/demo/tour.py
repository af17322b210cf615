"""The role switcher and the tour. They exist only under `--demo`, and only for the demo's own cast."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.models import Role
from audits.queries import findings
from catalog.models import Question
from evenhand.demo import cast


@dataclass(frozen=True)
class Stop:
    role: Role
    title: str
    text: str


STOPS = [
    Stop(
        Role.MANAGER,
        "See the bias",
        "The live model changes its answer when only the name changes. An audit found that by itself. "
        "As the manager, you can send these cases to labelling.",
    ),
    Stop(
        Role.LINGUIST,
        "Label blind",
        "Press 1 or 2. You see no colleague's answer and no model's. When the batch is complete, "
        "it may train only if the raters agree.",
    ),
    Stop(
        Role.ADMIN,
        "Compare the retrain",
        "This model trained on gated labels and mismatches, with names masked and groups balanced. "
        "Compare it with the live one, and trace it back to its raters.",
    ),
    Stop(
        Role.MANAGER,
        "Sign it off",
        "No model goes live until a manager approves it. Once you have, the admin can promote it.",
    ),
    Stop(
        Role.ADMIN,
        "Start your own project",
        "Try your own texts here. For real work, run “evenhand serve” without --demo: "
        "it has passwords and a workspace of its own.",
    ),
]


def _in_demo(request: HttpRequest) -> bool:
    return settings.DEMO and getattr(getattr(request, "user", None), "simulated", False)


def banner(request: HttpRequest) -> dict[str, Any]:
    if not _in_demo(request):
        return {}
    number = request.session.get("tour", 0)
    return {
        "demo": {
            "roles": Role.choices,
            "role": cast.role_of(request.user),  # type: ignore[arg-type]
            "ready": cast.told(),
            "number": number,
            "stop": STOPS[number - 1] if number else None,
            "next": STOPS[number] if number < len(STOPS) else None,
            "stops": len(STOPS),
        }
    }


def _become(request: HttpRequest, role: str, number: int) -> None:
    login(request, cast.member(role))
    request.session["tour"] = number


@require_POST
def switch_role(request: HttpRequest) -> HttpResponse:
    role = request.POST.get("role", "")
    if not _in_demo(request) or role not in Role.values:
        raise Http404
    _become(request, role, request.session.get("tour", 0))
    return redirect("home")


@require_POST
def go(request: HttpRequest, number: int) -> HttpResponse:
    """Go to a stop as its role. Stop 0 leaves the tour."""
    question = cast.question()
    if not _in_demo(request) or number > len(STOPS) or question is None:
        raise Http404
    if number == 0 or not cast.told():
        request.session["tour"] = 0
        return redirect("home")
    _become(request, STOPS[number - 1].role, number)
    return redirect(_pages(question)[number - 1])


def _pages(question: Question) -> list[str]:
    finding = findings(question).filter(version__dataset=None).last()
    retrained = question.versions.filter(dataset__trial=False).latest("pk")
    return [
        (finding or question).get_absolute_url(),
        reverse("desk", args=[question.project_id]),
        retrained.get_absolute_url(),
        reverse("sign-off", args=[retrained.pk]),
        reverse("new-project"),
    ]
