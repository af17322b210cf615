"""Getting a published model into the user's cache: once, whole, and checked by its hash."""

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock

from engine.errors import ModelUnavailable


def digest(file: Path) -> str | None:
    """The file's SHA-256, or None if it cannot be read."""
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None


def lacking(folder: Path, sha256: Mapping[str, str]) -> list[str]:
    """The files that are missing or have another hash."""
    return [name for name, expected in sha256.items() if digest(folder / name) != expected]


def chosen_folder(variable: str, sha256: Mapping[str, str], layout: str) -> Path | None:
    """The checked folder that an environment variable names, if it is set. `layout` says what it holds."""
    if not (chosen := os.environ.get(variable)):
        return None
    folder = Path(chosen).expanduser()
    if wrong := lacking(folder, sha256):
        raise ModelUnavailable(
            f"{variable} is {chosen}, where {wrong[0]} is missing or is not the expected file. "
            f"Point it at a folder with {layout}, or unset it."
        )
    return folder


def installed(
    title: str,
    folder: Path,
    *,
    is_whole: Callable[[Path], bool],
    install: Callable[[Path], None],
    way_round: str,
) -> Path:
    """`folder`, once it is whole. One process at a time installs. `way_round` is advice on failure."""
    if is_whole(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{folder.name}.lock"):
            # Another process may have finished while this one waited.
            if not is_whole(folder):
                install(folder)
    except ModelUnavailable:
        raise
    except Exception as error:  # The clients that download share no narrower base.
        raise ModelUnavailable(
            f"Could not fetch {title} into {folder} ({type(error).__name__}: {error}). Check the connection "
            f"and that the folder is writable, then run `evenhand fetch`. Or {way_round}."
        ) from error
    return folder
