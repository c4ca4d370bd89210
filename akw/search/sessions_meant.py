"""The sessions that someone means by "yesterday's changes", "what we did this morning" or "the last session".

A time alone means none: "show last week's orders" is about the product. The words beside it must speak of work.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from akw.base import clock, dates
from akw.index import stopwords
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.vault import tiers

_MAX_SESSIONS = 200
_NEARBY_CHARS = 200

_LAST_SESSION = r"\b(?:last|previous|prior|latest) (?:session|conversation|chat)\b"
_WORK = (
    r"(?:changes?|sessions?|work|commits?|fix(?:es)?|edits?|refactor(?:ing)?|conversation|chat|discussion|plan|patch"
    r"|pr|pull request|investigation|review)\b"
)
_DID = (
    r"(?:(?:we|you|i)(?:'ve| have| had)?(?: just| already)? "
    r"(?:\w+[^\We]ed|agreed|did|done|made|wrote|written|built|left|ran|broke|found|said|told|were|was|began|set up)"
    r"|(?:did|were|was) (?:we|you|i)|(?:what|that) (?:was done|changed|happened))\b"
)
# In these, `@` stands where the time stood.
_OF_WORK = (
    rf"@'?s (?:\S+ ){{0,2}}{_WORK}",
    rf"\b{_WORK} (?:(?:from|of|made|done|in) )?(?:the |our )?@(?!'s)",
    rf"\b{_DID}[^.?!\n@]{{0,80}}@(?!'s)",
    rf"@,? {_DID}",
    r"\b(?:continue|resume|pick up|carry on)\b[^.?!\n@]{0,40}(?:from|with) (?:the |our )?@",
    r"\b(?:our|your) @(?!'s)",
)


class Meant(NamedTuple):
    """A reference to earlier sessions."""

    words: str
    """The words that name the time."""
    span: dates.Span | None
    """None for the last session, whenever it was."""
    subject: str
    """What else the text says."""

    @property
    def has_subject(self) -> bool:
        return bool(stopwords.telling(self.subject))

    @property
    def is_wide(self) -> bool:
        """Whether the time is more than a day or so."""
        if self.span is None:
            return False
        start, end = map(dates.local_day, self.span)
        return (end - start).days > 1

    def among(self, wanted: PageFilter) -> PageFilter:
        """Those of the wanted pages that are a person's sessions of this time."""
        sessions = PageFilter(tiers=tiers.SESSION_TIERS, scripted=False, during=self.span)
        return replace(sessions, any_of=[wanted])


def meant_in(text: str, *, is_a_query: bool = False) -> Meant | None:
    """The earlier sessions that a text refers to, if any. In a query, a time with no subject is enough."""
    text = text.lower().replace("’", "'")
    span = None
    found = re.search(_LAST_SESSION, text) if any(word in text for word in ("session", "conversa", "chat")) else None
    if found is None and (recent := dates.recent_in(text, clock.now())):
        found, span = recent
    if found is None:
        return None
    before = text[: found.start()].replace("@", " ")
    after = text[found.end() :].replace("@", " ")
    subject = re.sub(rf"\b{_WORK}", " ", before + re.sub(r"^'?s\b", "", after))
    meant = Meant(found[0], span, subject)
    nearby = f"{before[-_NEARBY_CHARS:]}@{after[:_NEARBY_CHARS]}"
    if (is_a_query or span is None) and not meant.has_subject:
        return meant
    if span is None and re.search(r"\b(?:in|during) (?:the )?@", nearby):
        return meant
    return meant if any(re.search(pattern, nearby) for pattern in _OF_WORK) else None


def pages_of(index: Index, meant: Meant, where: str) -> list[int]:
    """The ids of the pages that are meant, newest first. `where` is a condition that `Meant.among` has narrowed."""
    newest = f"SELECT page, session_id FROM {index.rows('pages')} WHERE {where} ORDER BY time DESC, path"
    found = index.fetch(f"{newest} LIMIT {_MAX_SESSIONS}")
    return [page for page, session in found if meant.span or session == found[0][1]]
