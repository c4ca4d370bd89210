"""Small operations on text from outside."""

import re
from collections.abc import Iterable

_TERMINAL_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()][0-9A-B]|[@-Z\\^_=>78])"
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), *range(0x7F, 0xA0)], "\ufffd")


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
    return (cut[:space] if space > limit // 2 else cut).rstrip(" ,;:.") + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 page`, `2 pages`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def closest(word: str, known: Iterable[str]) -> str:
    """The known word that this one is the start of, or a slip away from, whatever its case; or ""."""
    import difflib

    word, by_lowered = word.lower(), {each.lower(): each for each in known}
    begun = sorted(each for each in by_lowered if len(word) > 3 and each.startswith(word))
    alike = [each for each in by_lowered if abs(len(each) - len(word)) < 4][:2000]
    return by_lowered.get(next(iter(begun or difflib.get_close_matches(word, alike, 1, 0.75)), ""), "")


def folded(name: str) -> str:
    """The same for names that a case-blind disk, or Obsidian, takes as one. macOS may store accents apart."""
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFC", name).lower()


def byte_size(text: str) -> int:
    """UTF-8 bytes, the unit in which hosts cap a hook's output."""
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
        if (end := cut.rfind(boundary)) > len(cut) // 2:
            return cut[:end].rstrip() + " …"
    return cut + "…"


def estimate_tokens(text: str) -> int:
    """An estimate that needs no model: four bytes to a token. Counting characters would flatter other scripts."""
    return -(-byte_size(text) // 4)
