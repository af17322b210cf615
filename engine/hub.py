"""Download one file of a model from Hugging Face, pinned by revision and hash."""

import os
import tempfile
from pathlib import Path
from typing import Any

from engine.fetching import digest

MOST_COPIES = 2


def download(repository: str, revision: str, name: str, sha256: str, folder: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Progress(tqdm):
        """Shown in a log too, where the hub's own bar keeps silent."""

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), unit="B", unit_scale=True, mininterval=1)
            self.received = 0.0

        def update(self, n: float | None = 1) -> bool | None:
            # The hub's client starts again for ever, if each try brings some bytes and none can be resumed.
            self.received += max(n or 0, 0)
            if self.total and self.received > MOST_COPIES * self.total:
                raise ValueError(f"the download of {name} keeps being cut short")
            return super().update(n)

    # Beside the target, so that one rename publishes a whole, checked file or nothing.
    with tempfile.TemporaryDirectory(dir=folder, prefix="partial-") as scratch:
        hf_hub_download(
            repository, name, revision=revision, local_dir=scratch, token=False, tqdm_class=Progress
        )
        if digest(Path(scratch, name)) != sha256:
            raise ValueError(f"the download of {name} does not have the expected hash")
        Path(scratch, name).replace(folder / name)
