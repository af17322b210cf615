"""Check a recording from end to end without decoding all of it. Runs in a confined child."""

from collections.abc import Callable
from typing import IO, Any

import av
from av.container import InputContainer
from av.stream import Stream

from engine.errors import BadInput
from engine.recordings import decoding
from engine.recordings.decoding import DAMAGED, TOO_LONG
from engine.recordings.limits import MAX_CHANNELS, MAX_PIXELS, MAX_SECONDS

# Encoders pad the end, so a recording of exactly the limit runs a little over.
_SLACK_SECONDS = 1
_TRIAL_PACKETS = 60


def probe(file: IO[bytes], progress: Callable[[float], None], format: str) -> dict[str, Any]:
    with decoding.reading(file, format) as container:
        sound, picture = decoding.sound_of(container), decoding.picture_of(container)
        if sound:
            _check_codec(sound, decoding.SOUND, "sound")
            if sound.channels > MAX_CHANNELS:
                raise BadInput(f"The sound has more than {MAX_CHANNELS} channels. Export it as stereo.")
        if picture:
            _check_codec(picture, decoding.PICTURE, "picture")
            if picture.width * picture.height > MAX_PIXELS:
                raise BadInput("The picture is larger than 4K. Export it at a smaller size.")
        # An MP3's stated length is often a guess from its first frame.
        stated = 0 if format == "mp3" else (container.duration or 0) / av.time_base
        if stated > MAX_SECONDS + _SLACK_SECONDS:
            raise BadInput(TOO_LONG)
        duration, playable = _walk(container, [track for track in (sound, picture) if track])
        if duration <= 0 or duration < stated - _SLACK_SECONDS:
            raise BadInput(DAMAGED)
        return {
            "duration": round(duration, 3),
            "has_sound": sound in playable,
            "has_picture": picture in playable,
        }


def _check_codec(track: Stream, known: set[str], part: str) -> None:
    name = track.codec_context.codec.canonical_name if track.codec_context else "an unknown form"
    if name not in known:
        raise BadInput(
            f"The {part} is coded as {name}, which browsers do not play. "
            "Export it as MP4 with H.264 and AAC, as WebM, or as 16-bit WAV."
        )


def _walk(container: InputContainer, tracks: list[Any]) -> tuple[float, set[Any]]:
    """The length by the packets' own times, since browsers state none, and the tracks that gave a frame."""
    if not tracks:
        raise BadInput("The file holds neither sound nor picture.")
    origin, end = decoding.origin(container), 0.0
    tried, playable = dict.fromkeys(tracks, 0), set()
    for packet in container.demux(tracks):
        track = packet.stream
        if packet.pts is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base) - origin)
        if end > MAX_SECONDS + _SLACK_SECONDS:
            raise BadInput(TOO_LONG)
        if track not in playable:
            tried[track] += bool(packet.size)
            if packet.decode():
                playable.add(track)
            elif tried[track] > _TRIAL_PACKETS:
                raise BadInput(DAMAGED)
    if not playable or any(count and track not in playable for track, count in tried.items()):
        raise BadInput(DAMAGED)
    return end, playable
