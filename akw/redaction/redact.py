"""Taking secrets and `<private>` text out of text, before it is stored.

A hook compiles every regex anew, so each finder is imported only when a cheap check says that it may have work.
"""

import re
from collections.abc import Iterator

from akw.redaction import hints
from akw.redaction.patterns import PATTERNS

Find = tuple[int, int, str]  # A secret's start, end and kind.

_MAX_PASSES = 5


def redact(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED:<kind>]`, and each private part by `[private]`."""
    redacted = _without_secrets(_without_private(text), keep_lines=False)
    return _without_private(redacted)  # A tag that was joined to a secret read as a type's argument until now.


def redact_in_place(text: str) -> str:
    """Replace secrets as `redact` does, but so that every line keeps its number. Private parts stay."""
    return _without_secrets(text, keep_lines=True)


def redact_by_line(text: str) -> str:
    """Replace secrets and private parts as `redact` does, but so that every line keeps its number."""
    redacted = _without_secrets(_without_private(text, keep_lines=True), keep_lines=True)
    return _without_private(redacted, keep_lines=True)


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


def find_secrets(text: str) -> list[Find]:
    """The `(start, end, kind)` of each secret, in order. Overlapping finds are joined."""
    lowered = text.replace("İ", "I").lower()  # The one letter whose small form is longer, which would shift positions.
    hinted = hints.found_in(lowered)
    found = _joined([*_by_prefix(text, hinted), *_by_position(text, lowered, hinted)]) if hinted else []
    unusual = hints.unusual_words(text)
    if any(map(hints.is_odd, unusual)):
        from akw.redaction import odd_words

        if found or any(map(odd_words.has_one, unusual)):
            found = _joined([*found, *odd_words.find(text, found)])
    return found


def _by_prefix(text: str, hinted: set[str]) -> Iterator[Find]:
    for pattern in PATTERNS:
        if not hinted.isdisjoint(pattern.hints):
            for match in re.finditer(pattern.regex, text):
                start, end = match.span("secret" if "secret" in match.re.groupindex else 0)
                yield start, end, pattern.kind


def _by_position(text: str, lowered: str, hinted: set[str]) -> Iterator[Find]:
    """Values that stand where only a secret does, and so may be of any shape."""
    signs = hints.assignment_signs(lowered, hinted)
    if signs:
        from akw.redaction import assignments

        yield from assignments.find(text, signs)
    pairs = hints.paired_signs(lowered)
    if pairs:
        from akw.redaction import assignments

        yield from assignments.find_in_pairs(text, pairs)
    if not hinted.isdisjoint(hints.SYNTAX):
        from akw.redaction import syntax

        yield from syntax.find(text, lowered)
    programs = hints.programs_in(text, hinted)
    if programs:
        from akw.redaction import commands

        yield from commands.find(text, programs)


def _joined(finds: list[Find]) -> list[Find]:
    merged: list[Find] = []
    for start, end, kind in sorted(finds, key=lambda find: find[0]):
        if merged and start < merged[-1][1]:
            first_start, first_end, first_kind = merged[-1]
            merged[-1] = (first_start, max(end, first_end), first_kind)
        else:
            merged.append((start, end, kind))
    return merged


def _without_private(text: str, *, keep_lines: bool = False) -> str:
    if "<private" not in text.lower():
        return text
    from akw.redaction import private

    return private.without(text, keep_lines=keep_lines)


def _without_secrets(text: str, *, keep_lines: bool) -> str:
    """Replace secrets until none is found, since taking one out can bring another close to a telling word."""
    for _ in range(_MAX_PASSES):
        found = find_secrets(text)
        if not found:
            break
        pieces = []
        done = 0
        for start, end, kind in found:
            pieces += [text[done:start], f"[REDACTED:{kind}]"]
            if keep_lines:
                pieces.append("\n" * text.count("\n", start, end))
            done = end
        text = "".join([*pieces, text[done:]])
    return text
