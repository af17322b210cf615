"""Downloaded and starter models are kept for each user, apart from any workspace."""

import os
from pathlib import Path

from platformdirs import user_cache_dir


def cache_dir() -> Path:
    return Path(os.environ.get("EVENHAND_CACHE_DIR") or user_cache_dir("evenhand")).expanduser()
