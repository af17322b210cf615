from tests.routes import LINGUISTS, READERS, STEERERS

RULES = {
    "rubric": {"lead", *STEERERS},
    "consensus-rule": STEERERS,
    "merge-levels": STEERERS,
    "consensus": {"lead", *READERS},
}
API_RULES = {
    "api-starter-rubric": {"get": {"lead", *READERS}},
    "api-consensus-rule": {"put": STEERERS},
    "api-merge-levels": {"post": STEERERS},
    "api-consensus": {"get": READERS},
    "api-reliability": {"get": {"lead", *READERS}},
    "api-desk-recording": {"get": LINGUISTS},
    "api-disputed-recording": {"get": {"lead"}},
}
