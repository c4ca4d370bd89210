"""Reading JSON and JSON lines that may be huge, torn, or of a shape that is new."""

import codecs
import io
import json
import os
from collections.abc import Callable, Iterator
from typing import IO, Any

from akw.base import clock, files
from akw.base.errors import Invalid
from akw.hosts.payloads import mappings as mappings

Row = dict[str, Any]
Skip = Callable[[str], None]
"""A function that is told what was passed over, and why."""

MAX_ROW_BYTES = 64 << 20

_LIMIT = f"the limit of {MAX_ROW_BYTES >> 20} MiB"
_HEAD_BYTES = 65_536
_MAX_EPOCH_SECONDS = 1e11  # A larger number is in milliseconds.
_MAX_EPOCH_MILLISECONDS = 1e14
_DECODER = json.JSONDecoder(strict=False)


def rows(path: str, skip: Skip) -> Iterator[Row]:
    """The JSON object on each line of a file. Any other line that is not blank is told to `skip`."""
    with _opened(path) as file:
        number = 0
        while line := file.readline(MAX_ROW_BYTES):
            number += 1
            if len(line) == MAX_ROW_BYTES and not line.endswith(b"\n"):
                _pass_rest_of_line(file)
                skip(f"line {number} is longer than {_LIMIT}")
                continue
            encoding = "utf-8-sig" if number == 1 else "utf-8"
            row = parse(line.decode(encoding, "replace"))
            if row is not None:
                yield row
            elif line.strip():
                skip(f"line {number} is not a JSON object" if line.endswith(b"\n") else f"line {number} is cut short")


def rows_with(path: str, mark: str) -> Iterator[Row]:
    """The JSON object on each line that holds this text. No other line is parsed."""
    wanted = mark.encode()
    with _opened(path) as file:
        while line := file.readline(MAX_ROW_BYTES):
            if wanted in line and (row := parse(line.decode(errors="replace"))):
                yield row


def whole_file(path: str) -> Row:
    """The one JSON object that a file holds. Raises Invalid if it holds anything else."""
    if os.path.getsize(path) > MAX_ROW_BYTES:
        raise Invalid(f"it is one JSON value larger than {_LIMIT}")
    row = parse(files.read_text(path))
    if row is None:
        raise Invalid("it is not a JSON object")
    return row


def parse(text: object) -> Row | None:
    """The JSON object in some text, or None for anything else."""
    if not isinstance(text, str):
        return None
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def head(path: str) -> str:
    """The start of a file, enough to tell its format."""
    with _opened(path) as file:
        return file.read(_HEAD_BYTES).decode(errors="replace")


def first_row(head: str) -> Row:
    """The object on the first line of a file's start, or {} if that line is anything else or is cut short."""
    return parse(head.lstrip("\ufeff \r\n").partition("\n")[0]) or {}


def mapping(values: object, key: str) -> Row:
    """A field that is an object, or {} where it is absent or of another type."""
    value = values.get(key) if isinstance(values, dict) else None
    return value if isinstance(value, dict) else {}


def time_of(value: object, otherwise: str) -> str:
    """The time that a field gives as ISO text, or as seconds or milliseconds since 1970."""
    if isinstance(value, str):
        return clock.normalise(value) or otherwise
    if isinstance(value, int | float) and 0 < value < _MAX_EPOCH_MILLISECONDS:
        return clock.from_epoch(value / 1000 if value > _MAX_EPOCH_SECONDS else value)
    return otherwise


def modified(path: str) -> str:
    """When a file last changed. It stands in for the time of rows that give none."""
    return clock.from_epoch(os.path.getmtime(path))


def _pass_rest_of_line(file: IO[bytes]) -> None:
    while piece := file.readline(MAX_ROW_BYTES):
        if piece.endswith(b"\n"):
            return


def _opened(path: str) -> IO[bytes]:
    if path.lower().endswith(".zst"):  # Codex compresses older rollouts.
        import zstandard

        return io.BufferedReader(zstandard.open(path, "rb"))
    with open(path, "rb") as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    if is_utf16 and os.path.getsize(path) <= MAX_ROW_BYTES:  # Saved again by a Windows tool.
        return io.BytesIO(files.read_text(path).encode())
    return open(path, "rb")
