"""Making a page's words safe to hand to a model. The prompt hook loads this, so it imports little.

Every text from outside enters a briefing or a recall through one of these functions. None lets it start a line that
could pass for akw's own.
"""

import re

from akw.base.text import clean
from akw.redaction.redact import redact

_TAG = r"(?i)<(?=[^\w<>]{0,40}(?:akw[\W_]|system|hook_context))"
_LABEL = r"(?i)\[(?=\W{0,9}(?:curated|record|locked|provisional|task)\b)([^\[\]]*)\]?"
_HEADING_MARKS = r"^([^\w#]*)#+(?!\w)\s*"
# How the briefing's own lines start, apart from its headings.
_OWN_LINE = (
    r"(?i)\W*(?:a person (?:approved|locked|trusts) |akw is your memory|these are records|pending curation|left out:"
    r"|these are their own words"
    r"|capture failed|the user's review decisions|the user's words, oldest|user, (?:answering|refusing)"
    r"|(?:asked|answered|last asked|ended|open|user|user corrected|objective):"
    r"|(?:approved plan|files changed|commands that worked):|to search the memory of)"
    r"|\W*\[(?:curated|record|locked|provisional|task)\b"
)


def quoted(text: str) -> str:
    """The text on one line, for a line that akw starts. It has no secrets, and none of akw's tags or the host's."""
    return _without_tags(" ".join(redact(clean(text)).split()))


def quoted_block(text: str) -> str:
    """Text that nobody approved, as a block quote. Its headings and labels are made plain words."""
    lines = [re.sub(_HEADING_MARKS, r"\1", line) for line in _lines(text)]
    return "\n".join(f"> {unlabelled(line)}" for line in lines if line.strip())


def unlabelled(text: str) -> str:
    """The text with anything like akw's labels, such as `[curated]`, put in round brackets."""
    return re.sub(_LABEL, r"(\1)", text) if "[" in text else text


def approved_block(text: str) -> str:
    """A curated page's text. It keeps its layout, but stays below the heading that the briefing gives it."""
    lines = [re.sub(r"^(\s*)#{2,3}(?!#)(?=\s)", r"\1####", line) for line in _lines(text)]
    return "\n".join(f"> {line}" if re.match(_OWN_LINE, line) else line for line in lines)


def _lines(text: str) -> list[str]:
    """The text's lines, split at every character that a reader may take for a line end."""
    return _without_tags(redact(clean(text))).splitlines()


def _without_tags(text: str) -> str:
    return re.sub(_TAG, "‹", text) if "<" in text else text
