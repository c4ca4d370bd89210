"""Finding the words that look like no ordinary word, for `judge` to weigh by what stands near them."""

import functools
import re
from collections.abc import Iterator

from akw.redaction import shape

# `&` and `?` end a word only where they begin a query's next parameter.
_WORD = r"(?:[A-Za-z0-9!@#$%^*+/_.~-]|[&?](?![\w-]{1,30}=)){6,}+(?:={1,2}(?![\w\"'=]\w))?"
_DIGITS = frozenset("0123456789")
_REMEMBERED = 20_000  # Words come back so often that an import judges few of them anew.


def find(text: str, found: list[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each odd word that is a secret, apart from those already `found`."""
    view = _as_read(_blanked(text, found))
    odd = list(_odd_words(view))
    if odd:
        from akw.redaction import judge

        yield from judge.secrets_among(odd, view, _blanked(view, odd))


@functools.lru_cache(_REMEMBERED)
def has_one(chunk: str) -> bool:
    """Whether `find` would weigh any part of this text between two spaces."""
    return any(_odd_words(_as_read(chunk)))


def _as_read(text: str) -> str:
    """A line break that is spelt out, as in JSON, counts as one, and a mark is no word. Positions stay as they are."""
    view = text.replace("\\n", " \n").replace("\\t", "  ")
    if "[REDACTED:" in view:
        view = re.sub(r"\[REDACTED:\w{1,30}\]", lambda mark: "\0" * len(mark[0]), view)
    return view


def _odd_words(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and shape of each word that is not plain."""
    for match in re.finditer(_WORD, text):
        if part := _odd_part(match[0]):
            start, end, form = part
            yield match.start() + start, match.start() + end, form


@functools.lru_cache(_REMEMBERED)
def _odd_part(whole: str) -> tuple[int, int, str] | None:
    """The start, end and shape of a word without the marks around it, or None if it is plain."""
    if whole.startswith("--") or whole.endswith("...") or (whole.isalpha() and len(whole) < 16):
        return None
    if whole.islower() and _DIGITS.isdisjoint(whole):
        return None
    word = whole[2:] if whole[0] == "-" else whole.lstrip("*._")  # As in `-pVALUE`, and in emphasis.
    start = len(whole) - len(word)
    word = word.removesuffix("**").rstrip(".?")
    if word.endswith("=") and len(word) % 4:
        word = word.rstrip("=")
    form = shape.shape_of(word)
    return None if form == shape.PLAIN else (start, start + len(word), form)


def _blanked(text: str, spans: list[tuple[int, int, str]]) -> str:
    pieces = []
    done = 0
    for start, end, _ in spans:
        pieces += [text[done:start], "\0" * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])
