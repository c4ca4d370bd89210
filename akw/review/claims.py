"""Telling whether two short claims say the same thing.

When in doubt they count as different: a person then sees both, and nothing is lost.
"""

import difflib
import functools
import re
from dataclasses import dataclass

from akw.index import analyser, stopwords
from akw.review import sense

SAME = "same"
DIFFERS = "differs"
UNRELATED = "unrelated"

_MAX_CHARS = 2_000
_MIN_SHARED_TO_REWORD = 4
"""Claims that share fewer terms than this are too short for each to have a term of its own and still be the same."""

_NEGATIONS = frozenset(
    """
    not no never avoid avoids stop without cannot nor forbid forbidden ban banned dont disable disabled prohibited
    disallowed lack lacks lacking missing absent unable none
    """.split()
)
_OPPOSED = frozenset("before after above below more less off only up down".split())
_FILLER = frozenset(
    """
    always actually please prefer prefers preferred preference must should shall ought remember note important rule
    ensure sure user said says asked insists team repo repository codebase project here ever required require requires
    needed first any all instead rather choose chosen pick favour favor stick go work working allowed anything really
    currently now whenever time everything keep done happen default enable enabled able least
    """.split()
)
_SYNONYMS = {
    "execute": "run",
    "ran": "run",
    "deployment": "deploy",
    "prior": "before",
    "delete": "remove",
    "repo": "repository",
    "db": "database",
    "config": "configuration",
    "docs": "documentation",
    "dep": "dependency",
    "postgresql": "postgres",
    "written": "write",
    "stored": "keep",
    "kept": "keep",
}
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS)}
_EXACT_TERMS = _OPPOSED | set(_DIGITS.values())
_CLAUSE_BREAK = re.compile(
    r"[,;:!?()—–]\s*|\.(?:\s+|$)|\s-\s|\b(?:but|because|since|so that)\b"
    r"|(?=\b(?:instead of|rather than|and not)\b)",
    re.IGNORECASE,
)
_FAILS_TO = re.compile(r"(?i)\bfail(?:s|ed)? to\b|\bno longer\b")
_PREFER_OVER = re.compile(r"(?i)\b((?:prefer|choos|favou?r|pick|use)\w* .{1,80}?) (?:over|in place of) ")
# In "tabs instead of spaces in templates", the templates are not turned down.
_CASE_AFTER_THE_LOSER = re.compile(r"(?i)( (?:instead of|rather than) [\w.-]+)( (?:in|for) (?:[^,;:!?().]|\.\w){1,80})")
_ANY_MORE = re.compile(r"(?i) any ?(?:more|longer)\b(?! than)")
_WE_SWITCHED = r"(?i)\bwe(?:'ve| have)? (?:switched|moved|migrated)(?: back| over)?"
_SWITCHED_FROM = re.compile(rf"{_WE_SWITCHED} from (\S+) to ((?:[^,;:!?().]|\.\w){{1,80}})")
_SWITCHED_TO = re.compile(rf"{_WE_SWITCHED} to\b")


@dataclass(frozen=True)
class Claim:
    terms: tuple[str, ...]
    """The words that carry its meaning, in order."""
    denied: frozenset[str]
    """The terms that appear only in negated clauses."""
    affirmed: frozenset[str]
    """The terms that appear only in other clauses."""
    exact: frozenset[str]
    """Numbers, names and other words that cannot be left out without changing it."""
    later: frozenset[str]
    """The terms that follow `before` or `after`."""

    def denies(self, other: "Claim") -> bool:
        """Whether this claim denies what the other affirms, and not merely something else about its subject."""
        return _is_mostly_in(self.denied, other.affirmed)

    def affirms_the_terms_of(self, other: "Claim") -> bool:
        """Whether both claims have the same terms, and deny none of them."""
        return bool(self.terms) and self.affirmed == other.affirmed == {*self.terms, *other.terms}

    def negates(self, other: "Claim") -> bool:
        """Whether either claim denies a term that the other affirms."""
        return bool(self.denied & other.affirmed or other.denied & self.affirmed)


