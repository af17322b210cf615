"""Sending a recording in the parts that a player asks for. Django's FileResponse cannot seek."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from catalog.models import Recording

# A paused player stops reading, and would hold one of the server's threads for as long as it had more to
# come. So "from here on" gets this much, and the player asks again.
MOST_AT_ONCE = 4 << 20
BLOCK = 256 << 10
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII | re.IGNORECASE)


def _wanted(header: str, size: int) -> range | None:
    """The bytes that a Range header names, which may be none. HTTP says to ignore one that is malformed."""
    match = _RANGE.fullmatch(header.strip())
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(size, int(last) + 1 if last else int(first) + MOST_AT_ONCE))


def _opened(name: str, part: range) -> Any:
    try:
        stored = default_storage.open(name)
    except FileNotFoundError:
        raise Http404 from None
    if hasattr(stored, "obj"):
        # Reading a bucket's file would first fetch the whole of it.
        return stored.obj.get(Range=f"bytes={part.start}-{part.stop - 1}")["Body"]
    stored.seek(part.start)
    return stored


def _blocks(source: Any, left: int) -> Iterator[bytes]:
    with closing(source):
        while left and (block := source.read(min(BLOCK, left))):
            left -= len(block)
            yield block


def stream(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    size = recording.size
    wanted = _wanted(request.headers.get("Range", ""), size)
    response: HttpResponseBase
    if wanted is not None and not wanted:
        response = HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    else:
        part = wanted or range(size)
        body = () if request.method == "HEAD" else _blocks(_opened(recording.file, part), len(part))
        response = StreamingHttpResponse(body, recording.media_type, status=206 if wanted else 200)
        response["Content-Length"] = len(part)
        if wanted:
            response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    response["Accept-Ranges"] = "bytes"
    # No copy may outlive an erasure, and no other site may play it.
    response["Cache-Control"] = "private, no-store"
    response["Cross-Origin-Resource-Policy"] = "same-origin"
    return response
