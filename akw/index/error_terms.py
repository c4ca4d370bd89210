"""The one term that stands for an error, so that a search finds it under other paths, numbers and ids."""

import zlib

from akw.shell import signature


def of(lines: list[str]) -> list[str]:
    """A term for each line that has a signature. It is all digits, which the analyser leaves as they are."""
    signatures = dict.fromkeys(filter(None, map(signature.of, lines)))
    return [f"00{zlib.crc32(text.encode(errors='replace')):010}" for text in signatures]
