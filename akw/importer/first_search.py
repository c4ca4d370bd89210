"""A search that a new user can try on their own history."""

import re
from dataclasses import dataclass
from itertools import chain, islice

from akw.capture import excerpts
from akw.hosts.event import APPROVED_PLAN, REPLY
from akw.index import analyser, stopwords
from akw.journal import sessions
from akw.journal.sessions import Segment
from akw.search.hit import Hit
from akw.search.search import search_pages
from akw.workspace import Workspace

_SESSIONS_READ = 100
_SEARCHES_TRIED = 6
_MOST_WORDS = 6
_MOST_CHARS = 50
_BEST_SUBJECT_WORDS = 3
_FEWEST_SUBJECT_WORDS = 2

_CLAUSE_END = r"[,;!?(…。，、]|\.(?:\s|$)| [-–—] | (?:and|but|because|so|when|that|which) "
_LABEL = r"^(?:\w+ ?\d*: )+"  # As in "Plan: " and "Step 2: ".
_ORDERS = ("add", "check", "create", "fix", "implement", "improve", "make", "please", "update")
_TROUBLE = r"\b(?:fix\b|bug|crash|fail|error|slow|broken|hang|leak|timeout|regression|why)"


@dataclass(frozen=True)
class FirstSearch:
    query: str
    hit: Hit
    """The best hit, which is the session that the words are from."""


def suggest(space: Workspace) -> FirstSearch | None:
    """A few words from the title of a recent session, checked to find that session first. None if no title serves.

    Trouble that was dealt with comes first, since that is what people look up again.
    """
    recent = [each for each in reversed(sessions.every(space.reader)) if not each.scripted][:_SESSIONS_READ]
    titled = [(segment, _title(space, segment)) for segment in recent]
    titled.sort(key=lambda pair: _promise(pair[1]), reverse=True)
    queries = [(segment, _query(title)) for segment, title in titled]
    usable = [(segment, query) for segment, query in queries if _has_a_subject(query)]
    taken_up = ((segment, query) for segment, query in usable if _was_taken_up(space, segment, query))
    for segment, query in islice(chain(taken_up, usable), _SEARCHES_TRIED):
        hits = search_pages(space, query, limit=1, keyword=True)
        if hits and hits[0].session_id == segment.group_id and hits[0].matched:
            return FirstSearch(query, hits[0])
    return None


def _title(space: Workspace, segment: Segment) -> str:
    first_line = sessions.first_prompt(space.reader, segment.id).strip().partition("\n")[0]
    title = (segment.title or excerpts.topic(first_line)).lower()
    return title if " " in title else title.replace("-", " ")  # A host may name a session as it would a branch.


def _query(title: str) -> str:
    """The plain words of a title's first clause, without the order that it opens with."""
    clause = re.split(_CLAUSE_END, re.sub(_LABEL, "", title))[0]
    words = [word for word in clause.split() if word.isalnum()]
    while words and (words[0] in stopwords.STOP or words[0] in stopwords.VAGUE or words[0] in _ORDERS):
        del words[0]
    del words[_MOST_WORDS:]
    while words and (words[-1] in stopwords.STOP or len(" ".join(words)) > _MOST_CHARS):
        del words[-1]
    return " ".join(words)


def _promise(title: str) -> tuple[bool, bool, bool]:
    """A sort key that is larger for a title that makes a better first search."""
    query = _query(title)
    is_specific = len(stopwords.telling(query)) >= _BEST_SUBJECT_WORDS
    is_whole = title.endswith(query)
    return is_specific, is_whole, bool(re.search(_TROUBLE, title))


def _has_a_subject(query: str) -> bool:
    """Whether enough of its words say what it is about. In a script without spaces, the whole clause is one word."""
    return len(stopwords.telling(query)) >= _FEWEST_SUBJECT_WORDS or any(map(analyser.is_unspaced, query.split()))


def _was_taken_up(space: Workspace, segment: Segment, query: str) -> bool:
    """Whether the agent used the query's words too. It does not repeat a typing slip, or a remark in passing."""
    turns = sessions.turns(space.reader, segment.id)
    answered = " ".join(text for turn in turns for text in turn.texts(REPLY, APPROVED_PLAN)).lower()
    return all(word in answered for word in stopwords.telling(query))
