"""Finding the candidates for lessons on a session's page, and weighing each by what happened around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from akw.capture import corrections, outline
from akw.hosts import event, speakers
from akw.lessons import signs
from akw.markdown.page import Page
from akw.vault import session_page
from akw.vault.session_page import Said

LEAST_SCORE = 1.5
"""A candidate with less is not kept, even to see whether it is said again."""

_CORRECTS = 1.5
_IS_SAID_ASIDE = 1.5
_IS_TAKEN_UP = 1.0
_IS_A_STATEMENT = 1.0
_IS_AN_ANSWER = -1.0  # Its words are mostly an option that the agent wrote.

_REPLY_CHARS = 200
_TAKES_UP = (
    r"(?i)\b(?:got it|noted|understood|going forward|from now on|makes sense|good (?:point|call|catch)|you're right)\b"
)
_REQUEST = (
    r"(?i)\W*(?:(?:also|ok(?:ay)?|great|please|and|now|so)\W+)*(?:can|could|fix|add|update|check|run|create|remove|make"
    r"|commit|implement|review|mark|delete|what|why|how|is|are|does|should|analy[sz]e|explain|change|plan|move|write"
    r"|investigate|set ?up|go)\b"
)


@dataclass(frozen=True)
class Candidate:
    """One message of the user's that may hold a lesson."""

    turn: int
    quote: str
    """The user's exact words."""
    claim: str
    """The sentence of those that is most like a lesson."""
    score: float


def on_page(page: Page) -> list[Candidate]:
    """The candidates in the person's own words. A script's prompts, and turns that were rolled back, give none."""
    if not session_page.is_captured(page) or page.is_true("scripted"):
        return []
    return [candidate for candidate in _weighed(session_page.messages(page)) if candidate.score >= LEAST_SCORE]


def _weighed(messages: list[Said]) -> Iterator[Candidate]:
    undone = {said.turn for said in messages if said.kind == event.UNDONE}
    earlier_reply = ""
    for place, said in enumerate(messages):
        if said.kind == event.REPLY:
            earlier_reply = said.text
        if said.author != session_page.USER or said.turn in undone:
            continue
        words = speakers.own_words(said.text)  # A page from release 0.3.0 has apps' text among the user's.
        passage = None if outline.asks_for_a_chore(words) else signs.best_passage(words)
        if passage is None:
            continue
        reply = _reply_to(messages, place)
        is_aside = place > 0 and messages[place - 1].turn == said.turn and said.kind != event.ANSWER
        score = passage.score
        score += _CORRECTS * (bool(earlier_reply) and corrections.is_correction(words, reply, earlier_reply))
        score += _IS_SAID_ASIDE * is_aside
        score += _IS_TAKEN_UP * bool(re.search(_TAKES_UP, reply))
        score += _IS_A_STATEMENT * (not re.match(_REQUEST, passage.core))
        score += _IS_AN_ANSWER * (said.kind == event.ANSWER)
        yield Candidate(said.turn, passage.quote, passage.core, score)


def _reply_to(messages: list[Said], place: int) -> str:
    """The start of each thing that the agent said next in that turn."""
    turn = messages[place].turn
    following = [said for said in messages[place + 1 : place + 4] if said.turn == turn]
    return " ".join(said.text[:_REPLY_CHARS] for said in following if said.speaker == session_page.AGENT)
