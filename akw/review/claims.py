"""Whether two short claims say the same thing. In doubt they do not: shown side by side, nothing is lost."""

import difflib
import functools
import re
from dataclasses import dataclass

from akw.index import analyser, stopwords

SAME, DIFFERS, UNRELATED = "same", "differs", "unrelated"

_NEGATIONS = frozenset("not no never avoid stop without cannot nor forbid forbidden ban banned dont disable".split())
_OPPOSED = frozenset("before after above below more less off only up down".split())
_FILLER = frozenset(
    """
    always actually please prefer prefers preferred preference must should shall ought remember note important rule
    ensure sure user said says asked insists team repo repository codebase project here ever required require requires
    needed first any all instead rather choose chosen pick favour favor stick go work working allowed anything really
    currently now whenever time everything keep done happen default
    """.split()
)
_ALIKE = {
    "execute": "run",
    "ran": "run",
    "deployment": "deploy",
    "prior": "before",
    "delete": "remove",
    "repo": "repository",
    "db": "database",
    "config": "configuration",
    "docs": "documentation",
    "deps": "dependency",
    "written": "write",
    "stored": "keep",
    "kept": "keep",
}
_NUMBERS = {word: str(at) for at, word in enumerate("zero one two three four five six seven eight nine ten".split())}
_CLAUSE = re.compile(
    r"[,;:!?()—–]\s*|\.(?:\s+|$)|\s-\s|\b(?:but|because|since|so that)\b"
    r"|(?=\b(?:instead of|rather than|and not|without)\b)",
    re.IGNORECASE,
)
_OVER = re.compile(r"(?i)\b((?:prefer|choos|favou?r|pick|use)\w* .{1,80}?) (?:over|in place of) ")


@dataclass(frozen=True)
class Claim:
    terms: tuple[str, ...]
    """The words that carry its meaning, in order."""
    denied: frozenset[str]
    affirmed: frozenset[str]
    exact: frozenset[str]
    """Numbers, names and other words that cannot be left out without changing it."""
    later: frozenset[str]
    """What follows `before` or `after`."""


@functools.lru_cache(4096)
def read(text: str) -> Claim:
    terms: list[str] = []
    denied, affirmed, exact, later = set[str](), set[str](), set[str](), set[str]()
    text = _OVER.sub(r"\1 instead of ", text[:2000].replace("’", "'"))
    is_title_case = text.istitle()
    for clause in _CLAUSE.split(text):
        words = [word for chunk in clause.split() for word in analyser.words(chunk)]
        negations = sum(word.lower() in _NEGATIONS or word.lower().endswith("n't") for word in words)
        is_denied = negations % 2 or clause.lower().startswith(("instead of", "rather than"))
        own: list[str] = []
        for at, word in enumerate(words):
            found = _terms_of(word)
            is_name = not word.isalpha() or (not word.islower() and not is_title_case and (at or not word.istitle()))
            if (is_name and word.isascii()) or {*found} & {*_OPPOSED, *_NUMBERS.values()}:
                exact.update(found)
            later.update(found if {"before", "after"} & {*own} else ())
            own += found
        terms += own
        (denied if is_denied else affirmed).update(own)
    return Claim(
        tuple(terms), frozenset(denied - affirmed), frozenset(affirmed - denied), frozenset(exact), frozenset(later)
    )


def compare(first: str, second: str) -> str:
    """`DIFFERS` is for claims about one thing that differ in a negation, a number, a name or much else."""
    a, b = read(first), read(second)
    ours, theirs = set(a.terms), set(b.terms)
    if not ours or not theirs:
        return SAME if first.lower().split() == second.lower().split() else UNRELATED
    shared = len(ours & theirs)
    if (
        shared < 0.5 * min(len(ours), len(theirs))
        or shared < 0.25 * max(len(ours), len(theirs))
        or (shared == 1 and len(ours | theirs) > 3)
    ):
        return UNRELATED
    # "Not npm" adds nothing to "use pnpm".
    asides = (a.denied if a.affirmed and not b.denied else set()) | (b.denied if b.affirmed and not a.denied else set())
    ours, theirs = ours - asides, theirs - asides
    is_close = shared >= 0.75 * min(len(ours), len(theirs)) and shared >= 0.5 * max(len(ours), len(theirs))
    is_exact = not (ours ^ theirs) & (a.exact | b.exact)
    return SAME if is_close and is_exact and not _oppose(a, b) and not _swaps_a_word(a, b) else DIFFERS


def are_opposed(first: str, second: str) -> bool:
    """They are about one thing, and one denies what the other says."""
    return _oppose(read(first), read(second)) and compare(first, second) == DIFFERS


def _oppose(a: Claim, b: Claim) -> bool:
    return bool(a.denied & b.affirmed or b.denied & a.affirmed or (a.later and b.later and not a.later & b.later))


def _swaps_a_word(a: Claim, b: Claim) -> bool:
    """With no dictionary, a word in another's place could be a synonym or another name, such as yarn for pnpm."""
    ours, theirs = set(a.terms) - set(b.terms), set(b.terms) - set(a.terms)
    if ours and theirs and len(set(a.terms) & set(b.terms)) < 4:
        return True
    steps = difflib.SequenceMatcher(None, a.terms, b.terms, autojunk=False).get_opcodes()
    return any(ours & {*a.terms[i:j]} and theirs & {*b.terms[k:m]} for _, i, j, k, m in steps)


def _terms_of(word: str) -> list[str]:
    lowered = word.lower()
    lowered = _ALIKE.get(lowered) or _ALIKE.get(lowered.removesuffix("s"), lowered)
    if lowered in _OPPOSED or (lowered in _NUMBERS and lowered != "one"):
        return [_NUMBERS.get(lowered, lowered)]
    if any(lowered in listed for listed in (stopwords.STOP, stopwords.VAGUE, _FILLER, _NEGATIONS)):
        return []
    if analyser.is_unspaced(word):
        return [term for term in analyser.word_terms(word) if len(term) == min(len(word), 2)]
    return [] if lowered.endswith("n't") else analyser.word_terms(lowered)[:1]
