"""Reading JSON that has comments or trailing commas."""

import re

_STRING = r'"(?:[^"\\]|\\.)*"'
_STRING_OR_COMMENT = rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)"
_STRING_OR_LAST_COMMA = rf"{_STRING}|[\[{{,]\s*,|(,)(?=\s*[\]}}])"


def comments_in(text: str) -> list[str]:
    return [comment for comment in re.findall(_STRING_OR_COMMENT, text) if comment]


def without_comments(text: str) -> str:
    """The text with spaces for its comments, so that everything else keeps its line and column."""
    return re.sub(_STRING_OR_COMMENT, _blanked, text)


def without_trailing_commas(text: str) -> str:
    """A text that has no comments, with a space for each comma after a last item."""
    return re.sub(_STRING_OR_LAST_COMMA, _blanked, text)


def as_plain_json(text: str) -> str:
    return without_trailing_commas(without_comments(text))


def _blanked(found: "re.Match[str]") -> str:
    return re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0]
