import errno
from contextlib import suppress

from django.db import OperationalError


class Refused(Exception):
    """An action that the rules do not allow just now. The message says what is missing."""


def given(reason: str) -> str:
    """A decision's reason, which the record cannot do without."""
    if not reason.strip():
        raise Refused("Give a reason: it goes on the record.")
    return reason.strip()


def service_errors() -> tuple[type[Exception], ...]:
    """What the database or a bucket raises when it cannot be used. The S3 client is an extra."""
    with suppress(ImportError):
        from botocore.exceptions import BotoCoreError, ClientError

        return OperationalError, BotoCoreError, ClientError
    return (OperationalError,)


def is_outage(error: BaseException | None) -> bool:
    """Whether the database, the disk or the bucket failed, so that the same request may succeed later."""
    no_room = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return isinstance(error, service_errors()) or getattr(error, "errno", None) in no_room
