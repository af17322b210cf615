"""Tell what a recording is from its content, and refuse what could not be played. In the base install."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from engine.errors import BadInput
from engine.recordings import confinement
from engine.recordings.limits import CHECK_MEMORY, CHECK_SECONDS, DAMAGED, MAX_BYTES

# The endings that each format may bear.
SUFFIXES = {
    "webm": (".webm", ".weba"),
    "mp4": (".mp4", ".m4a", ".m4v"),
    "wav": (".wav", ".wave"),
    "mp3": (".mp3",),
}
NAMES = {"webm": "WebM", "mp4": "MP4", "wav": "WAV", "mp3": "MP3"}
ACCEPTED = "WebM, MP4, WAV or MP3"


@dataclass(frozen=True)
class Container:
    """`format` is a key of SUFFIXES. `duration` is in seconds, counted from the content."""

    format: str
    duration: float
    has_sound: bool
    has_picture: bool
    size: int

    @property
    def media_type(self) -> str:
        return f"{'video' if self.has_picture else 'audio'}/{'mpeg' if self.format == 'mp3' else self.format}"

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format][0]


def identify(file: Path | IO[bytes], name: str | None = None, *, to_play: bool = True) -> Container:
    """What `file` holds, or BadInput with a sentence that does not name the file. A stream is left rewound.

    `name` is the file's own unless given. It may not bear the ending of another format.
    Without `to_play`, a few codecs that browsers lack are let through.
    """
    if name is None:
        name = file.name if isinstance(file, Path) else str(getattr(file, "name", None) or "")
    with opened(file) as stream:
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        format = _format(stream.read(12), size)
        _check_name(name, format)
        job = confinement.Job(
            "engine.recordings.probing:probe", stream, {"format": format, "to_play": to_play}
        )
        [found] = confinement.run([job], seconds=CHECK_SECONDS, memory=CHECK_MEMORY)
    return Container(format, size=size, **found)


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator[IO[bytes]]:
    """`file` as a file on disk, which a child process can inherit."""
    if isinstance(file, Path):
        if not file.is_file():
            raise BadInput("There is no such file.")
        try:
            source = file.open("rb")
        except OSError as error:
            raise BadInput(f"The file cannot be read: {error.strerror}.") from None
        with source:
            _check_size(source)
            yield source
        return
    _check_size(file)
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        file.seek(0)
        copy.flush()
        yield copy


def _check_size(file: IO[bytes]) -> None:
    file.seek(0, io.SEEK_END)
    size = file.tell()
    file.seek(0)
    if not size:
        raise BadInput("The file is empty.")
    if size > MAX_BYTES:
        raise BadInput(
            f"The file is larger than the limit of {MAX_BYTES >> 20:,} MB. Shorten or compress it."
        )


def _format(head: bytes, size: int) -> str:
    """Decided here, so that FFmpeg never guesses among its hundreds of formats, some of which open others."""
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return "webm"
    if head[4:8] == b"ftyp":
        return "mp4"
    if head.startswith((b"RIFF", b"RF64")) and head[8:12] == b"WAVE":
        # FFmpeg reads a cut WAV as a shorter one. A program that cannot seek back states about 2 or 4 GB.
        if size + 1024 < int.from_bytes(head[4:8], "little") < 0x7F00_0000:
            raise BadInput(DAMAGED)
        return "wav"
    # A tag, or the sync word of a layer III frame.
    if head.startswith(b"ID3") or int.from_bytes(head[:2]) & 0xFFE6 == 0xFFE2:
        return "mp3"
    raise BadInput(f"The content is not {ACCEPTED}. Convert the recording to one of these.")


def _check_name(name: str, format: str) -> None:
    ending = Path(name).suffix.lower()
    claimed = next((each for each, endings in SUFFIXES.items() if ending in endings), format)
    if claimed != format:
        raise BadInput(
            f"The name ends in {ending}, but the content is {NAMES[format]}. "
            f"Rename the file to end in {SUFFIXES[format][0]}."
        )
