"""Reading a file that is one JSON list, and may be cut short."""

import json
import os
import re

from akw.base import files
from akw.base.errors import Invalid
from akw.base.text import count
from akw.hosts.json_lines import Row, Skip

_MAX_BYTES = 512 << 20  # Screenshots and whole files are kept inline.
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


def read(path: str, skip: Skip) -> list[Row]:
    """The objects in a file's JSON list, as far as it can be read. An editor that is closed may cut it short."""
    name = os.path.basename(path)
    if not os.path.isfile(path):
        return []
    if os.path.getsize(path) > _MAX_BYTES:
        raise Invalid(f"{name} is larger than the limit of {_MAX_BYTES >> 20} MiB")
    content = files.read_text(path).strip()
    items = []
    place = _after_gap(content, len("["))
    try:
        while content and not content.startswith("]", place):
            item, end = _DECODER.raw_decode(content, place)
            items.append(item)
            place = _after_gap(content, end)
    except (ValueError, RecursionError):
        skip(f"{name} is cut short or damaged after {count(len(items), 'message')}")
    return [item for item in items if isinstance(item, dict)]


def _after_gap(content: str, place: int) -> int:
    gap = _BETWEEN_ITEMS.match(content, place)
    return gap.end() if gap else place
