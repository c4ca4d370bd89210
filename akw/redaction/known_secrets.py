"""Secrets that a session has shown, so that they also go where nothing around them gives them away.

Only a mark is kept, such as `s12:9f3a1c`: the length, and 24 bits of a checksum. That is enough to know the value
again, and too little to work out any but a weak one.
"""

import re
from binascii import crc32
from collections.abc import Iterable

from akw.redaction.redact import find_secrets

_LENGTHS = range(8, 129)
_REDACTED = "[REDACTED:secret]"


def marks_in(text: str) -> set[str]:
    """The marks of the secrets in a text, both as they are written and with a URL's `%40` escapes read."""
    values = [text[start:end].strip("\"'`.,;:)") for start, end, _ in find_secrets(text)]
    values += [_url_decoded(value) for value in values if "%" in value]
    return {f"s{len(value)}:{_checksum(value):x}" for value in values if _is_distinctive(value)}


def without(text: str, marks: Iterable[str]) -> str:
    """The text with each value that has one of these marks replaced."""
    known: dict[int, set[int]] = {}  # The checksums, by length.
    for mark in marks:
        length, _, checksum = mark[1:].partition(":")
        known.setdefault(int(length), set()).add(int(checksum, 16))
    if not known:
        return text

    def cleared(match: re.Match[str]) -> str:
        """Clear one word. Looking only where a value could begin and end is quick, and keeps chance matches rare."""
        word = whole = match[0]
        edges = {0, len(whole), *(at for mark in re.finditer(r"[\W_]", whole) for at in mark.span())}
        for length, checksums in known.items():
            for piece in (whole[at : at + length] for at in edges if at + length in edges):
                if _checksum(piece) in checksums:
                    word = word.replace(piece, _REDACTED)
        return word

    return re.sub(rf"(?<!\S)\S{{{min(known)},500}}+(?!\S)", cleared, text)


def _url_decoded(value: str) -> str:
    return re.sub("%([2-7][0-9A-Fa-f])", lambda code: chr(int(code[1], 16)), value)


def _is_distinctive(value: str) -> bool:
    """Whether a value is unlike an ordinary word or name. Otherwise every later "postgres" would go."""
    return len(value) in _LENGTHS and not re.fullmatch(r"[A-Za-z_./-]+|.*\s.*", value, re.S)


def _checksum(value: str) -> int:
    return crc32(value.encode(errors="replace")) & 0xFFFFFF
