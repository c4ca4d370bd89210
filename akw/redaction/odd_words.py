"""Finding the words that look like no ordinary word, for `judge` to weigh by what stands near them."""

import re
from collections.abc import Iterator

from akw.redaction import shape

# `&` and `?` end a word only where they begin a query's next parameter.
_WORD = r"(?:[A-Za-z0-9!@#$%^*+/_.~-]|[&?](?![\w-]{1,30}=)){6,}+(?:={1,2}(?![\w\"'=]\w))?"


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
    for match in re.finditer(_WORD, text):
        word = match[0]
        if word.isalpha() and (len(word) < 16 or word.islower()):
            continue
        if word.startswith("--") or word.endswith("..."):
            continue
        word = word[2:] if word[0] == "-" else word.lstrip("*._")  # As in `-pVALUE`, and in emphasis.
        start = match.end() - len(word)
        word = word.removesuffix("**").rstrip(".?")
        if word.endswith("=") and len(word) % 4:
            word = word.rstrip("=")
        form = shape.shape_of(word)
        if form != shape.PLAIN:
            yield start, start + len(word), form


def _blanked(text: str, spans: list[tuple[int, int, str]]) -> str:
    pieces = []
    done = 0
    for start, end, _ in spans:
        pieces += [text[done:start], "\0" * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])
