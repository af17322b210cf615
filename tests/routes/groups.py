from tests.routes import READERS, STEERERS

ADMIN = {"admin"}

RULES = {
    "groups": READERS,
    "upload-groups": ADMIN,
    "perceived-grouping": ADMIN,
    "cross-groupings": STEERERS,
    "grouping": STEERERS,
    "send-grouping": STEERERS,
}
API_RULES = {
    "api-groupings": {"get": READERS, "post": ADMIN},
    "api-cross-groupings": {"post": STEERERS},
    "api-import-groups": {"post": ADMIN},
    "api-grouping": {"get": READERS, "patch": STEERERS},
    "api-send-grouping": {"post": STEERERS},
    "api-groups": {"get": READERS},
}
ROWS = {"groupings": lambda question: question.project.groupings.get_or_create(name="age")[0]}
