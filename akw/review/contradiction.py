"""Telling whether two claims cannot both hold: one denies the other, or gives another value for the same thing.

When in doubt they do not contradict, since a wrong mark weakens good guidance. So the two must be nearly one sentence.
"""

import functools
import re
from dataclasses import dataclass

from akw.index import analyser
from akw.review import claims, sense

# Words of which a project picks one for a purpose.
_CHOICES = """
    postgres mysql mariadb sqlite mongodb oracle dynamodb
    npm pnpm yarn bun
    pip uv poetry pipenv conda pdm
    tabs spaces
    pytest unittest nose
    jest vitest mocha
    black ruff yapf
    vite webpack rollup parcel
    react vue angular svelte
    django flask fastapi
    requests httpx aiohttp
    maven gradle
    docker podman
    aws gcp azure
    main master trunk develop
    single double
    camelcase snake_case kebab-case pascalcase
    rebase squash merge
    on off
    true false
    public private
    required optional
"""
_CHOICE_OF = {
    analyser.word_terms(word)[0]: f"choice {number}"
    for number, line in enumerate(_CHOICES.split("\n"))
    for word in line.split()
}


def _stems(words: str) -> frozenset[str]:
    return frozenset(analyser.word_terms(word)[0] for word in words.split())


_UNITS = _stems("ms millisecond second sec minute min hour day week month year byte kb mb gb times percent character")
_LOOSE = _stems("everywhere run store write version longer may code")
"""Terms that one claim may have and the other lack."""
_NUMBERED = _stems("rule step item issue ticket page note number service module phase case part claim topic fact")
"""A number after one of these tells which one is meant."""
_NAMED = _stems("name called host server branch region bucket owner channel queue database user")
_PLATFORMS = _stems("linux windows macos android ios firefox chrome safari ci")

_IS = frozenset("is are be called named".split())
_USES = frozenset("use uses using prefer prefers choose require requires need needs pin target targets".split())
_SCOPES = frozenset("for when if from".split())
_PREPOSITIONS = frozenset("with in on to as via at by after every of than under".split())
_LEAVES_ROOM = re.compile(r"(?i)\b(?:supports?|supported|also|too|e\.g|such as|for example|works? (?:in|on|with))\b")
_LEANS_ON_CONTEXT = re.compile(r"(?i)^(?:its?|they|each is|these|that)\b|\b(?:not|never|don't) \w+ (?:it|them)\b")
_CONDITION = frozenset(("if", "when", "unless", "while"))
_LABEL = re.compile(r"^((?:[\w-]+ ){0,3}[\w-]+): ")
_REASON = re.compile(r"(?i),? (?:because|since|so that|as it) .*")
_ORDER = frozenset(("before", "after"))
_MIN_SHARED_FOR_NAMES = 2
_LONG_CLAUSE = 3


@dataclass(frozen=True)
class _Word:
    term: str
    is_name: bool
    before: tuple[str, ...]
    """The words before it in the claim, in lower case. The colon of a short label counts as "is"."""
    previous_term: str
    following: str

    @property
    def is_number(self) -> bool:
        return re.fullmatch(r"v?\d[\d.]*[a-z]{0,3}", self.term) is not None


@dataclass(frozen=True)
class _Reading:
    text: str
    affirmed: dict[str, _Word]
    """The words outside negated clauses, by term and in order."""
    denied: list[tuple[str, ...]]
    """The terms of each negated clause."""

    @property
    def terms(self) -> set[str]:
        return set(self.affirmed).union(*self.denied)


@functools.lru_cache(4096)
def contradict(first: str, second: str) -> bool:
    """Whether two claims, of a sentence each, cannot both be followed."""
    if _LEANS_ON_CONTEXT.search(first) or _LEANS_ON_CONTEXT.search(second):
        return False
    a = _read(first)
    b = _read(second)
    if _denies(a, b) or _denies(b, a) or _differ_in_order(a, b):
        return True
    if _differ_in_a_value(a, b):
        return not _make_a_range(a, b)
    return _turn_a_bound_round(a, b)


@functools.lru_cache(4096)
def keys_of(text: str) -> frozenset[str]:
    """Terms by which to look for the claims that could contradict this one. It is much quicker than judging."""
    terms = analyser.terms(text)
    keys = frozenset(_CHOICE_OF.get(term, term) for term in terms)
    return keys | {_CHOICE_OF["postgr"]} if "postgresql" in terms else keys


