"""The one place that hands a recording to FFmpeg. Only a confined child imports it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NoReturn

import av
from av.container import InputContainer
from av.stream import Disposition

from engine.errors import BadInput
from engine.recordings.limits import DAMAGED, MAX_PIXELS, MAX_STREAMS

STRAY_PACKETS = 2
_DEMUXERS = {"webm": "matroska", "mp4": "mov", "wav": "wav", "mp3": "mp3"}
PLAYED = {"opus", "vorbis", "aac", "mp3", "flac", "vp8", "vp9", "av1", "h264", "hevc"}
PLAYED |= {"pcm_u8", "pcm_alaw", "pcm_mulaw", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le"}
# With what cameras and research tools write, which browsers do not play. No other decoder is ever started.
MEASURED = PLAYED | {"mpeg4", "mjpeg", "alac", "ac3", "pcm_f64le"}


def _refuse(*_: object) -> NoReturn:
    raise BadInput("The file refers to another file. Export it as one whole recording.")


@contextmanager
def reading(file: IO[bytes], format: str) -> Iterator[InputContainer]:
    """The file under one named demuxer, with no protocol by which to open anything else."""
    options = {
        "protocol_whitelist": "none",
        "codec_whitelist": ",".join(MEASURED | {"mp3float", "libdav1d"}),
        "max_streams": str(MAX_STREAMS),
        "max_pixels": str(2 * MAX_PIXELS),
    }
    try:
        with av.open(file, "r", format=_DEMUXERS[format], options=options, io_open=_refuse) as container:
            yield container
    except MemoryError:
        raise
    except av.FFmpegError:
        raise BadInput(DAMAGED) from None


def sound_of(container: InputContainer) -> av.AudioStream | None:
    """The track that a player would choose."""
    tracks = container.streams.audio
    return max(tracks, key=lambda track: Disposition.default in track.disposition, default=None)


def picture_of(container: InputContainer) -> av.VideoStream | None:
    """A cover image is not a picture of the speaker."""
    return next(
        (each for each in container.streams.video if Disposition.attached_pic not in each.disposition), None
    )


def origin(container: InputContainer) -> float:
    """The timestamp that a player shows as zero."""
    return (container.start_time or 0) / av.time_base


def frames(container: InputContainer, track: Any) -> Iterator[Any]:
    """The track's frames. A player passes over a stray bad packet, such as a tag inside an MP3."""
    packets = failed = 0
    for packet in container.demux(track):
        packets += 1
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            failed += 1
    if failed > max(STRAY_PACKETS, packets / 200):
        raise BadInput(DAMAGED)
