from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from accounts import mail, throttle
from accounts.actions import links, sign_on
from accounts.errors import Refused
from accounts.forms import ChangePasswordForm, ForgottenForm, LoginForm
from accounts.models import Link
from accounts.pages import Request, bind, form_page


class Login(LoginView):
    template_name = "accounts/login.html"
    form_class = LoginForm

    def form_invalid(self, form: Any) -> HttpResponse:
        status = 429 if form.has_error(NON_FIELD_ERRORS, "throttled") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    if not mail.is_set_up():
        return render(request, "accounts/no_mail.html")

    def ask(email: str) -> str:
        throttle.count(request, "reset", email)
        links.ask_for_reset(email)
        messages.success(request, "If that address has an account with a password, a link is on its way.")
        return "login"

    return form_page(
        request, bind(request, ForgottenForm), ask, title="Reset your password", button="Email me a link"
    )


def account(request: Request) -> HttpResponse:
    user = request.user

    def change(current: str, password: str) -> str:
        throttle.count(request, "login", user.email)
        if not user.check_password(current):
            raise Refused("That is not your current password.")
        throttle.forgive(request, "login", user.email)
        user.set_password(password)
        links.save_password(user, "password.changed", "Changed their password.")
        update_session_auth_hash(request, user)
        messages.success(request, "Changed your password, and signed you out everywhere else.")
        return "home"

    return form_page(request, bind(request, ChangePasswordForm), change, "accounts/account.html")


@login_not_required
@require_GET
def begin_sign_on(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    from accounts import oidc

    link = links.find(request.GET.get("link", ""))
    request.session["sign_on"] = {"link": link and link.token_hash, "next": request.GET.get("next", "")}
    site = settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
    return oidc.begin(request, site + reverse("signed-on"))


@login_not_required
@require_GET
def finish_sign_on(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    from accounts import oidc

    began = request.session.pop("sign_on", {})
    ways_in = Link.objects.filter(purpose__in=[Link.Purpose.INVITE, Link.Purpose.SETUP])
    login(request, sign_on.admit(oidc.finish(request), ways_in.filter(token_hash=began.get("link")).first()))
    page = began.get("next")
    return HttpResponseRedirect(page) if url_has_allowed_host_and_scheme(page, None) else redirect("home")