@functools.lru_cache(4096)
def _read(text: str) -> _Reading:
    text = _LABEL.sub(r"\1 is ", _REASON.sub("", text))
    affirmed: dict[str, _Word] = {}
    denied = []
    before: list[str] = []
    for words, is_negated in claims.clauses(text):
        terms: list[str] = []
        for position, word in enumerate(words):
            is_last = position == len(words) - 1
            is_a_setting = is_last and word.lower() in ("on", "required")
            for term in analyser.word_terms(word.lower())[:1] if is_a_setting else claims.terms_of(word):
                if term in _LOOSE:
                    continue
                is_name = claims.is_name(word, opens_clause=not before, in_title_case=text.istitle())
                found = _Word(
                    term=term,
                    is_name=is_name or f"`{word}`" in text,
                    before=tuple(before),
                    previous_term="".join(terms[-1:]),
                    following="" if is_last else words[position + 1].lower(),
                )
                terms.append(term)
                if not is_negated:
                    affirmed.setdefault(term, found)
            before.append(word.lower())
        if is_negated and terms:
            denied.append(tuple(terms))
    return _Reading(text, affirmed, denied)


def _denies(a: _Reading, b: _Reading) -> bool:
    """Whether `b` says all that a clause of `a` denies, and is about no other case."""
    if _CONDITION.isdisjoint(a.text.lower().split()) != _CONDITION.isdisjoint(b.text.lower().split()):
        return False
    for clause in a.denied:
        if not set(clause) <= set(b.affirmed) or any(set(clause) & set(other) for other in b.denied):
            continue
        if set(clause) <= set(a.affirmed) or not _is_in_order(clause, b):
            continue
        added = set(b.affirmed) - a.terms
        if not added or _bans_what_is_used(a, clause, b):
            return True
    return False


def _is_in_order(clause: tuple[str, ...], other: _Reading) -> bool:
    """Whether terms play the same parts in another claim. The passive only moves some from the start to the end."""
    ours = list(dict.fromkeys(clause))
    theirs = [term for term in other.affirmed if term in ours]
    return len(ours) < _LONG_CLAUSE or any(ours[at:] + ours[:at] == theirs for at in range(len(ours)))


def _bans_what_is_used(a: _Reading, clause: tuple[str, ...], b: _Reading) -> bool:
    """Whether `a` rules out a tool for every purpose, and `b` uses it for some."""
    word = b.affirmed[clause[0]]
    is_a_tool = len(clause) == 1 and (word.is_name or word.term in _CHOICE_OF)
    is_a_ban = len(a.affirmed) <= 1 and re.search(r"(?i)\b(?:use|avoid|prefer)\b", a.text) is not None
    is_used = not (_USES | {"with"}).isdisjoint(word.before[-1:])
    return is_a_tool and is_a_ban and is_used and set(a.affirmed) <= set(_CHOICE_OF)


def _differ_in_a_value(a: _Reading, b: _Reading) -> bool:
    """Whether two claims are the same but for a number, a version or a name, where only one can be right."""
    if _LEAVES_ROOM.search(a.text) or _LEAVES_ROOM.search(b.text):
        return False
    if any(len(clause) > 1 for clause in set(a.denied) ^ set(b.denied)):
        return False
    ours = _only_in(a, b)
    theirs = _only_in(b, a)
    if not ours or not theirs or not all(map(_is_a_value, ours + theirs)):
        return False
    shared = set(a.affirmed) & set(b.affirmed)
    our_names = [word for word in ours if not word.is_number]
    their_names = [word for word in theirs if not word.is_number]
    if not our_names and not their_names:
        return bool(shared) and _are_other_numbers(a, b, ours, theirs)
    if len(our_names) != 1 or len(their_names) != 1:
        return False
    return _are_rival_names(our_names[0], their_names[0], shared)


def _only_in(claim: _Reading, other: _Reading) -> list[_Word]:
    words = claim.affirmed.values()
    return [word for word in words if word.term not in other.affirmed and word.term not in _UNITS]


