"""The site's own settings, on a throwaway workspace.

TEST_DATABASE_URL and TEST_BROKER_URL move the tests to PostgreSQL and Redis. The variables that a real
workspace uses are overwritten, so that no test can touch one.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.route_walk")
workspace = Path(tempfile.mkdtemp(prefix="evenhand-test-"))
atexit.register(shutil.rmtree, workspace, ignore_errors=True)
(workspace / "secret_key").write_text("for tests only")
for name in list(os.environ):
    if name.startswith(
        ("EVENHAND_S3_", "EVENHAND_SMTP_", "EVENHAND_OIDC_", "EVENHAND_SECRET_", "EVENHAND_URL")
    ):
        del os.environ[name]
os.environ.update(
    EVENHAND_DATA_DIR=str(workspace),
    EVENHAND_DEMO="",
    # Lacking keys, boto3 would ask the cloud's metadata address for some.
    AWS_EC2_METADATA_DISABLED="true",
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    CELERY_BROKER_URL=os.environ.get("TEST_BROKER_URL", ""),
)

from evenhand.settings import *  # noqa: E402, F403
from evenhand.settings import DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file, so that threads and workers share it as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": str(workspace / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
