"""Reading the end of a host's file from a hook. The file may be missing, or in the middle of a write."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def size(path: str) -> int:
    """A file's size, or 0 for anything but a file."""
    return os.path.getsize(path) if os.path.isfile(path) else 0


def read(path: str, start: int, end: int) -> bytes:
    """The bytes between two places. A file that cannot be read has none."""
    start = max(start, 0)
    if end <= start:
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            return file.read(end - start)
    except OSError:
        return b""


def last(path: str, count: int) -> bytes:
    """A file's last bytes."""
    end = size(path)
    return read(path, end - count, end)


def rows_with(data: bytes, mark: str) -> list[dict[str, Any]]:
    """The JSON objects on the whole lines that hold this text, the last one first."""
    rows = []
    wanted = mark.encode(errors="replace")
    place = data.rfind(wanted) if wanted else -1
    while place >= 0:
        start = data.rfind(b"\n", 0, place) + 1
        end = data.find(b"\n", place)
        try:
            row = json.loads(data[start : end if end >= 0 else None])
        except (ValueError, RecursionError):
            row = None
        if isinstance(row, dict):
            rows.append(row)
        place = data.rfind(wanted, 0, start)
    return rows
