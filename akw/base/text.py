"""Small operations on text from outside."""

import re
from collections.abc import Iterable

VOWEL_MARKS = (
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew's vowel points and cantillation.
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"  # Arabic's vowel marks, tatweel, and hamza on a letter.
)
"""What a Hebrew or Arabic word may be written with or without, as ranges for a pattern."""

_TERMINAL_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()][0-9A-B]|[@-Z\\^_=>78])"
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), *range(0x7F, 0xA0)], "\ufffd")

# For `closest`. Two slips in a short name leave it no more alike, by difflib's ratio, than many an unrelated word.
_VERY_ALIKE = 0.75
_SOMEWHAT_ALIKE = 0.6
_SHORTEST_START = 4
_SHORTEST_WITH_TWO_SLIPS = 5
_MAX_COMPARED = 2_000


def clean(text: str) -> str:
    """Text that is safe to store and print: valid Unicode, LF line ends, no terminal escapes or controls."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    if "\x1b" in text:
        text = re.sub(_TERMINAL_ESCAPE, "", text)
    # The round trip joins surrogate pairs and replaces lone halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_CONTROLS)


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where possible."""
    line = " ".join(text.split(maxsplit=limit)[:limit])
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    space = cut.rfind(" ")
    if space > limit // 2:
        cut = cut[:space]
    return cut.rstrip(" ,;:.") + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, as in `1 page` and `2 pages`."""
    if number == 1:
        return f"{number} {noun}"
    return f"{number:,} {plural or noun + 's'}"


def closest(word: str, known: Iterable[str]) -> str:
    """The known name that a mistyped word most likely means, whatever its case, or "" if none is close."""
    import difflib

    word = word.lower()
    by_lowered = {name.lower(): name for name in known}
    begun = [name for name in by_lowered if name.startswith(word)]
    if begun and len(word) >= _SHORTEST_START:
        return by_lowered[min(begun)]
    names = [name for name in by_lowered if abs(len(name) - len(word)) < 4][:_MAX_COMPARED]
    if very_alike := difflib.get_close_matches(word, names, 1, _VERY_ALIKE):
        return by_lowered[very_alike[0]]
    for name in difflib.get_close_matches(word, names, 3, _SOMEWHAT_ALIKE):
        if _is_mistyped(word, name):
            return by_lowered[name]
    return ""


def _is_mistyped(word: str, name: str) -> bool:
    """Whether a word that is only somewhat like a name is still a typo of it, and not another word."""
    if sorted(word) == sorted(name):
        return True
    letters = sum(map(str.isalnum, name))
    return letters >= _SHORTEST_WITH_TWO_SLIPS and word[0] == name[0] and _is_within_slips(word, name, 2)


def _is_within_slips(word: str, name: str, slips: int) -> bool:
    """A slip is a character that is missing, added, wrong, or swapped with the next."""
    while word and word[:1] == name[:1]:
        word, name = word[1:], name[1:]
    if word == name or not slips:
        return word == name
    remainders = [(word, name[1:]), (word[1:], name), (word[1:], name[1:])]
    if word[:2] == name[:2][::-1]:
        remainders.append((word[2:], name[2:]))
    return any(_is_within_slips(*remainder, slips - 1) for remainder in remainders)


def folded(name: str) -> str:
    """A name in the form in which a case-blind disk, or Obsidian, compares it. macOS may store accents apart."""
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFC", name).lower()


def byte_size(text: str) -> int:
    """The size of a text in UTF-8 bytes, the unit in which hosts cap a hook's output."""
    return len(text.encode())


class Budget:
    """A number of bytes to be spent on lines."""

    def __init__(self, limit: int) -> None:
        self.left = limit

    def take(self, text: str) -> bool:
        """Spend what `text` and its line end cost, if that much is left."""
        cost = byte_size(text) + 1
        if cost > self.left:
            return False
        self.left -= cost
        return True


def clip(text: str, limit: int) -> str:
    """At most `limit` bytes of `text`, ending at a line or word where possible."""
    if byte_size(text) <= limit:
        return text
    cut = text.encode()[: max(limit - 4, 0)].decode(errors="ignore")
    for boundary in ("\n", " "):
        end = cut.rfind(boundary)
        if end > len(cut) // 2:
            return cut[:end].rstrip() + " …"
    return cut + "…"


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens with no model, at four bytes each. Counting characters would flatter other scripts."""
    return (byte_size(text) + 3) // 4


def shared_start(one: str, other: str) -> int:
    """How many characters two texts have in common at their start."""
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)
