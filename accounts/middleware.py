from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from accounts.errors import Refused


class RefusalMiddleware(MiddlewareMixin):
    """Show a refused button's reason on the page that it was pressed on."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # htmx would follow a redirect to the login page in silence, and put it inside the page.
        if getattr(request, "htmx", False) and response.status_code == 302:
            return HttpResponseClientRefresh()
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refused):
            return None
        messages.error(request, str(exception))
        page = request.headers.get("Referer", "")
        return redirect(page if url_has_allowed_host_and_scheme(page, request.get_host()) else "home")
