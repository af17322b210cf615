from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.actions import links
from accounts.actions.projects import role_names
from accounts.forms import PasswordForm, SignUpForm
from accounts.models import Link, User
from accounts.pages import bind, form_page


@login_not_required
def follow(request: HttpRequest, token: str) -> HttpResponse:
    """Opening a link spends nothing, so that a chat program's preview cannot use it up."""
    link = links.find(token)
    if link is None or (link.purpose == Link.Purpose.DEMO and not settings.DEMO):
        return render(request, "accounts/link_spent.html", status=410)

    def enter(user: User | None) -> str:
        login(request, user)
        return "home"

    if link.purpose == Link.Purpose.DEMO:
        return redirect(enter(link.user))
    if link.purpose == Link.Purpose.RESET:
        return form_page(
            request,
            bind(request, PasswordForm),
            lambda password: enter(links.reset_password(link, password)),
            title="Set a new password",
            lead=f"For {link.user and link.user.email}.",
            button="Set password and sign in",
        )
    if link.project is None:
        wording = {
            "title": "Create the first admin",
            "lead": "This account starts projects and invites people.",
        }
    else:
        wording = {"title": f"Join {link.project}", "lead": f"You are invited as {role_names(link.roles)}."}

    user = request.user
    if link.project and isinstance(user, User) and not user.simulated:

        def join() -> str:
            links.join(link, user)
            return "home"

        return form_page(
            request, bind(request, forms.Form), join, "form.html", button=f"Join as {user}", **wording
        )
    return form_page(
        request,
        bind(request, SignUpForm),
        lambda **account: enter(links.sign_up(link, **account)),
        "accounts/sign_up.html",
        link=link,
        button="Create account",
        **wording,
    )
