"""Folding lines to a terminal's width, so that no word, date or name in a path is cut in two."""

import re
import unicodedata
from collections.abc import Iterator

_STYLE = r"\x1b\[[0-9;]*m"
_SHORT_SPAN = r"`(?:(?:akw|export) [^`]{1,70}|[^`]{1,40})`"  # A command to copy is worth a ragged line.
_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d"
_WORD = rf"( *)((?:{_SHORT_SPAN}|{_TIME}|[^ ])+)"  # With the spaces before it.
_MARKER = r" *(?:(?:[>*→-]|\d+\.) )?"
_FIRST_COLUMN = r" *\S.*?  +(?=[^\s\]])"


def width_of(text: str) -> int:
    """The columns that a text takes up. Styles take none, and East Asian characters two."""
    plain = re.sub(_STYLE, "", text)
    if plain.isascii():
        return len(plain)
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in plain if not unicodedata.combining(each))


def fold(line: str, width: int) -> str:
    """A line as several of at most `width` columns, the later ones indented under its text.

    A path that fits on no line is parted after a slash. Any other such word, an address for one, is left whole.
    The rest of a parted path starts at the margin, since a page's name may fill a line. So does any word that has to.
    """
    if width_of(line) <= width:
        return line
    hang = _hang(line, width)
    lines = [""]
    for gap, word in _words(line, width):
        for piece in _pieces(word, width):
            if width_of(lines[-1] + gap + piece) <= width:
                lines[-1] += gap + piece
            else:
                is_at_margin = hang + width_of(word if "/" in word else piece) > width
                lines.append(piece if is_at_margin else " " * hang + piece)
            gap = ""
    return "\n".join(filter(None, lines))


def rows(line: str, width: int) -> list[str]:
    """A plain line as a terminal shows it, which goes on in the next row wherever one is full."""
    found = [""]
    used = 0
    for character in line:
        used += width_of(character)
        if used > width:
            found.append("")
            used = width_of(character)
        found[-1] += character
    return found


def with_paths_parted(markdown: str, width: int) -> str:
    """Markdown with a space in each path that is too long for a line, so that its renderer breaks the path there."""

    def parted(word: re.Match[str]) -> str:
        return word[0] if "](" in word[0] else fold(word[0], width - 1).replace("\n", " ")

    return re.sub(rf"\S{{{max(width, 1)},}}", parted, markdown)


def _words(line: str, width: int) -> Iterator[tuple[str, str]]:
    """Each word with the spaces before it. A short code span, or a day and its time, is one word if it fits."""
    for gap, word in re.findall(_WORD, line):
        if width_of(word) <= width:
            yield gap, word
        else:
            yield from re.findall(r"( *)([^ ]+)", gap + word)


def _hang(line: str, width: int) -> int:
    """How far later lines are indented: to the second column of a table, or else past a tag's bracket or a bullet."""
    plain = re.sub(_STYLE, "", line)
    if tag := re.match(r" *\[", plain):
        return tag.end() + 1
    for pattern in (_FIRST_COLUMN, _MARKER):
        start = re.match(pattern, plain)
        if start and start.end() <= width // 3:
            return start.end()
    return 0


def _pieces(word: str, width: int) -> list[str]:
    """A word, or if it is too long for a line, the parts between which it may be broken."""
    if width_of(word) <= width or "://" in word:
        return [word]
    return [piece for piece in re.split(r"(?<=[^/]/)|(?<=\|)|(?=#\^)|(?<=[，。、])", word) if piece]
