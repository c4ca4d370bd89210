"""Taking secrets and `<private>` text out of text, before it is stored."""

import re
from collections.abc import Iterator

from akw.redaction.patterns import PATTERNS

PRIVATE_MARK = "[private]"
_HINTS = {hint for pattern in PATTERNS for hint in pattern.hints}


def redact(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED:<kind>]`, and each private part by `[private]`."""
    return _without_secrets(_without_private(text), keep_lines=False)


def redact_in_place(text: str) -> str:
    """Replace secrets as `redact` does, but so that every line keeps its number. Private parts stay."""
    return _without_secrets(text, keep_lines=True)


def secret_lines(text: str) -> list[tuple[int, str]]:
    """The line, from 1, and the kind of each secret."""
    found = []
    line = 1
    counted = 0
    for start, _, kind in find_secrets(text):
        line += text.count("\n", counted, start)
        counted = start
        found.append((line, kind))
    return found


def find_secrets(text: str) -> list[tuple[int, int, str]]:
    """The `(start, end, kind)` of each secret, in order. Overlapping finds are joined."""
    merged: list[tuple[int, int, str]] = []
    for start, end, kind in sorted(_finds(text), key=lambda find: find[0]):
        if merged and start < merged[-1][1]:
            first_start, first_end, first_kind = merged[-1]
            merged[-1] = (first_start, max(end, first_end), first_kind)
        else:
            merged.append((start, end, kind))
    return merged


def _without_secrets(text: str, *, keep_lines: bool) -> str:
    pieces = []
    done = 0
    for start, end, kind in find_secrets(text):
        pieces += [text[done:start], f"[REDACTED:{kind}]"]
        if keep_lines:
            pieces.append("\n" * text.count("\n", start, end))
        done = end
    pieces.append(text[done:])
    return "".join(pieces)


def _finds(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.lower()
    hinted = set(filter(lowered.__contains__, _HINTS))
    if not hinted:
        return
    for pattern in PATTERNS:
        if hinted.isdisjoint(pattern.hints) or (pattern.gate and not re.search(pattern.gate, lowered)):
            continue
        for match in re.finditer(pattern.regex, text):
            if pattern.confirm is None or pattern.confirm(match):
                start, end = match.span("secret" if "secret" in match.re.groupindex else 0)
                yield start, end, pattern.kind


def _without_private(text: str) -> str:
    """Replace each `<private>` part.

    Tags may nest. One that is never closed hides the rest, unless it is only mentioned in backticks.
    """
    if "<private" not in text.lower():
        return text
    tags = list(re.finditer(r"(?i)<(/?)private(?:\s[^<>]{0,200})?>", text))
    last_close = max((tag.start() for tag in tags if tag[1]), default=-1)
    pieces = []
    done = depth = 0
    for tag in tags:
        if tag[1]:
            if depth == 1:
                done = tag.end()
            depth = max(depth - 1, 0)
        elif tag.start() < last_close or text[tag.start() - 1 : tag.end() + 1] != f"`{tag[0]}`":
            if depth == 0:
                pieces += [text[done : tag.start()], PRIVATE_MARK]
            depth += 1
    if depth == 0:
        pieces.append(text[done:])
    return "".join(pieces)
