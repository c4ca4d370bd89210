"""Obsidian's canvases, which are files in the JSON Canvas format."""

import json
import re
from collections.abc import Callable
from typing import Any

ENDING = ".canvas"

_MEMBER = r'("(?:[^"\\]|\\.)*+")(?:(\s*:\s*)("(?:[^"\\]|\\.)*+"))?'


def as_markdown(text: str) -> str:
    """What a canvas says: its cards from top to bottom, then its arrows' labels. Raises ValueError if it is damaged."""
    try:
        canvas = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError):
        raise ValueError("it is not valid JSON") from None
    if not isinstance(canvas, dict):
        raise ValueError("it does not hold a JSON object")
    cards = sorted(_objects(canvas, "nodes"), key=_place)
    blocks = [*map(_card, cards), *(_text(edge, "label") for edge in _objects(canvas, "edges"))]
    return "\n".join(f"{block}\n" for block in blocks if block)


def edited(text: str, key: str, edit: Callable[[str], str]) -> str:
    """A canvas's JSON with each text under `key` passed through `edit`. All else stays as it is laid out."""

    def member(match: re.Match[str]) -> str:
        name, colon, literal = match.groups()
        if name != f'"{key}"' or not literal:
            return match[0]
        old = json.loads(literal)
        new = edit(old)
        return match[0] if new == old else name + colon + json.dumps(new, ensure_ascii=False)

    return re.sub(_MEMBER, member, text)


def _card(card: dict[str, Any]) -> str:
    if file := _text(card, "file"):
        return f"[[{file}{_text(card, 'subpath')}]]"
    if label := _text(card, "label"):
        return f"## {' '.join(label.split())}"
    return _text(card, "text") or _text(card, "url")


def _place(card: dict[str, Any]) -> list[float]:
    numbers = (card.get("y"), card.get("x"))
    return [number if isinstance(number, int | float) else 0 for number in numbers]


def _objects(canvas: dict[str, Any], key: str) -> list[dict[str, Any]]:
    listed = canvas.get(key)
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _text(values: dict[str, Any], key: str) -> str:
    value = values.get(key)
    return value.strip() if isinstance(value, str) else ""
