"""Settings for the API and for notices, from the environment."""

import os
from email.utils import formataddr

# The requests that one web process works on at once. It is below the server's threads, so pages keep some.
API_AT_ONCE = int(os.environ.get("EVENHAND_API_AT_ONCE", 24))
# A process draws this much of a token's requests at a time, so few requests write, and refused ones never do.
API_ALLOWANCE_SHARE = 1 / 50

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["api.authentication.HasPurpose"],
    "DEFAULT_THROTTLE_CLASSES": ["api.limits.TokenRate"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "api.errors.respond",
    "URL_FORMAT_OVERRIDE": None,
    # JSON may carry half of a surrogate pair, which has no UTF-8 form to be quoted back in.
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Evenhand",
    "VERSION": "1",
    "DESCRIPTION": (
        "Make a token on a project's API tokens page, and send it as `Authorization: Bearer TOKEN`."
    ),
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    # Several resources have a `kind`, a `state` or an `origin`, each with choices of its own.
    "ENUM_NAME_OVERRIDES": {
        "QuestionKind": "catalog.models.Question.Kind",
        "ModelKind": "catalog.models.ModelVersion.Kind",
        "AuditKind": "audits.models.Kind",
        "FindingState": "audits.models.Finding.State",
        "ImportedOrigin": ["import", "model"],
    },
}

# With no host, no mail is sent.
SMTP_HOST = os.environ.get("EVENHAND_SMTP_HOST", "")
_security = os.environ.get("EVENHAND_SMTP_SECURITY")
MAILERS = {
    "default": {
        "OPTIONS": {
            "host": SMTP_HOST,
            "port": int(os.environ.get("EVENHAND_SMTP_PORT", 587)),
            "username": os.environ.get("EVENHAND_SMTP_USER", ""),
            "password": os.environ.get("EVENHAND_SMTP_PASSWORD", ""),
            "use_ssl": _security == "tls",
            "use_tls": _security not in ("tls", "none"),
            "timeout": 5,
        }
    }
}
# Django refuses a name such as Acme Inc. unless it is quoted.
_name, _, _address = os.environ.get("EVENHAND_MAIL_FROM", "evenhand@localhost").rpartition("<")
DEFAULT_FROM_EMAIL = formataddr((_name.strip(' "'), _address.strip(" >")))
