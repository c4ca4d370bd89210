"""Finding the candidates for lessons on a session's page, and weighing each by what happened around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from akw.base.text import shorten
from akw.capture import corrections, outline
from akw.hosts import event, speakers
from akw.lessons import passages, signs
from akw.markdown.page import Page
from akw.vault import session_page
from akw.vault.matcher import MARK
from akw.vault.session_page import Said

LEAST_SCORE = 1.0
"""A candidate with less is not kept, even to see whether it takes back a lesson."""
LEAST_FOR_A_LESSON = 2.0

_LEAST_FOR_A_RULE = 2.0
_LONG_CHARS = 300
_CORRECTS = 1.5
_IS_SAID_ASIDE = 1.5
_IS_TAKEN_UP = 1.0
_STATES_A_RULE = 1.0
_IS_A_STATEMENT = 1.0
_IS_AN_ANSWER = -1.0  # Its words are mostly an option that the agent wrote.

_REPLY_CHARS = 200
_TAKES_UP = (
    *("got it", "noted", "understood", "going forward", "from now on", "makes sense"),
    *("good point", "good call", "good catch", "you're right"),
)


class Candidate(NamedTuple):
    """A passage of the user's that may hold a lesson. The fields are in the order of the cache's columns."""

    turn: int
    score: float
    quote: str
    claim: str
    core: str
    """The words by which it is compared with others."""
    is_a_rule: bool
    """It is plain enough to ask about, though it was said only once."""
    is_a_job: bool
    """It only asks for something to be done."""
    is_long: bool
    """Its message is too long to be typed twice."""
    before: str
    reply: str


def on_page(page: Page) -> list[Candidate]:
    """The candidates in the person's own words. A script's prompts, and turns that were rolled back, give none."""
    if not session_page.is_captured(page) or page.is_true("scripted"):
        return []
    return list(_weighed(session_page.messages(page)))


def _weighed(messages: list[Said]) -> Iterator[Candidate]:
    undone = {said.turn for said in messages if said.kind == event.UNDONE}
    earlier_reply = ""
    for place, said in enumerate(messages):
        if said.kind == event.REPLY:
            earlier_reply = said.text
        if said.author != session_page.USER or said.turn in undone:
            continue
        words = speakers.own_words(said.text)  # A page from release 0.3.0 has apps' text among the user's.
        reply = _reply_to(messages, place)
        is_aside = place > 0 and messages[place - 1].turn == said.turn and said.kind != event.ANSWER
        around = _IS_SAID_ASIDE * is_aside + _IS_AN_ANSWER * (said.kind == event.ANSWER)
        around += _IS_TAKEN_UP * _takes_up(reply)
        corrects = bool(earlier_reply) and corrections.is_correction(words, reply, earlier_reply)
        around += _CORRECTS * corrects
        for passage in passages.of(words, least_score=LEAST_SCORE - around - _IS_A_STATEMENT):
            if MARK in passage.core:  # It no longer says what was meant, and may have been decided on when it did.
                continue
            is_a_request = signs.is_a_request(passage.core)
            score = passage.score + around + _IS_A_STATEMENT * (not is_a_request)
            if score < LEAST_SCORE or signs.names_nothing(passage.claim):
                continue
            states_a_rule = signs.states_a_rule(passage.core, corrects=corrects or said.kind == event.REASON)
            if not states_a_rule and (outline.asks_for_a_chore(words) or signs.is_a_bare_order(passage.core)):
                continue
            may_last = signs.sets_a_norm(passage.core) or signs.states_a_fact(passage.core)
            is_a_job = (is_a_request and not corrects) or not may_last
            yield Candidate(
                turn=said.turn,
                score=score + _STATES_A_RULE * states_a_rule,
                quote=passage.quote,
                claim=passage.claim,
                core=signs.without_framing(passage.core),
                is_a_rule=states_a_rule and score >= _LEAST_FOR_A_RULE,
                is_a_job=is_a_job and not states_a_rule,
                is_long=len(words) > _LONG_CHARS,
                before=_end_of(earlier_reply),
                reply=shorten(reply, _REPLY_CHARS),
            )


def _takes_up(reply: str) -> bool:
    lowered = reply.lower()
    return any(re.search(rf"\b{words}\b", lowered) for words in _TAKES_UP if words in lowered)


def _end_of(reply: str) -> str:
    if len(reply) <= _REPLY_CHARS:
        return reply
    return "…" + reply[-_REPLY_CHARS:].partition(" ")[2]


def _reply_to(messages: list[Said], place: int) -> str:
    """The start of each thing that the agent said next in that turn."""
    turn = messages[place].turn
    following = [said for said in messages[place + 1 : place + 4] if said.turn == turn]
    replies = [said.text[: 2 * _REPLY_CHARS] for said in following if said.speaker == session_page.AGENT]
    return " ".join(shorten(reply, _REPLY_CHARS) for reply in replies)