@functools.lru_cache(4096)
def read(text: str) -> Claim:
    """Take a claim apart, clause by clause, into the terms by which it is compared."""
    text = _plainly(text)
    in_title_case = text.istitle()
    terms: list[str] = []
    denied: set[str] = set()
    affirmed: set[str] = set()
    exact: set[str] = set()
    later: set[str] = set()
    for words, is_negated in clauses(text):
        clause_terms: list[str] = []
        for position, word in enumerate(words):
            word_terms = terms_of(word)
            is_exact = is_name(word, opens_clause=position == 0, in_title_case=in_title_case)
            if is_exact or not _EXACT_TERMS.isdisjoint(word_terms):
                exact.update(word_terms)
            if "before" in clause_terms or "after" in clause_terms:
                later.update(word_terms)
            clause_terms += word_terms
        terms += clause_terms
        if is_negated:
            denied.update(clause_terms)
        else:
            affirmed.update(clause_terms)
    return Claim(
        terms=tuple(terms),
        denied=frozenset(denied - affirmed),
        affirmed=frozenset(affirmed - denied),
        exact=frozenset(exact),
        later=frozenset(later),
    )


@functools.lru_cache(64)
def clauses(text: str) -> list[tuple[list[str], bool]]:
    """The words of each clause, and whether it is negated. Two negations cancel, as in "never without"."""
    found = []
    for clause in _CLAUSE_BREAK.split(_plainly(text)):
        words = [word for chunk in clause.split() for word in analyser.words(chunk)]
        found.append((words, _is_negated(clause, words)))
    return found


def compare(first: str, second: str) -> str:
    """Judge two claims as `SAME`, `DIFFERS` or `UNRELATED`.

    `DIFFERS` is for claims about one thing that differ in a negation, a number, a name, a small word or much else.
    """
    a = read(first)
    b = read(second)
    if not a.terms or not b.terms:
        return SAME if first.lower().split() == second.lower().split() else UNRELATED
    if not _share_a_subject(a, b):
        return UNRELATED
    if _have_the_same_terms(a, b) and not _oppose(a, b) and not _swap_a_word(a, b):
        return DIFFERS if differ_in_sense(first, second) else SAME
    return DIFFERS


def differ_in_sense(first: str, second: str) -> bool:
    """Whether a small word, such as "may" or "at most", or the parts that their terms play set two claims apart."""
    return sense_of(first).differs_from(sense_of(second))


@functools.lru_cache(4096)
def sense_of(text: str) -> sense.Sense:
    found = [
        sense.Clause([(word.lower(), terms_of(word)) for word in words], is_negated)
        for words, is_negated in clauses(text)
    ]
    return sense.of(found)


def are_opposed(first: str, second: str) -> bool:
    """Whether two claims are about one thing, and one denies or reverses what the other says."""
    a = read(first)
    b = read(second)
    if a.affirms_the_terms_of(b) and sense_of(first).reverses(sense_of(second)):
        return True
    is_denied = a.denies(b) or b.denies(a)
    return (is_denied or _reverse_the_order(a, b)) and compare(first, second) == DIFFERS


def says_all_of(statement: str, claim: str) -> bool:
    """Whether a sentence out of a longer page makes a claim, with nothing left out and no condition added."""
    a = read(statement)
    b = read(claim)
    return compare(statement, claim) == SAME and set(a.terms) - _asides(a, b) == set(b.terms) - _asides(b, a)


@functools.lru_cache(64)
def _plainly(text: str) -> str:
    """The text with its roundabout negations as plain ones, and a change of mind as what holds now."""
    text = _FAILS_TO.sub("not", text[:_MAX_CHARS].replace("’", "'"))
    text = _ANY_MORE.sub("", text)
    text = _SWITCHED_FROM.sub(r"we use \2, not \1", text)
    text = _SWITCHED_TO.sub("we use", text)
    text = _PREFER_OVER.sub(r"\1 instead of ", text)
    return _CASE_AFTER_THE_LOSER.sub(r"\2\1", text)


