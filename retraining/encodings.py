"""The workspace's store of encoded training texts."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings


def cache_file() -> Path:
    return settings.DATA_DIR / "encodings.sqlite3"


def erase(inputs: Iterable[str]) -> int:
    """Erase what is stored for these texts, given as training rows hold them. Says how many were there."""
    from engine.learning import vector_cache

    return vector_cache.erase(inputs, cache_file())
