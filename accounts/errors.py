import errno

from django.db import OperationalError


class Refused(Exception):
    """An action that the rules do not allow just now. The message says what is missing."""


def given(reason: str) -> str:
    """A decision's reason, which the record cannot do without."""
    if not reason.strip():
        raise Refused("Give a reason: it goes on the record.")
    return reason.strip()


def is_outage(error: BaseException | None) -> bool:
    """Whether the database, the disk or the bucket failed, so that the same request may succeed later."""
    no_room = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    # The S3 client is an extra, so it is not imported. Its errors are not OSErrors.
    of_bucket = any(kind.__module__ == "botocore.exceptions" for kind in type(error).__mro__)
    return of_bucket or isinstance(error, OperationalError) or getattr(error, "errno", None) in no_room
