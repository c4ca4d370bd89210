"""Joining the candidates that say the same thing into one lesson, and finding where the user said the opposite."""

import contextlib
import re
import sqlite3
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from akw.journal.database import transaction
from akw.lessons import clarity, find, rows, signs
from akw.review import claims, contradiction
from akw.vault.store import digest

_QUALIFIES = r"(?i)\b(?:if|when|unless|except|but|until)\b"
_ALLOWS = r"(?i)\b(?:fine|ok(?:ay)?|allowed|use|go ahead)\b"
_COMPARED = 4
_KEY_CHARS = 16
_CANNED_SESSIONS = 3


@dataclass(frozen=True)
class Joined:
    """All the times that one thing was said in a project."""

    times: list[sqlite3.Row]
    """The best worded comes first."""
    keys: list[str]
    """One for each wording."""
    sessions: list[str]
    """Those that count towards `seen`."""

    @property
    def best(self) -> sqlite3.Row:
        return self.times[0]

    @cached_property
    def rank(self) -> tuple[int, float, str]:
        return len(self.sessions), self.best["score"] + clarity.of(self.best["claim"]), self.best["time"]

    @property
    def last_said(self) -> str:
        return str(max(row["time"] for row in self.times))

    @property
    def is_worth_asking(self) -> bool:
        """Whether it is likely enough to be worth a person's key press."""
        if len(self.sessions) > 1:
            return True
        return any(row["is_a_rule"] and not clarity.is_too_doubtful(row["claim"]) for row in self.times)


def lessons_among(cache: sqlite3.Connection, candidates: list[sqlite3.Row]) -> list[Joined]:
    """A project's lessons, the best first."""
    likely = [
        row for row in candidates if _is_likely(row) or (not row["is_a_job"] and signs.states_a_fact(row["core"]))
    ]
    places = _places(cache, likely)
    by_lesson: dict[str, list[sqlite3.Row]] = {}
    for row in likely:
        by_lesson.setdefault(places[row["core"]][2], []).append(row)
    found = []
    for times in by_lesson.values():
        times.sort(key=lambda row: (not row["is_a_rule"], row["is_a_job"], -row["score"]))
        sessions = _sessions(times)
        if len(sessions) > 1 or (sessions and any(map(_is_likely, times))):
            found.append(Joined(times, list(dict.fromkeys(places[row["core"]][1] for row in times)), sessions))
    return sorted(found, key=lambda lesson: lesson.rank, reverse=True)


def _is_likely(row: sqlite3.Row) -> bool:
    """Whether a candidate is listed though it was said only once."""
    return bool(row["score"] >= find.LEAST_FOR_A_LESSON)


def opposite_of(lesson: Joined, candidates: list[sqlite3.Row]) -> sqlite3.Row | None:
    """The latest candidate that says the opposite, since the lesson was last said."""
    own = {row["id"] for row in lesson.times}
    starts = starts_of(lesson.best["core"])
    for row in reversed(candidates):
        if row["id"] in own:
            break
        words = row["core"].lower()
        is_near = sum(start in words for start in starts) * 3 >= len(starts)
        if is_near and takes_back(row["core"], lesson.best["core"]):
            return row
    return None


def are_one(first: str, second: str) -> bool:
    """Whether two sentences teach the same. So they do if both forbid one thing, and at most one says what to do."""
    a = claims.read(first)
    b = claims.read(second)
    forbid_one_thing = a.denied and a.denied == b.denied and a.later == b.later
    if forbid_one_thing and not (a.affirmed and b.affirmed) and not re.search(_QUALIFIES, f"{first} {second}"):
        return not claims.differ_in_sense(first, second)
    return claims.compare(first, second) == claims.SAME


def takes_back(later: str, lesson: str) -> bool:
    """Whether later words may say the opposite of a lesson, or allow what it forbids."""
    allows_it = claims.read(lesson).denies(claims.read(later)) and re.search(_ALLOWS, later)
    return bool(allows_it) or claims.are_opposed(lesson, later) or contradiction.contradict(lesson, later)


def key_of(core: str) -> str:
    """The key by which a wording is known again."""
    claim = claims.read(core)
    meaning = (sorted(set(claim.terms)) or core.lower(), sorted(claim.denied), sorted(claim.later))
    return digest(repr((meaning, claims.sense_of(core).outline)).encode())[:_KEY_CHARS]


def starts_of(claim: str) -> set[str]:
    """The first letters of a claim's terms, by which to pass over most texts without taking them apart."""
    return {term[:4] for term in claims.read(claim).terms}


def _sessions(times: list[sqlite3.Row]) -> list[str]:
    """The sessions that said it, the best worded first. There are none for a canned prompt.

    To ask for the same job again is not to teach it, and nobody types a long message twice in the same words.
    """
    pasted: dict[str, set[str]] = {}
    sessions: list[str] = []
    for row in times:
        is_a_copy = row["is_long"] and row["quote"] in pasted
        if row["is_long"]:
            pasted.setdefault(row["quote"], set()).add(row["session_id"])
        if not sessions or not (is_a_copy or row["is_a_job"]):
            sessions.append(row["session_id"])
    if any(len(copies) >= _CANNED_SESSIONS for copies in pasted.values()):
        return []
    if all(row["is_a_job"] for row in times) and len({row["session_id"] for row in times}) >= _CANNED_SESSIONS:
        return []
    return list(dict.fromkeys(sessions))


def _places(cache: sqlite3.Connection, candidates: list[sqlite3.Row]) -> dict[str, tuple[str, str, str]]:
    """The terms, the key and the lesson of each sentence. They are kept, so only new sentences are compared."""
    places = {row["core"]: (row["terms"], row["key"], row["lesson"]) for row in candidates if row["lesson"]}
    new = [row for row in candidates if not row["lesson"]]
    if not new:
        return places
    with_term: dict[str, list[str]] = {}
    for core, (terms, _, _) in places.items():
        for term in terms.split():
            with_term.setdefault(term, []).append(core)
    for core in dict.fromkeys(row["core"] for row in new if row["core"] not in places):
        claim = claims.read(core)
        its_terms = sorted(set(claim.terms))
        key = key_of(core)
        shared = Counter(other for term in its_terms for other in with_term.get(term, ()))
        least = min(len(its_terms) / 2, len(claim.denied) or len(its_terms))
        near = (other for other, count in shared.most_common(_COMPARED) if count >= least)
        same = next((other for other in near if are_one(core, other)), None)
        places[core] = (" ".join(its_terms), key, places[same][2] if same else key)
        for term in its_terms:
            with_term.setdefault(term, []).append(core)
    with contextlib.suppress(sqlite3.OperationalError), transaction(cache):  # If it is busy, they are compared again.
        rows.set_joined(cache, [(*places[row["core"]], row["id"]) for row in new])
    return places
