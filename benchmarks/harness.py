"""What every area shares: the result, a timer, and the peers' environments."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.cache import cache_dir


@dataclass(frozen=True)
class Result:
    """A ratio above 1 means ahead. With no peer, `peer` holds the stated limit. `target` is a ratio."""

    name: str
    ours: float
    peer: float
    unit: str
    ratio: float | None
    target: float


def lower_is_better(name: str, ours: float, peer: float, unit: str, target: float = 1) -> Result:
    return Result(name, ours, peer, unit, peer / ours if ours else None, target)


def higher_is_better(name: str, ours: float, peer: float, unit: str, target: float = 1) -> Result:
    return Result(name, ours, peer, unit, ours / peer if peer else None, target)


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    """The median wall time of `work`."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def peer_environment(name: str, *requirements: str, python: str = sys.executable) -> Path:
    """The `bin` folder of a peer's own environment, installed at first use."""
    folder = cache_dir() / "peers" / name
    installed = folder / "installed.txt"
    if not installed.exists() or installed.read_text() != "\n".join(requirements):
        tell(f"Installing {name} in {folder}")
        subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", *requirements], check=True, stdout=sys.stderr)
        installed.write_text("\n".join(requirements))
    return folder / "bin"
