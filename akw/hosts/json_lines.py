"""Reading JSON and JSON lines that may be huge, torn, or of a shape that is new."""

import codecs
import io
import json
import os
from collections.abc import Callable, Iterator
from typing import IO, Any

from akw.base import clock, files
from akw.base.errors import Invalid

MAX_ROW_BYTES = 64 << 20

Row = dict[str, Any]
Skip = Callable[[str], None]
"""Told what was passed over, and why."""


def json_lines(path: str, skip: Skip) -> Iterator[Row]:
    with _opened(path) as file:
        number = 0
        while line := file.readline(MAX_ROW_BYTES):
            number += 1
            if len(line) == MAX_ROW_BYTES and not line.endswith(b"\n"):
                while (line := file.readline(MAX_ROW_BYTES)) and not line.endswith(b"\n"):
                    pass
                skip(f"line {number} is longer than the limit of {MAX_ROW_BYTES >> 20} MiB")
            elif (row := parsed(line.decode("utf-8-sig" if number == 1 else "utf-8", "replace"))) is not None:
                yield row
            elif line.strip():
                skip(f"line {number} is not a JSON object" if line.endswith(b"\n") else f"line {number} is cut short")


def json_file(path: str) -> Row:
    if os.path.getsize(path) > MAX_ROW_BYTES:
        raise Invalid(f"it is one JSON value larger than the limit of {MAX_ROW_BYTES >> 20} MiB")
    if (row := parsed(files.read_text(path))) is None:
        raise Invalid("it is not a JSON object")
    return row


def parsed(text: object) -> Row | None:
    try:
        value = _DECODER.decode(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def head(path: str) -> str:
    """The start of a file, enough to tell its format."""
    with _opened(path) as file:
        return file.read(65_536).decode(errors="replace")


def mapping(values: object, key: str) -> Row:
    value = values.get(key) if isinstance(values, dict) else None
    return value if isinstance(value, dict) else {}


def listed(values: object, key: str) -> list[Row]:
    value = values.get(key) if isinstance(values, dict) else None
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def time_of(value: object, otherwise: str) -> str:
    """From ISO text, or from seconds or milliseconds since 1970."""
    if isinstance(value, int | float) and 0 < value < 1e14:
        return clock.from_epoch(value / 1000 if value > 1e11 else value)
    return (clock.normalise(value) if isinstance(value, str) else None) or otherwise


def modified(path: str) -> str:
    return clock.from_epoch(os.path.getmtime(path))


_DECODER = json.JSONDecoder(strict=False)


def _opened(path: str) -> IO[bytes]:
    if path.lower().endswith(".zst"):  # Codex compresses older rollouts.
        import zstandard

        return io.BufferedReader(zstandard.open(path, "rb"))
    with open(path, "rb") as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    if is_utf16 and os.path.getsize(path) <= MAX_ROW_BYTES:  # Saved again by a Windows tool.
        return io.BytesIO(files.read_text(path).encode())
    return open(path, "rb")
