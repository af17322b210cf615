"""The endpoints that set a project up. Each takes the roles of its page."""

from tests.routes import STEERERS

ADMIN, ORGANISERS = {"admin"}, {"lead", *STEERERS}
API_RULES = {
    "api-roles": {"put": ADMIN},
    "api-invitations": {"get": ADMIN, "post": ADMIN},
    "api-invitation": {"delete": ADMIN},
    "api-linguists": {"get": ORGANISERS},
    "api-linguist": {"put": ORGANISERS},
    "api-hand-on": {"post": ORGANISERS},
    "api-calibration": {"get": ORGANISERS, "put": ORGANISERS},
    "api-admit": {"post": ORGANISERS},
    "api-dimensions": {"get": STEERERS, "post": STEERERS},
    "api-dimension": {"delete": {"manager"}},
    "api-drafter": {"get": ADMIN, "put": ADMIN},
    "api-preview-templates": {"post": ORGANISERS},
    "api-draft-templates": {"post": ADMIN},
    "api-words": {"get": ADMIN, "put": ADMIN},
    "api-starter-pack": {"get": ADMIN, "post": ADMIN},
}
