"""A search that a new user can try on their own history."""

import re

from akw.journal import sessions
from akw.search.search import search_pages
from akw.workspace import Workspace

_TRIES = 20


def suggest(space: Workspace) -> str | None:
    """The longest few words of a recent prompt, checked to find something."""
    for segment in sessions.every(space.reader)[: -_TRIES - 1 : -1]:
        words = list(
            dict.fromkeys(
                re.findall(
                    r"(?<![\w/.:\[])[^\W\d_]{4,16}(?![\w/:])", sessions.first_prompt(space.reader, segment.id)[:200]
                )
            )
        )
        chosen = sorted(words, key=len, reverse=True)[:4]
        query = " ".join(word.lower() for word in words if word in chosen)
        if len(chosen) >= 2 and search_pages(space, query, limit=1):
            return query
    return None
