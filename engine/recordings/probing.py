"""Check a recording from end to end without decoding all of it. Runs in a confined child."""

from collections import Counter
from collections.abc import Callable
from typing import IO, Any

import av
from av.container import InputContainer
from av.stream import Stream

from engine.errors import BadInput
from engine.recordings import decoding
from engine.recordings.limits import DAMAGED, MAX_CHANNELS, MAX_PIXELS, MAX_SECONDS, TOO_LONG

# Encoders pad the end, so a recording of exactly the limit runs a little over.
_SLACK_SECONDS = 1
# A track must give a frame within so many packets. Of the sound's later ones, a sample is decoded.
_TRIAL_PACKETS = 300
_SAMPLE_EVERY = 8


def probe(file: IO[bytes], progress: Callable[[float], None], format: str, to_play: bool) -> dict[str, Any]:
    # FFmpeg skips what it cannot parse, and says so only in its log.
    av.logging.set_level(av.logging.WARNING)
    with av.logging.Capture() as log, decoding.reading(file, format) as container:
        sound, picture = decoding.sound_of(container), decoding.picture_of(container)
        tracks = [track for track in (sound, picture) if track]
        for track in tracks:
            _check_track(track, decoding.PLAYED if to_play else decoding.MEASURED)
        guessed = any("Estimating duration" in message for _, _, message in log)
        stated = (
            0 if guessed else (container.duration or 0) / av.time_base - max(decoding.origin(container), 0)
        )
        if stated > MAX_SECONDS + _SLACK_SECONDS:
            raise BadInput(TOO_LONG)
        duration, playable = _walk(container, tracks)
        # A demuxer logs under all of its names, as "matroska,webm". A decoder, such as mp3float, is not it.
        skipped = any(
            level <= av.logging.ERROR and container.format.name in names.split(",") for level, names, _ in log
        )
        if skipped or duration <= 0 or duration < stated - _SLACK_SECONDS:
            raise BadInput(DAMAGED)
    return {
        "duration": round(duration, 3),
        "has_sound": sound in playable,
        "has_picture": picture in playable,
    }


def _check_track(track: Stream, known: set[str]) -> None:
    if not track.cctx:
        raise BadInput(f"A track is in an unknown form. {DAMAGED}")
    if (name := track.cctx.codec.canonical_name) not in known:
        raise BadInput(
            f"The {'sound' if track.type == 'audio' else 'picture'} is coded as {name}, which browsers do "
            "not play. Export it as MP4 with H.264 and AAC, as WebM, or as 16-bit WAV."
        )
    if isinstance(track, av.AudioStream) and track.cctx.channels > MAX_CHANNELS:
        raise BadInput(f"The sound has more than {MAX_CHANNELS} channels. Export it as stereo.")
    if isinstance(track, av.VideoStream) and track.cctx.width * track.cctx.height > MAX_PIXELS:
        raise BadInput("The picture is larger than 4K. Export it at a smaller size.")


def _walk(container: InputContainer, tracks: list[Any]) -> tuple[float, set[Any]]:
    """The length by the packets' own times, since browsers state none, and the tracks that gave a frame."""
    if not tracks:
        raise BadInput("The file holds neither sound nor picture.")
    origin, end, failed = decoding.origin(container), 0.0, 0
    seen: Counter[Stream | None] = Counter()
    playable = set()
    for packet in container.demux(tracks):
        track = packet.stream
        if packet.pts is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base) - origin)
        if end > MAX_SECONDS + _SLACK_SECONDS:
            raise BadInput(TOO_LONG)
        seen[track] += bool(packet.size and not packet.is_discard)
        sampled = isinstance(track, av.AudioStream) and seen[track] % _SAMPLE_EVERY == 0
        if sampled or track not in playable:
            try:
                if packet.decode():
                    playable.add(track)
            except av.InvalidDataError:
                failed += sampled
        if failed > decoding.STRAY_PACKETS or (track not in playable and seen[track] > _TRIAL_PACKETS):
            raise BadInput(DAMAGED)
    if not playable or any(count and track not in playable for track, count in seen.items()):
        raise BadInput(DAMAGED)
    return end, playable