def _share_a_subject(a: Claim, b: Claim) -> bool:
    ours = set(a.terms)
    theirs = set(b.terms)
    shared = len(ours & theirs)
    if shared == 1 and len(ours | theirs) > 3:
        return False
    shorter, longer = sorted((len(ours), len(theirs)))
    return shared >= 0.5 * shorter and shared >= 0.25 * longer


def _have_the_same_terms(a: Claim, b: Claim) -> bool:
    """Whether most terms are shared, every exact one among them."""
    shared = len(set(a.terms) & set(b.terms))
    asides = _asides(a, b) | _asides(b, a)
    ours = set(a.terms) - asides
    theirs = set(b.terms) - asides
    shorter, longer = sorted((len(ours), len(theirs)))
    if shared == 1 and ours != theirs:  # One word in common is only a subject.
        return False
    is_close = shared >= 0.75 * shorter and shared >= 0.5 * longer
    return is_close and (ours ^ theirs).isdisjoint(a.exact | b.exact)


def _asides(claim: Claim, other: Claim) -> frozenset[str]:
    """The terms that a claim denies only in passing: "not npm" adds nothing to "use pnpm"."""
    return claim.denied if claim.affirmed and not other.denied else frozenset()


def _oppose(a: Claim, b: Claim) -> bool:
    return a.negates(b) or (bool(a.later and b.later) and a.later.isdisjoint(b.later))


def _reverse_the_order(a: Claim, b: Claim) -> bool:
    has_one_direction = ("before" in a.terms) == ("before" in b.terms)
    return has_one_direction and bool(a.later and b.later) and a.later.isdisjoint(b.later)


def _is_mostly_in(terms: frozenset[str], others: frozenset[str]) -> bool:
    return bool(terms) and len(terms & others) * 4 >= len(terms) * 3


def _swap_a_word(a: Claim, b: Claim) -> bool:
    """Whether one claim has a word in the place of a word of the other's.

    With no dictionary, that word could be a synonym or another name, such as yarn for pnpm.
    """
    only_in_a = set(a.terms) - set(b.terms)
    only_in_b = set(b.terms) - set(a.terms)
    if not only_in_a or not only_in_b:
        return False
    if len(set(a.terms) & set(b.terms)) < _MIN_SHARED_TO_REWORD:
        return True
    matcher = difflib.SequenceMatcher(None, a.terms, b.terms, autojunk=False)
    for _, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        if only_in_a.intersection(a.terms[a_start:a_end]) and only_in_b.intersection(b.terms[b_start:b_end]):
            return True
    return False


def _is_negated(clause: str, words: list[str]) -> bool:
    negations = sum(word in _NEGATIONS or word.endswith("n't") for word in map(str.lower, words))
    return negations % 2 == 1 or clause.lower().startswith(("instead of", "rather than"))


def is_name(word: str, *, opens_clause: bool, in_title_case: bool) -> bool:
    """Whether a word looks like a name, a number or code. A capital counts only where nothing else explains it."""
    if not word.isascii():
        return False
    if not word.isalpha():
        return True
    if word.islower() or in_title_case:
        return False
    return not (opens_clause and word.istitle())


@functools.lru_cache(20_000)
def terms_of(word: str) -> list[str]:
    """The terms that stand for a word. A word that carries no meaning has none."""
    lowered = word.lower()
    lowered = _SYNONYMS.get(lowered) or _SYNONYMS.get(lowered.removesuffix("s"), lowered)
    if lowered in _OPPOSED:
        return [lowered]
    if lowered in _DIGITS and lowered != "one":
        return [_DIGITS[lowered]]
    if any(lowered in listed for listed in (stopwords.STOP, stopwords.VAGUE, _FILLER, _NEGATIONS)):
        return []
    if analyser.is_unspaced(word):  # Its pairs of characters stand for words.
        return [term for term in analyser.word_terms(word) if len(term) == min(len(word), 2)]
    if lowered.endswith("n't"):
        return []
    return analyser.word_terms(lowered)[:1]
