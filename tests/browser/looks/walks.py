"""Every page that an address leads to, found from the URL configuration."""

from django.urls import reverse

from tests.route_walk import routes, target
from tests.routes import API_RULES

# More than this are texts, jobs and the like, which look alike.
ROWS_OF_A_KIND = 12


def site_routes():
    return [route for route in routes() if route.name not in API_RULES]


def _by_row(word):
    return [
        route
        for route in site_routes()
        if list(route.pattern.converters) == ["pk"] and str(route.pattern).startswith(f"{word}/")
    ]


def unnumbered(inspector):
    for route in site_routes():
        if not route.pattern.regex.groups:
            inspector.visit(reverse(route.name))


def pages_of(inspector, word, row, errors=True):
    """Each page whose address starts with `word` and that row's id."""
    for route in _by_row(word):
        inspector.visit(reverse(route.name, args=[row.pk]), errors)


def every_row(inspector, question, finders):
    """The pages of the first and the latest rows of each kind, in any project."""
    for word, find in finders.items():
        if _by_row(word):
            rows = list(type(find(question))._default_manager.order_by("pk"))
            half = ROWS_OF_A_KIND // 2
            for row in dict.fromkeys(rows[:half] + rows[-half:]):
                # An empty project has these forms too, and its test has the time to spare.
                pages_of(inspector, word, row, errors=word not in ("projects", "questions"))


def unseen(inspector, question, finders):
    """The routes that take a GET, give neither a file nor JSON, and have not been checked."""
    left = set()
    for route in site_routes():
        if route.name not in inspector.routes:
            response = inspector.client.get(target(route, question, finders)[0])
            if response.status_code != 405 and response["Content-Type"].startswith("text/html"):
                left.add(route.name)
    return left
