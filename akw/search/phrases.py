"""Whether a page holds a phrase: its words in order, whatever their case, accents and the marks between them."""

import re
from collections.abc import Callable

from akw.index import analyser


def matcher(phrase: str) -> Callable[[str], bool]:
    """The function takes text from `folded`."""
    words = re.findall(r"[^\W_]+(?:\+\+|#)?", folded(phrase)) or [folded(phrase).strip()]
    start, end = ("" if analyser.is_unspaced(edge) else "[^\\W_]" for edge in (words[0][0], words[-1][-1]))
    pattern = r"[\W_]+".join(map(re.escape, words))
    found = re.compile(
        (f"(?<!{start})" if start else "") + pattern + (f"(?!{end})" if end else ""),
        re.ASCII if phrase.isascii() else 0,
    )
    return lambda text: all(word in text for word in words) and found.search(text) is not None


def folded(text: str) -> str:
    return analyser.without_accents(text).casefold()
