"""A search that a new user can try on their own history."""

import re

from akw.journal import sessions
from akw.search.search import search_pages
from akw.workspace import Workspace

_SESSIONS_TRIED = 20
_PROMPT_CHARS = 200
_FEWEST_WORDS = 2
_MOST_WORDS = 4
_PLAIN_WORD = re.compile(r"(?<![\w/.:\[])[^\W\d_]{4,16}(?![\w/:])")  # Letters only, and no part of a path or a link.


def suggest(space: Workspace) -> str | None:
    """A query made from a recent prompt, and checked to find something. None if no prompt gives one."""
    for segment in reversed(sessions.every(space.reader)[-_SESSIONS_TRIED:]):
        words = _longest_words(sessions.first_prompt(space.reader, segment.id))
        query = " ".join(words).lower()
        if len(words) >= _FEWEST_WORDS and search_pages(space, query, limit=1):
            return query
    return None


def _longest_words(prompt: str) -> list[str]:
    """The longest few words near the start of a prompt, in the order in which they stand."""
    words = list(dict.fromkeys(_PLAIN_WORD.findall(prompt[:_PROMPT_CHARS])))
    longest = sorted(words, key=len, reverse=True)[:_MOST_WORDS]
    return [word for word in words if word in longest]
