"""Settings for a site that a team shares, from the environment: its address, sign-on and storage."""

import os
from urllib.parse import urlsplit

from django.utils.csp import CSP

PUBLIC_URL = os.environ.get("EVENHAND_URL", "").rstrip("/")
_site = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_site.scheme not in ("http", "https") or not _site.hostname or _site.path):
    raise SystemExit("EVENHAND_URL must be an address with no path, such as https://evenhand.example.com.")

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
_own = [f"[{_site.hostname}]" if ":" in _site.hostname else _site.hostname] if _site.hostname else []
ALLOWED_HOSTS = (
    os.environ.get("EVENHAND_ALLOWED_HOSTS", "").replace(",", " ").split() or _own + LOOPBACK_HOSTS
)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

# An https address means that a proxy ends TLS, and that only it can reach the web server.
BEHIND_TLS = _site.scheme == "https"
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_TLS else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_TLS
SECURE_SSL_HOST = _site.netloc or None
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60 if BEHIND_TLS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS

SECURE_CSP = {
    **{kind: [CSP.NONE] for kind in ("default-src", "base-uri", "frame-ancestors")},
    **{kind: [CSP.SELF] for kind in ("script-src", "style-src", "media-src", "connect-src", "form-action")},
    "img-src": [CSP.SELF, "data:"],
}

OIDC_ISSUER = os.environ.get("EVENHAND_OIDC_ISSUER", "").rstrip("/")
OIDC_CLIENT_ID = os.environ.get("EVENHAND_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("EVENHAND_OIDC_CLIENT_SECRET", "")
OIDC_NAME = os.environ.get("EVENHAND_OIDC_NAME") or "single sign-on"
OIDC_TRUST_EMAIL = os.environ.get("EVENHAND_OIDC_TRUST_EMAIL") == "1"
if OIDC_ISSUER:
    _issuer = urlsplit(OIDC_ISSUER)
    if not OIDC_CLIENT_ID or (_issuer.scheme != "https" and _issuer.hostname not in LOOPBACK_HOSTS):
        raise SystemExit("EVENHAND_OIDC_ISSUER must be an https address, and needs EVENHAND_OIDC_CLIENT_ID.")

STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := os.environ.get("EVENHAND_S3_BUCKET"):
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "location": os.environ.get("EVENHAND_S3_PREFIX", "").strip("/"),
            "endpoint_url": os.environ.get("EVENHAND_S3_ENDPOINT") or None,
            "file_overwrite": False,
            # A larger file is read through the disk. The default would hold a whole recording in memory.
            "max_memory_size": 16 << 20,
        },
    }
