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
    # Positions stay as they are throughout. A line break that is spelt out, as in JSON, counts as one.
    view = _blanked(text, found).replace("\\n", " \n").replace("\\t", "  ")
    if "[REDACTED:" in view:
        view = re.sub(r"\[REDACTED:\w{1,30}\]", lambda mark: "\0" * len(mark[0]), view)
    odd = list(_odd_words(view))
    if odd:
        from akw.redaction import judge

        yield from judge.secrets_among(odd, view, _blanked(view, odd))


def _odd_words(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and shape of each word that is not plain."""
    if not any(map(_has_odd_part, text.split())):
        return
    for match in re.finditer(_WORD, text):
        if part := _odd_part(match[0]):
            start, end, form = part
            yield match.start() + start, match.start() + end, form


@functools.lru_cache(_REMEMBERED)
def _has_odd_part(chunk: str) -> bool:
    return len(chunk) >= 6 and any(map(_odd_part, re.findall(_WORD, chunk)))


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
