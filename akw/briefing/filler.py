"""Taking the words that name no subject out of a request in a language other than English.

No list can be used for every request, since "die" and "tag" are filler only in German. So the language is told first,
by whose lists hold the most of the request's words.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from akw.briefing import everyday_words
from akw.index import analyser, english, scripts, stopwords
from akw.search.query import written_words

_SHARE_OF_BEST = 0.75  # A language that has this many of the best one's words may as well be the request's.
_LEAST_SHARE = 0.2  # Of a request's words. Fewer are chance.
_LEAST_WORDS = 2
_SENTENCE_WORDS = 6
_ENDING_CHARS = range(5)
_HIRAGANA = "[\u3040-\u309f]+"  # Japanese writes its grammar in these, and its subjects in other characters.
_KOREAN_VERB_ENDINGS = "[습합입됩]니[다까]|하?세요|[해어아나네까]요|[하되]?는지|인지|한지|인가요"
_KOREAN_PARTICLES = "에서|으로|(?<=[가-힣]{2})[은는이가을를의에도]"
_LEAST_LISTED_CHARS = {"ja": 2, "zh": 2, "th": 4}  # A shorter stop word is also a part of many other words.


@dataclass(frozen=True)
class _Words:
    whole: frozenset[str]
    beginnings: frozenset[str]

    def __contains__(self, word: str) -> bool:
        return word in self.whole or any(word[: len(word) - cut] in self.beginnings for cut in _ENDING_CHARS)


def is_english(request: str) -> bool:
    """Whether a request is English, or only a few names. It is judged without loading the lists of stop words."""
    words = [word.lower() for word in written_words(request) if not word.isdecimal()]
    common = sum(map(stopwords.is_common, words))
    if english.has_other_letters(request):
        return all(map(str.isascii, words)) and 2 * common > len(words)
    if english.is_in(analyser.joined_terms(request), is_ascii=False) or 2 * common > len(words):
        return True
    if len(words) >= _SENTENCE_WORDS and common < _LEAST_SHARE * len(words):
        return False
    others = [word for word in words if not stopwords.is_common(word)]
    listed = max(sum(word in everyday for word in others) for everyday in _everyday().values())
    return not others or listed < min(len(others), _LEAST_WORDS)


def without(request: str) -> str:
    """A request that is not English, less its filler. Its lines stay, and so does what could name a subject."""
    request = unicodedata.normalize("NFC", request)
    if any(map(analyser.is_unspaced, written_words(request))):
        request = _unspaced_filler().sub(" ", request)
    words = {word for chunk in request.split() for word in _words_in(chunk)}
    filler = _filler_among(words)
    lines = (" ".join(chunk for chunk in line.split() if not _is_filler(chunk, filler)) for line in request.split("\n"))
    return re.sub(rf"(?:{_KOREAN_VERB_ENDINGS}|{_KOREAN_PARTICLES})\b", "", "\n".join(lines))


def _is_filler(chunk: str, filler: set[str]) -> bool:
    words = _words_in(chunk)
    return not filler.isdisjoint(words) and all(word in filler or stopwords.is_common(word) for word in words)


def _words_in(chunk: str) -> list[str]:
    """The words of a chunk as the lists have them. "Peux-tu" and "s'il" are two each."""
    return [part for word in analyser.words(chunk) for part in re.split("['-]", word.casefold()) if part]


def _filler_among(words: set[str]) -> set[str]:
    """The words that are filler in the request's language. Outside the Latin script, any language's filler is."""
    everyday = _everyday()
    unknown = {word for word in words if not stopwords.is_common(word)}  # English words tell no other language.
    by_language = [
        {word for word in unknown if word in listed or word in everyday.get(language, ())}
        for language, listed in _stop_words().items()
    ]
    latin = [set(filter(str.isascii, found)) for found in by_language]
    best = max(*map(len, latin), len(words - unknown))
    enough = max(_SHARE_OF_BEST * best, _LEAST_SHARE * len(words), min(len(unknown), _LEAST_WORDS))
    likely = [found for found in latin if len(found) >= enough]
    return {word for found in by_language for word in found if not word.isascii()}.union(*likely)


@cache
def _everyday() -> dict[str, _Words]:
    found = {}
    for language, text in everyday_words.SPACED.items():
        words = _folded(text)
        found[language] = _Words(frozenset(words), frozenset(word[:-1] for word in words if word.endswith("*")))
    return found


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    import stopwordsiso

    # An entry of several words would make each of them a stop word.
    singles = {
        language: " ".join(word for word in stopwordsiso.stopwords(language) if " " not in word)
        for language in stopwordsiso.langs() - {"en"}
    }
    return {language: frozenset(_folded(words)) for language, words in singles.items()}


@cache
def _unspaced_filler() -> re.Pattern[str]:
    import stopwordsiso

    words = " ".join(everyday_words.UNSPACED.values()).split()
    for language, least in _LEAST_LISTED_CHARS.items():
        words += [
            word for word in stopwordsiso.stopwords(language) if len(word) >= least and analyser.is_unspaced(word)
        ]
    longest_first = sorted(words, key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, longest_first), _HIRAGANA]))


def _folded(text: str) -> list[str]:
    return scripts.folded(text).casefold().split()
