"""What a claim says apart from its terms: its small words, and the part that each term plays.

"At most 3" and "at least 3" have the same terms, and so do "the api calls the worker" and its reverse.
"""

import itertools
import re
from dataclasses import dataclass
from typing import NamedTuple

UPPER_BOUND = "upper bound"
LOWER_BOUND = "lower bound"

# The wordings of each mark. Obligation, the present, "all" and "and" are what a claim means when it has none.
_MARKS = {
    UPPER_BOUND: r"at (?:the )?most|up to|max(?:imum)?|under|within|fewer|or less",
    LOWER_BOUND: r"at least|min(?:imum)?|over(?= (?:\d|one|two|three|four|five|ten|a\b))|or more|beyond",
    "roughly": r"(?:about|around|roughly|approximately)(?= \d)|almost|nearly",
    "most": r"(?<!at )(?<!at the )most|mostly|usually|generally|normally|typically|often|many",
    "some": r"some|sometimes|several|certain|occasionally|partly",
    "few": r"few|rarely|seldom|hardly",
    "not all": r"(?:not|\w+n't) (?:all|every|always|both)",
    "one": r"(?<!no )one|once|single",
    "again": r"again|twice",
    "each": r"own|separate|different|another|other",
    "same": r"same",
    "last": r"last",
    "no need": r"(?:not|\w+n't|no|never) (?:need(?:s|ed)?|ha(?:ve|s) to|required?|necessary)|need(?: not|n't)",
    "no more": r"(?<!is )(?<!are )(?<!be )used to|previously|formerly|originally",
    "past": r"was|were|wasn't|weren't|had|did|didn't"
    r"|we (?!decided|agreed|picked|settled|standardi|banned|\w*eed)\w+ed",
    "future": r"will(?! you)|we'll|going to|plans? to|soon|eventually|yet",
    "unless": r"unless|except",
    "until": r"until|till",
    "out": r"out of|outside",
    "against": r"against",
}
# Under a negation these mean what their opposites do: "may not" is "must not", and "no A or B" rules out both.
_MARKS_IF_AFFIRMED = {
    "permission": r"(?:may|can|could|might)(?! you)|allowed|permitted|optional(?:ly)?"
    r"|able to|free to|(?:fine|ok|okay) to",
    "or": r"or(?! more| less| fewer)|either",
}
_ANY_MARK = rf"\b(?:{'|'.join((_MARKS | _MARKS_IF_AFFIRMED).values())})\b"
_BOUNDS = frozenset((UPPER_BOUND, LOWER_BOUND))
_BE = frozenset("is are was were be been being get gets isn't aren't".split())
_PREPOSITIONS = {word: word for word in "from to by in on at for with as than then of over".split()}
_PREPOSITIONS |= {"into": "to", "onto": "to"}
_ONE_WAY = frozenset(("from", "by"))
"""The prepositions that no other can stand in for."""
_PLAIN_VERBS = frozenset("use uses need needs require requires has have keep keeps make makes get gets".split())
_EXCLUDES = frozenset(("without", "unless", "except", "until", "if", "when"))
_MAX_PARTS = 30


class Clause(NamedTuple):
    words: list[tuple[str, list[str]]]
    """Each word in lower case, with its terms."""
    is_negated: bool


@dataclass(frozen=True)
class Sense:
    marks: frozenset[str]
    parts: tuple[tuple[str, ...], ...]
    """Each clause in the active voice: its terms, and in angle brackets the small words that relate them."""
    governed: frozenset[tuple[str, str]]
    """Each term that follows a preposition, with that preposition."""
    conditions: frozenset[str]
    """The terms that say when it holds."""

    @property
    def outline(self) -> tuple[object, ...]:
        """A value that two claims with the same terms share only if they do not differ."""
        order = [[part for part in clause if _is_a_term(part)] for clause in self.parts]
        one_way = [pair for pair in self.governed if pair[1] in _ONE_WAY]
        return sorted(self.marks), sorted(filter(None, order)), sorted(one_way)

    def differs_from(self, other: "Sense") -> bool:
        return (
            self.marks != other.marks
            or not (self.conditions <= _terms_in(other) and other.conditions <= _terms_in(self))
            or self.reverses(other)
        )

    def reverses(self, other: "Sense") -> bool:
        """Whether the claims have opposite bounds, directions or roles, or one puts the other in the past."""
        return (
            self.has_the_other_bound(other)
            or "no more" in self.marks ^ other.marks
            or _point_other_ways(self, other)
            or any(_swap_roles(*pair) for pair in itertools.product(self.parts, other.parts))
            or _pair_up_differently(self, other)
        )

    def has_the_other_bound(self, other: "Sense") -> bool:
        """Whether one claim says "at most" and the other "at least", in any words."""
        return bool(_BOUNDS & (self.marks - other.marks)) and bool(_BOUNDS & (other.marks - self.marks))


