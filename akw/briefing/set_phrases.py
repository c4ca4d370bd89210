"""Telling a subject from a set phrase in any language, with no list of its words.

An agent takes up the subject of a request, and not its courtesies. And a person who asks for two different things
tends to begin and end both requests in the same words. A set phrase is also said word for word, and asks nothing.
"""

from collections.abc import Iterator
from itertools import pairwise

from akw.base.text import shared_start
from akw.index import analyser
from akw.markdown.page import Page
from akw.vault import session_page

_FRAME_TERMS = 4  # Fewer words at the two ends may as well be the subject.
_THANKS_CHARS = 60  # A later prompt that is this short is no request of its own, unless the agent takes it up.
_ECHO_TERMS = 12  # A longer prompt is more than a courtesy.
_QUESTION_MARKS = frozenset("?？؟")


def subject_texts(page: Page, request: str) -> Iterator[tuple[str, int]]:
    """The texts of a session that may hold the request's subject, each with how many words in common would show it."""
    said = session_page.messages(page)
    prompts = [each.text for each in said if each.speaker == session_page.USER]
    not_the_users = (session_page.AGENT, session_page.SUMMARY, session_page.DETAIL, session_page.OTHER)
    yield "\n".join(text for role, _, text in session_page.read_lines(page) if role in not_the_users), 1
    for number, prompt in enumerate(prompts):
        if number == 0 or len(prompt) > _THANKS_CHARS:
            yield _without_frame(prompt, request), 2


def is_echo(request: str, passage: list[str], shared: set[str]) -> bool:
    """Whether a request is a short remark, and each shared term has a neighbour there that it has in a passage too."""
    said = analyser.terms(request)
    if len(said) > _ECHO_TERMS or not _QUESTION_MARKS.isdisjoint(request):
        return False
    pairs = set(pairwise(said)).intersection(pairwise(passage))
    return shared <= {term for pair in pairs for term in pair}


def _without_frame(prompt: str, request: str) -> str:
    """What is left of a prompt between the opening and the closing that it shares with a different request."""
    prompt, request = (" ".join(text.casefold().split()).rstrip(".?!。？！؟ ") for text in (prompt, request))
    start = shared_start(prompt, request)
    end = len(prompt) - shared_start(prompt[start:][::-1], request[start:][::-1])
    frame = f"{prompt[:start]} {prompt[end:]}"
    is_filled_otherwise = start < end and len(frame) <= len(request)
    return prompt[start:end] if is_filled_otherwise and len(analyser.terms(frame)) >= _FRAME_TERMS else prompt
