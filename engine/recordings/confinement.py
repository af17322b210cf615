"""Run whatever decodes a recording in a child process, under caps on time and memory.

The child is never told a path: the recording is its standard input. It reports in lines of JSON.
"""

import json
import logging
import os
import resource
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

from engine.errors import BadInput

logger = logging.getLogger(__name__)

_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Each idle thread and allocation arena would count against the cap.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    # Huge pages would fill the gaps that freed memory leaves.
    "NUMPY_MADVISE_HUGEPAGE": "0",
}
_ROOT = str(Path(__file__).resolve().parents[2])
_START = f"import sys; sys.path.append({_ROOT!r}); from {__name__} import serve; serve()"
_TOO_BIG = "Reading the recording needs more memory than is allowed. Export it again, at a smaller size."


@dataclass(frozen=True)
class Job:
    """`function` is `module:name`. It is called with the file, a way to report progress, and `options`."""

    function: str
    file: IO[bytes]
    options: Mapping[str, Any] = field(default_factory=dict)


def run(
    jobs: Sequence[Job], *, seconds: float, memory: int, progress: Callable[[float], object] | None = None
) -> list[Any]:
    """Each job's result. They run side by side, and all stop when one fails or `progress` raises."""
    deadline = time.monotonic() + seconds
    shares, results = [0.0] * len(jobs), {}
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        log = stack.enter_context(tempfile.TemporaryFile())
        for n, job in enumerate(jobs):
            order = json.dumps([job.function, job.options, seconds, memory])
            child = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, order],
                stdin=job.file,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | _ENVIRONMENT,
            )
            stack.enter_context(child)
            stack.callback(child.kill)
            assert child.stdout
            selector.register(child.stdout, selectors.EVENT_READ, (n, child, bytearray()))
        while selector.get_map():
            if (left := deadline - time.monotonic()) <= 0:
                raise BadInput(
                    f"Reading the recording took longer than the limit of {seconds:.0f} seconds. "
                    "Export it again at a smaller size, or try when the machine is less busy."
                )
            for key, _ in selector.select(left):
                n, child, pending = key.data
                pending += (more := os.read(key.fd, 1 << 16))
                *lines, pending[:] = pending.split(b"\n")
                for kind, value in map(json.loads, lines):
                    if kind == "refused":
                        raise BadInput(value)
                    if kind == "result":
                        results[n] = value
                    shares[n] = value if kind == "progress" else 1.0
                    if progress:
                        progress(sum(shares) / len(shares))
                if not more:
                    selector.unregister(key.fileobj)
                    status = child.wait()
                    if n not in results:
                        raise _failure(status, log)
    return [results[n] for n in range(len(jobs))]


def _failure(status: int, log: IO[bytes]) -> Exception:
    log.seek(max(log.seek(0, os.SEEK_END) - 4000, 0))
    said = log.read().decode(errors="replace")
    # Being told to stop, as at a shutdown, is no fault of the file's.
    if status >= 0 or -status in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        return RuntimeError(f"The process that reads recordings failed with status {status}: {said}")
    logger.warning("The process that reads recordings ended on signal %d: %s", -status, said)
    return BadInput("The decoder stopped: the file is damaged, or needs more memory or time than is allowed.")


def serve() -> None:
    """The child's side."""
    function, options, seconds, memory = json.loads(sys.argv[1])
    # The first ends a child whose parent was killed. A core dump would hold someone's recording.
    caps = {resource.RLIMIT_CPU: int(seconds + 1) * (os.cpu_count() or 1), resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        caps[resource.RLIMIT_AS] = memory
    for kind, most in caps.items():
        inherited = resource.getrlimit(kind)[0]
        cap = most if inherited == resource.RLIM_INFINITY else min(most, inherited)
        resource.setrlimit(kind, (cap, cap))
    # What a library prints must not be taken for a report.
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(kind: str, value: Any) -> None:
        print(json.dumps([kind, value], allow_nan=False), file=reports, flush=True)

    told = 0.0

    def progress(share: float) -> None:
        nonlocal told
        if share >= told + 0.01:
            send("progress", told := min(share, 1.0))

    try:
        with open(0, "rb", buffering=0) as file:
            file.seek(0)
            send("result", resolve_name(function)(file, progress, **options))
    except BadInput as error:
        send("refused", str(error))
    except MemoryError:
        send("refused", _TOO_BIG)
