"""ZIP files, unpacked no further than a limit."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from engine.errors import BadInput

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except BadInput:
        raise
    except zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError:
        raise BadInput("The file is damaged or has a password. Save or export it again.") from None


def unpack(
    archive: zipfile.ZipFile, members: Sequence[zipfile.ZipInfo], limit: int
) -> Iterator[tuple[str, bytes]]:
    if sum(info.file_size for info in members) > limit:
        raise BadInput(f"The file unpacks to more than {limit >> 20} MB. Split it.")
    for info in members:
        # Only these two methods unpack no further than the size that is asked for.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("The file uses an unusual compression. Use it as its program wrote it.")
        with archive.open(info) as member:
            yield info.filename, member.read(info.file_size + 1)
