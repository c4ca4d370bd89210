"""A trigger's values as a person typed them. Globs and code are full of signs that YAML takes for its own."""

import re

from akw.base.text import clean
from akw.markdown.page import Page, flatten

_EMPTY = ("", "~", "null")
_QUOTES = ("'", '"')
_BLOCK_TEXT = r"[|>][+-]?"
# YAML takes these for a comment, a tag, an anchor and a list in a list.
_TAKEN_FOR_SYNTAX = ("#", "!", "&", "[[")


def values(page: Page, key: str, *, is_code: bool = False) -> list[object]:
    """A property's values, without the empty ones. One that is not text is kept, for the caller to report.

    Where a value `is_code`, the spaces at its ends count, and so does what YAML would drop, as in `# noqa`.
    """
    parsed = [value for name, value in page.properties.items() if str(name).lower() == key]
    if not parsed:
        return []
    items = parsed[-1] if isinstance(parsed[-1], list) else [parsed[-1]]
    typed = lines(page, key)
    if len(typed) != len(items):  # It is a list on one line.
        typed = [""] * len(items)
    found = []
    for item, line in zip(items, typed, strict=True):
        found += _meant(item, line, is_code)
    return found


def lines(page: Page, key: str) -> list[str]:
    """What is typed after each dash of a property's list, or else beside its name."""
    pattern = rf"""(?im)^["']?{key}["']?[ \t]*:(.*)\n((?:(?:[ \t#].*|-(?:[ \t].*)?|)\n)*)"""
    written = re.findall(pattern, page.text[: page.body_start])
    if not written:
        return []
    beside, below = written[-1]
    is_alone = not beside.strip() or beside.strip().startswith("#")
    items = re.findall(r"(?m)^[ \t]*-(?:[ \t](.*))?$", below) if is_alone else []
    if not items and is_alone and re.search(r"(?m)^[ \t]+[^\s#]", below):
        return [""]  # The value is on the next line.
    return [line.strip() for line in items or [beside]]


def _meant(item: object, line: str, is_code: bool) -> list[object]:
    is_one_pair = isinstance(item, dict) and len(item) == 1 and line[:1] not in ("", "{")
    if is_code and (is_one_pair or line.startswith(_TAKEN_FOR_SYNTAX)):
        return [clean(line)]
    if line.startswith("!"):
        return [clean(line)]
    if isinstance(item, list):
        return [value for each in item for value in _meant(each, "", is_code)]
    if isinstance(item, dict):
        return [item] if item else []
    text = clean("".join(flatten(item)))
    is_empty = not text.strip() if line.startswith(_QUOTES) else text.strip() in _EMPTY
    if is_empty or line.startswith("#"):
        return []
    return [text if is_code and not re.fullmatch(_BLOCK_TEXT, line) else text.strip()]
