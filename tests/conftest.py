import os

import pytest
from django.db import transaction

from tests.cast import Cast

pytest_plugins = ["tests.server"]


@pytest.fixture
def cast(db):
    return Cast()


@pytest.fixture(scope="module")
def module_db(django_db_setup, django_db_blocker):
    """A database state that is slow to build, shared by a file's tests. Each test's changes are undone."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


def pytest_collection_modifyitems(items):
    """The longest files start first, so that neither core waits for the other at the end."""
    items.sort(key=lambda item: item.path.name not in ("test_loop.py", "test_demo.py", "test_promotion.py"))
