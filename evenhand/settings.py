"""All settings, from the environment. Importing this file writes nothing."""

import os
from pathlib import Path
from urllib.parse import quote

import dj_database_url
from platformdirs import user_data_path

from evenhand.api_settings import *  # noqa: F403
from evenhand.site_settings import *  # noqa: F403

DEMO = bool(os.environ.get("EVENHAND_DEMO"))
DATA_DIR = (
    Path(
        os.environ.get("EVENHAND_DATA_DIR") or user_data_path("evenhand") / ("demo" if DEMO else "workspace")
    )
    .expanduser()
    .resolve()
)
SECRET_KEY_FILE = DATA_DIR / "secret_key"
ADDRESS_FILE = DATA_DIR / "address"
BROKER_FILE = DATA_DIR / "broker.sqlite3"

DEBUG = False
SECRET_KEY = os.environ.get("EVENHAND_SECRET_KEY", "")
SECRET_KEY_IS_GIVEN = bool(SECRET_KEY)
if SECRET_KEY_IS_GIVEN and (len(SECRET_KEY) < 50 or len(set(SECRET_KEY)) < 5):
    raise SystemExit(
        "EVENHAND_SECRET_KEY needs 50 or more random characters, as from `openssl rand -hex 32`."
    )
if not SECRET_KEY_IS_GIVEN and SECRET_KEY_FILE.exists():
    SECRET_KEY = SECRET_KEY_FILE.read_text()
# The only hosts that outside models and drafting may be called on, each as `host` or `host:port`.
MODEL_HOSTS = os.environ.get("EVENHAND_MODEL_HOSTS", "").replace(",", " ").split()

INSTALLED_APPS = [
    "evenhand",
    "api",
    "recordings",
    "retraining",
    "monitoring",
    "audits",
    "annotation",
    "catalog",
    "jobs",
    "accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # These three come before the CSRF check, which reads the whole body.
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "evenhand.middleware.SizeMiddleware",
    "evenhand.apart.ApartMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "accounts.middleware.RefusalMiddleware",
]
ROOT_URLCONF = "evenhand.urls"

DATABASE_URL = os.environ.get("DATABASE_URL") or f"sqlite:///{quote(str(DATA_DIR / 'evenhand.sqlite3'))}"
DATABASES = {"default": dj_database_url.parse(DATABASE_URL, conn_max_age=600, conn_health_checks=True)}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    # A deferred transaction that starts to write fails at once when another holds the lock; an immediate
    # one waits. FULL puts an acknowledged label on disk.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    # Only the statements that go through accounts.prepared can have their plans kept.
    DATABASES["default"]["OPTIONS"] = {"prepare_threshold": 1} | DATABASES["default"].get("OPTIONS", {})
MEDIA_ROOT = DATA_DIR

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["accounts.sessions.Backend"]
SESSION_ENGINE = "accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
# Cookies ignore ports, so a demo beside a real workspace would otherwise sign its user out.
SESSION_COOKIE_NAME = "evenhand_demo" if DEMO else "evenhand"

# A wheel carries templates and static files inside this package; a checkout has them beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "evenhand.figures",
                "evenhand.navigation",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "accounts.pages.access",
                "evenhand.demo.tour.banner",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True

TIME_ZONE = "UTC"
USE_I18N = False

SEND_TASK = "evenhand.apart.send"
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{BROKER_FILE}"
# Seconds without a heartbeat after which a job's worker counts as dead.
JOB_LOST_AFTER = float(os.environ.get("EVENHAND_JOB_LOST_AFTER", 20))
JOB_TIME_LIMIT = 6 * 60 * 60
# An app never calls one above it; what must travel upward is picked up by these, in this order.
SWEEPS = [
    "annotation.sweep.sweep",
    "annotation.staging.sweep",
    "monitoring.sweep.sweep",
    "retraining.automatic.sweep",
    "retraining.sweep.sweep",
    "recordings.sweep.sweep",
    *(["evenhand.demo.story.sweep"] if DEMO else []),
    "jobs.runner.sweep",
    "jobs.health.sweep",
    "accounts.sessions.sweep",
    "accounts.chain.sweep",
    "monitoring.delivery.sweep",
    "accounts.seals.sweep",
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "evenhand.logs.Discreet"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Django would log every refused request's path, and a one-time link's path is its secret.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
