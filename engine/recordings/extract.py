"""Measure a recording. The work is done in child processes, so the caller loads no model."""

from collections.abc import Callable
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from engine.errors import ModelUnavailable
from engine.recordings import confinement, whisper_files
from engine.recordings.container import identify, opened
from engine.recordings.gaze import files as face_files
from engine.recordings.limits import EXTRACT_MEMORY, EXTRACT_SECONDS, EXTRACT_SLOWDOWN
from engine.recordings.results import NO_PICTURE, NO_SOUND, Analysis, Gaze, Speech

_LIBRARIES = ("ai_edge_litert", "ctranslate2", "faster_whisper", "PIL", "safetensors")
NOT_INSTALLED = "Measuring recordings needs the extra `recordings`: pip install 'evenhand[recordings]'"


def installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


def fetch_recogniser() -> Path:
    _require_extra()
    return whisper_files.fetch()


def fetch_face_models() -> Path:
    _require_extra()
    return face_files.fetch()


def _require_extra() -> None:
    if not installed():
        raise ModelUnavailable(NOT_INSTALLED)


def extract(path: Path, progress: Callable[[float], object] | None = None) -> Analysis:
    """Raises BadInput for a file that cannot be read within the limits, or ModelUnavailable.

    `progress` is told the share done, from 0 to 1. If it raises, as to cancel, the work stops.
    """
    found = identify(path, to_play=False)
    work: dict[str, tuple[str, dict[str, object]]] = {}
    if found.has_sound:
        work["speech"] = "engine.recordings.listening:listen", {"model": str(fetch_recogniser())}
    if found.has_picture:
        fetch_face_models()
        work["gaze"] = "engine.recordings.watching:watch", {"duration": found.duration}
    with ExitStack() as stack:
        # Each child has the file open for itself, since they read at their own pace.
        jobs = [
            confinement.Job(function, stack.enter_context(opened(path)), {"format": found.format, **options})
            for function, options in work.values()
        ]
        seconds = EXTRACT_SECONDS + EXTRACT_SLOWDOWN * found.duration
        results = confinement.run(jobs, seconds=seconds, memory=EXTRACT_MEMORY, progress=progress)
    done = dict(zip(work, results, strict=True))
    return Analysis(
        found.duration,
        Speech.from_json(done["speech"]) if found.has_sound else Speech(reason=NO_SOUND),
        Gaze.from_json(done["gaze"]) if found.has_picture else Gaze.unmeasured(NO_PICTURE),
    )