def _is_a_value(word: _Word) -> bool:
    """Whether a word says what something is or uses. Otherwise it says which thing or which case is meant."""
    markers = [each for each in word.before if each in _IS | _USES | _SCOPES | _PREPOSITIONS]
    if word.is_number:
        is_a_count = word.following.endswith("s") and len(word.before) > 1
        follows_its_noun = not _IS.union(_PREPOSITIONS).intersection(word.before[-1:])
        if follows_its_noun and word.previous_term in _NUMBERED:
            return False
        return bool(markers) or is_a_count or analyser.word_terms(word.following or "_")[0] in _UNITS
    if not markers or markers[-1] in _SCOPES:
        return False
    is_where_it_is_used = markers[-1] in ("in", "on", "with") and not _USES.isdisjoint(markers)
    return not is_where_it_is_used


def _are_other_numbers(a: _Reading, b: _Reading, ours: list[_Word], theirs: list[_Word]) -> bool:
    if len(ours) != 1 or len(theirs) != 1:
        return False
    shorter, longer = sorted((ours[0].term.lstrip("v"), theirs[0].term.lstrip("v")), key=len)
    if f"{longer}.".startswith(f"{shorter}."):  # Version 3.12 is a version 3.
        return False
    if _UNITS & set(a.affirmed) == _UNITS & set(b.affirmed) or not (shorter.isdecimal() and longer.isdecimal()):
        return True
    return int(longer) not in {int(shorter) * factor for factor in (7, 24, 60, 1000, 1024)}  # One amount in two units.


def _are_rival_names(ours: _Word, theirs: _Word, shared: set[str]) -> bool:
    if ours.term in _CHOICE_OF and _CHOICE_OF[ours.term] == _CHOICE_OF.get(theirs.term):
        return True
    follow_is = all(_IS.intersection(word.before[-1:]) for word in (ours, theirs))
    if ours.is_name and theirs.is_name:
        if follow_is:
            return bool(shared)
        is_a_platform = ours.term in _PLATFORMS or theirs.term in _PLATFORMS
        fill_one_place = ours.before[-1] == theirs.before[-1] and ours.before[-1] in _USES | _PREPOSITIONS
        return len(shared) >= _MIN_SHARED_FOR_NAMES and not is_a_platform and fill_one_place
    is_a_label = all(word.previous_term in _NAMED and not word.following for word in (ours, theirs))
    return follow_is and is_a_label and len(shared) >= _MIN_SHARED_FOR_NAMES and _are_no_adjectives(ours, theirs)


def _are_no_adjectives(*words: _Word) -> bool:
    common = _stems("slow fast small large big old new shared protected stale private public empty down busy full")
    return all(word.term not in common for word in words)


def _turn_a_bound_round(a: _Reading, b: _Reading) -> bool:
    """Whether one claim says "at most" of the very amount that the other says "at least" of."""
    if a.denied or b.denied or a.terms != b.terms or not _amounts(a):
        return False
    return claims.sense_of(a.text).has_the_other_bound(claims.sense_of(b.text))


def _make_a_range(a: _Reading, b: _Reading) -> bool:
    """Whether the claims are two ends of one range, as "at least 2" and "at most 8" are."""
    if not claims.sense_of(a.text).has_the_other_bound(claims.sense_of(b.text)):
        return False
    lower, upper = (b, a) if sense.UPPER_BOUND in claims.sense_of(a.text).marks else (a, b)
    return _amounts(lower) < _amounts(upper)


def _amounts(claim: _Reading) -> list[list[int]]:
    """Each number or version, in a form that can be compared."""
    numbers = (word.term for word in claim.affirmed.values() if word.is_number)
    return [[int(part) for part in re.findall(r"\d+", number)] for number in numbers]


def _differ_in_order(a: _Reading, b: _Reading) -> bool:
    """Whether two claims put the same two things in opposite orders."""
    if a.denied or b.denied or set(a.affirmed) - _ORDER != set(b.affirmed) - _ORDER:
        return False
    ours = _earlier_and_later(a)
    theirs = _earlier_and_later(b)
    if not ours or not theirs:
        return False
    return bool(ours[0] & theirs[1]) and bool(ours[1] & theirs[0])


def _earlier_and_later(claim: _Reading) -> tuple[set[str], set[str]] | None:
    terms = list(claim.affirmed)
    places = [at for at, term in enumerate(terms) if term in _ORDER]
    if len(places) != 1:
        return None
    left = set(terms[: places[0]])
    right = set(terms[places[0] + 1 :])
    return (left, right) if terms[places[0]] == "before" else (right, left)
