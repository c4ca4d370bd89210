"""Reading a text past its inline markup, so that emphasis or a link inside a phrase does not hide the phrase."""

import re
from bisect import bisect_right
from collections.abc import Iterator

_TAGS = "a|b|code|del|em|i|ins|kbd|mark|s|span|strong|sub|sup|u"
_LESS = r"(?:<|&(?:amp;)*lt;)"
_SIGN = r"[*_\[\]]"
_MARKUP = (
    r"(?=[*_\[\]`~=<&])(?:"  # Most characters are ruled out at once.
    rf"(?P<space>{_LESS}br ?/?>|&(?:amp;)*nbsp;)"
    rf"|{_LESS}/?(?:{_TAGS})(?: [^<>\n]{{0,300}})?>"
    r"|\]\\?\([^()\s]{0,2000}\)"  # A link's target.
    r"|\*\*+|`+|~~+|==+"
    rf"|(?<![A-Za-z0-9]){_SIGN}|{_SIGN}(?![A-Za-z0-9]))"  # Inside a word, a single sign is code.
)
_WORDS = r"(?s)[^\s>\\](?:.*[^\s>\\])?"


class Bare:
    """A text without its inline markup, and the way back to the text as it was written."""

    def __init__(self, written: str) -> None:
        self._written = written
        self._runs: list[tuple[int, int]] = []
        """Where each stretch between two pieces of markup is in the written text."""
        self._starts: list[int] = []
        """Where each of those starts in the bare text."""
        pieces = []
        length = 0
        done = 0
        for match in re.finditer(_MARKUP, written):
            self._runs.append((done, match.start()))
            self._starts.append(length)
            pieces.append(written[done : match.start()] + (" " if match["space"] else ""))
            length += len(pieces[-1])
            done = match.end()
        self._runs.append((done, len(written)))
        self._starts.append(length)
        self.text = "".join(pieces) + written[done:]

    def as_written(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Where the words of this part of the bare text are written. The markup between them is left out."""
        for number in range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)):
            first, last = self._runs[number]
            shift = first - self._starts[number]
            words = re.compile(_WORDS).search(self._written, max(first, start + shift), min(last, end + shift))
            if words:
                yield words.span()
