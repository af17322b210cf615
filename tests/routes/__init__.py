"""Who may use each route. Each module here states its own routes, and may have:

- RULES: the roles that may use a project's route, by the route's name
- ROWS: for a URL's first word, a function from the demo's question to the row that its `pk` names
- API_RULES: the roles whose tokens may use an endpoint, by the route's name and then by method
- OUTSIDE_PROJECTS: the routes that belong to no project, for anyone who is signed in
- PUBLIC: the routes that need no sign-in
"""

import pkgutil
from importlib import import_module

LINGUISTS = {"linguist", "lead"}
READERS = {"manager", "admin", "reviewer"}
STEERERS = {"manager", "admin"}


def _gathered(name):
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [getattr(module, name) for module in modules if hasattr(module, name)]


RULES = {route: roles for rules in _gathered("RULES") for route, roles in rules.items()}
ROWS = {word: row for rows in _gathered("ROWS") for word, row in rows.items()}
OUTSIDE_PROJECTS = set().union(*_gathered("OUTSIDE_PROJECTS"))
API_RULES = {route: rule for rules in _gathered("API_RULES") for route, rule in rules.items()}
PUBLIC = set().union(*_gathered("PUBLIC"))