def of(clauses: list[Clause]) -> Sense:
    marks: set[str] = set()
    parts = []
    governed: set[tuple[str, str]] = set()
    conditions: set[str] = set()
    for clause in clauses:
        text = " ".join(word for word, _ in clause.words)
        wordings = _MARKS if clause.is_negated else _MARKS | _MARKS_IF_AFFIRMED
        if re.search(_ANY_MARK, text):
            marks.update(mark for mark, wording in wordings.items() if re.search(rf"\b(?:{wording})\b", text))
        words = _in_active_voice(clause.words)
        parts.append(tuple(part for word, terms in words for part in terms or _relation(word))[:_MAX_PARTS])
        preposition = ""
        is_a_condition = False
        for word, terms in words:
            preposition = _PREPOSITIONS.get(word, preposition)
            is_a_condition = is_a_condition or word in _EXCLUDES
            governed.update((term, preposition) for term in terms if preposition)
            conditions.update(terms if is_a_condition else ())
    return Sense(frozenset(marks), tuple(parts), frozenset(governed), frozenset(conditions))


def _relation(word: str) -> list[str]:
    if word in _PLAIN_VERBS:
        return ["<verb>"]
    return [f"<{_PREPOSITIONS[word]}>"] if word in _PREPOSITIONS else []


def _in_active_voice(words: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Turn "B is called by A" into "A called B"."""
    plain = [word for word, _ in words]
    by = plain.index("by") if "by" in plain else 0
    if by < 3 or _BE.isdisjoint(plain[max(by - 3, 1) : by - 1]):
        return words
    return [*words[by + 1 :], words[by - 1], *words[: by - 1]]


def _is_a_term(part: str) -> bool:
    return not part.startswith("<")


def _terms_in(sense: Sense) -> set[str]:
    return set(filter(_is_a_term, itertools.chain(*sense.parts)))


def _point_other_ways(a: Sense, b: Sense) -> bool:
    """Whether a term follows "from" or "by" in one claim, and only another preposition in the other."""
    for ours, theirs in ((a, b), (b, a)):
        placed = {term for term, _ in theirs.governed}
        if any(word in _ONE_WAY and term in placed for term, word in ours.governed - theirs.governed):
            return True
    return False


def _swap_roles(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Whether two terms change sides of a third word. A phrase that only moves to the front does not do that."""
    once = [part for part in ours if _is_a_term(part) and ours.count(part) == theirs.count(part) == 1]
    for left, right in itertools.combinations(once, 2):
        between = ours[ours.index(left) + 1 : ours.index(right)]
        if not set(between).isdisjoint(theirs[theirs.index(right) + 1 : theirs.index(left)]):
            return True
    return False


def _pair_up_differently(a: Sense, b: Sense) -> bool:
    """Whether the clauses trade terms, as in "tabs in Go, spaces in C" and "spaces in Go, tabs in C"."""
    shared = _terms_in(a) & _terms_in(b)
    ours = [shared.intersection(clause) for clause in a.parts]
    theirs = [shared.intersection(clause) for clause in b.parts]

    def is_split(clause: set[str], others: list[set[str]]) -> bool:
        is_kept_whole = any(clause <= other for other in others)
        return not is_kept_whole and any(clause & other and other - clause for other in others)

    return any(is_split(clause, theirs) for clause in ours) and any(is_split(clause, ours) for clause in theirs)
