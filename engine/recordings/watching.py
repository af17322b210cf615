"""From a recording's picture to its gaze events. Runs in a confined child."""

from collections.abc import Callable
from dataclasses import asdict
from typing import IO, Any

from engine.recordings import decoding
from engine.recordings.gaze.tracking import Tracker
from engine.recordings.limits import MAX_PIXELS


def watch(file: IO[bytes], progress: Callable[[float], None], format: str, duration: float) -> dict[str, Any]:
    tracker = Tracker()
    with decoding.reading(file, format) as container:
        track, origin = decoding.picture_of(container), decoding.origin(container)
        assert track
        # The other core is listening.
        track.cctx.thread_count = 1
        # A picture can grow after its first frame, which is all that was checked.
        track.cctx.options = {"max_pixels": str(2 * MAX_PIXELS)}
        for frame in decoding.frames(container, track):
            if frame.pts is not None:
                tracker.add(seconds := frame.time - origin, frame)
                progress(seconds / duration)
    return asdict(tracker.finish(duration))
