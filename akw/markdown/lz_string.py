"""Unpacking the format of JavaScript's lz-string library, in which Excalidraw compresses a drawing."""

import base64
import io
import re

_MAX_BYTES = 64 * 1024 * 1024
_NEW_CHARACTER_BITS = {0: 8, 1: 16}
_END = 2


def from_base64(packed: str) -> str:
    """The text that was packed. Raises ValueError if it is damaged, or unpacks to more than 64 MiB."""
    digits = re.sub(r"[\s=]", "", packed)
    data = base64.b64decode(digits + "A" * (-len(digits) % 4), validate=True)
    bits = io.StringIO("".join([f"{byte:08b}" for byte in data]))

    def number(width: int) -> int:
        return int(bits.read(width)[::-1], 2)  # The lowest bit comes first. At the end, this raises ValueError.

    phrases = [b""] * 3  # In UTF-16, by code. The first three codes are instructions.
    previous = b""
    unpacked = bytearray()
    while (code := number(len(phrases).bit_length())) != _END:
        if code in _NEW_CHARACTER_BITS:
            phrases.append(number(_NEW_CHARACTER_BITS[code]).to_bytes(2, "little"))
            code = len(phrases) - 1
        if code > len(phrases) or len(unpacked) > _MAX_BYTES:
            raise ValueError("The text is damaged, or too long.")
        phrase = phrases[code] if code < len(phrases) else previous + previous[:2]
        if previous:
            phrases.append(previous + phrase[:2])
        unpacked += phrase
        previous = phrase
    return unpacked.decode("utf-16-le", "replace")
