"""Recognising the encodings that release 0.3.0 read without a byte-order mark, and its UTF-32.

This is only for what that release may have left. The upgrade saves its pages as UTF-8, but such bytes stay in page
history and arrive from machines that are not upgraded, and neither a secret nor forgotten text may hide in them.
Pages are otherwise read by `files.decode`, which does not guess.
"""

import codecs
import re

from akw.base import files
from akw.base.files import Decoded

_SAMPLE_BYTES = 200
# In Windows-1252, a word that ends in a capital or "ß" before a closing mark, as in „groß“, is valid UTF-8 by chance.
_CHANCE_UTF8 = re.compile(rb"(?<=[A-Za-z])[\xc7-\xdf][\x85\x91-\x94\x96\x97\xa0\xab\xbb]")
# No Western word has four accented letters in a row, but Cyrillic or Chinese in a code page of its own looks so.
_ANOTHER_CODE_PAGE = re.compile(rb"[\xc0-\xff]{4}")


def decode_old(data: bytes) -> Decoded | None:
    """Decode bytes that are whole and clearly Windows-1252, unmarked UTF-16 or UTF-32. Any others give None."""
    encoding = _wide_encoding(data)
    if not encoding and _is_windows_1252(data):
        encoding = "cp1252"
    if not encoding:
        return None
    try:
        return Decoded(data, data.decode(encoding).removeprefix("\ufeff"), encoding)
    except UnicodeDecodeError:
        return None


def decode_stored(data: bytes) -> Decoded:
    """Read a version of a page that may be from before the upgrade."""
    return decode_old(data) or files.decode(data)


def _wide_encoding(data: bytes) -> str:
    """Recognise UTF-32 by its mark, or UTF-16 by a zero in most of the even or the odd bytes. Others give ""."""
    if data.startswith(codecs.BOM_UTF32_LE):
        return "utf-32-le"
    if data.startswith(codecs.BOM_UTF32_BE):
        return "utf-32-be"
    sample = data[:_SAMPLE_BYTES]
    even_zeros = sample[0::2].count(0)
    odd_zeros = sample[1::2].count(0)
    fewest, most = sorted((even_zeros, odd_zeros))
    if most <= len(sample) // 4 or fewest * 8 >= most or files.decode(sample).bom:
        return ""
    return "utf-16-le" if odd_zeros > even_zeros else "utf-16-be"


def _is_windows_1252(data: bytes) -> bool:
    """Whether bytes that are not UTF-8 are Windows-1252.

    A page with any real UTF-8 in it is a UTF-8 page with stray bytes. Read as Windows-1252, its "é" is "Ã©".
    """
    decoded = files.decode(data)
    if decoded.is_valid or decoded.bom or b"\0" in data or _ANOTHER_CODE_PAGE.search(data):
        return False
    return _CHANCE_UTF8.sub(b"", data).decode(errors="ignore").isascii()
