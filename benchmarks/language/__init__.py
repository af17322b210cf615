"""Masking, swaps and models: each module here that has a `run` measures one of them."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Result


def run(data: Path) -> Iterator[Result]:
    for found in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{found.name}")
        if hasattr(module, "run"):
            yield from module.run(data)
