"""A file that waits between its preview and its import. Only its uploader can reach it, and not for long."""

import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core import signing

from accounts.errors import Refused
from accounts.models import User

LIFE_SECONDS = 60 * 60


@dataclass(frozen=True)
class Staged:
    """`token` is "" until the file has been put by."""

    name: str
    data: bytes
    token: str = ""


def _folder() -> Path:
    return Path(settings.MEDIA_ROOT) / "staged"


def _open(token: str, user: User) -> tuple[Path, str]:
    file, name = signing.loads(token, salt=f"staged:{user.pk}", max_age=LIFE_SECONDS)
    return _folder() / file, name


def keep(staged: Staged, user: User) -> str:
    """The token for a file, which replaces any that this person left waiting."""
    if staged.token:
        return staged.token
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    sweep()
    discard_all([user])
    file = f"{user.pk}-{secrets.token_hex(16)}"
    (_folder() / file).write_bytes(staged.data)
    return signing.dumps([file, staged.name], salt=f"staged:{user.pk}")


def fetch(token: str, user: User) -> Staged:
    try:
        path, name = _open(token, user)
        return Staged(name, path.read_bytes(), token)
    except signing.BadSignature, FileNotFoundError:
        raise Refused("The previewed file is no longer kept. Choose it again.") from None


def discard(token: str, user: User) -> None:
    with suppress(signing.BadSignature):
        _open(token, user)[0].unlink(missing_ok=True)


def discard_all(users: Iterable[User]) -> None:
    for user in users:
        for file in _folder().glob(f"{user.pk}-*"):
            file.unlink(missing_ok=True)


def sweep() -> None:
    for file in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - LIFE_SECONDS:
                file.unlink()
