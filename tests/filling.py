"""A small workspace to back up, made inside an `evenhand shell`."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import override_settings

from evenhand import workspace
from jobs.actions import enqueue
from jobs.models import Job
from tests.cast import PASSWORD, Cast, two_raters


def fill():
    with workspace.opened():
        # The real hasher is slow, and only the admin signs in.
        with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"]):
            cast = Cast()
        cast.admin.set_password(PASSWORD)
        cast.admin.save()
        cast.upload(two_raters([[30, 1], [1, 30]]))
        default_storage.save("models/kept.bin", ContentFile(b"weights"))
        Job.objects.update(state="cancelled")
        enqueue("tests.jobs.handlers.write", {}, project=cast.project, title="Test", key="test", actor=None)
