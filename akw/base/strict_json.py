"""JSON from other people and tools, read so that nothing in it is dropped or guessed at."""

from __future__ import annotations

import json
from collections import Counter

TYPE_CHECKING = False  # A hook reads the settings.
if TYPE_CHECKING:
    from typing import Any


def loads(text: str) -> Any:
    """Raises ValueError, also for a key that is there twice, NaN, and nesting too deep to read."""
    try:
        return json.loads(text, object_pairs_hook=_unique, parse_constant=_no_number)
    except RecursionError:
        raise ValueError("it nests too deeply") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is there twice")
    return values


def _no_number(word: str) -> None:
    raise ValueError(f"{word} is no number")
