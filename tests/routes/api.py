from tests.routes import LINGUISTS, READERS

RULES = {"tokens": LINGUISTS | READERS, "revoke-token": LINGUISTS | READERS}
# A token names the project, and tests/api holds who may use these.
OUTSIDE_PROJECTS = {"api-highlight", "api-feedback", "api-events", "api-schema", "api-docs", "api-elsewhere"}
