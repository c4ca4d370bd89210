"""What recall reads of a prompt. The hook loads this for every prompt, so it imports little."""

from akw.hosts.event import APPROVED_PLAN, PROMPT, Entry
from akw.index import stopwords

OPENING_CHARS = 1_500
"""A plan says what it is about within this much. The rest is steps and code."""


def in_entries(entries: list[Entry]) -> str:
    """The person's own words, and the heading and opening of a plan that was pasted for them."""
    texts = []
    for entry in entries:
        if entry.kind == PROMPT:
            texts.append(entry.text)
        elif entry.kind == APPROVED_PLAN:
            texts.append(entry.text[:OPENING_CHARS])
    return "\n".join(texts)[: stopwords.MAX_PROMPT_CHARS]


def is_worth_a_search(request: str) -> bool:
    """Whether a request could name a subject or a time. "Today" is the one time that is an everyday word."""
    return bool(stopwords.telling(request)) or "today" in request.lower()
