"""A JSON header and named arrays as one npz file: no pickle, and the same bytes for the same content."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

_HEADER = "header.json"


def pack(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    members = {_HEADER: json.dumps(header, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()}
    for name, array in sorted(arrays.items()):
        member = io.BytesIO()
        np.save(member, np.ascontiguousarray(array), allow_pickle=False)
        members[f"{name}.npy"] = member.getvalue()

    # No clock, host system or compressor has a say in the bytes, because their hash names the model.
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system = 3
            archive.writestr(entry, content)
    return packed.getvalue()


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays that `pack` was given. Raises ValueError for anything else."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return json.loads(archive.read(_HEADER)), {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name != _HEADER
            }
    except (zipfile.BadZipFile, KeyError, EOFError) as error:
        raise ValueError("not an intact archive") from error
