"""Cutting a message into the passages that may each hold a lesson."""

import math
import re
from dataclasses import dataclass

from akw.index import stopwords
from akw.lessons import signs

_MAX_PASSAGES = 3
_LEAST_FOR_ANOTHER = 3.0
_LEANS_BACK = r"(?i)\W*(?:it|its|that|they|those|because|otherwise|instead|use|only|except|unless)\b"
_POINTS_BACK = r"(?i)\b(?:it|that|this|them)\W*$|\bdo (?:that|this|so)\b"
_INTERJECTIONS = (
    r"(?i)(?:[-*] "
    r"|(?:no(?:pe)?|nah|oh|ok(?:ay)?|wait|actually|again|thanks|great|hm+|um+|well|sorry|yeah|anyway"
    r"|also|btw|fyi|by the way|no no|stop|hold on|hang on|hey|ugh|(?:that(?:['’]?s| is) )?wrong)"
    r"(?:[,:!…]|\.{3}| [-–]| ?—) *"
    r"|(?:also|and|but|btw|fyi|by the way|oh|hm+|actually|note that)\b[,:]? +"
    # With no comma, "no" may belong to the claim, as in "no tabs".
    r"|(?:no(?:pe)?|ok(?:ay)?|wait) (?=(?:we|i|you|please|actually|always|never|don['’]?t|do not)\b(?![/-])))*"
)
_BANS = r"(?i)\b(?:never|don['’]?t|do not|must not|no longer)(?: ever)? (\w+)"
_USES_ONE_THING = r"(?i)\buse (?:the |an? )?(?:`[^`]+`|\S+)(?: here| in (?:this|our) \w+)?\W*$"
_ASIDE = (
    r"(?i)(?:[,;]| [-–—]) (?:(?:and|but|also|btw|by the way),? )*"
    r"(?=(?:remember|keep in mind|from now on|going forward|we)\b(?: \S+){3})"
)


@dataclass(frozen=True)
class Passage:
    score: float
    core: str
    """The sentence that is most like a lesson, without any request that it was tacked on to."""
    claim: str
    """The core, with the sentences that complete it."""
    quote: str
    """The claim, with as much around it as there is room for."""


def of(message: str, *, least_score: float = -math.inf) -> list[Passage]:
    """A message's best passage, and any other that stands by itself. No two share a sentence.

    A message in which no sentence reaches `least_score`, or 0, has none.
    """
    text = message[: signs.READ_CHARS]
    spans = signs.own_sentences(text)
    sentences = [text[start:end].strip() for start, end in spans]
    cores = [_without_lead_in(sentence) for sentence in sentences]
    scores = [signs.score_of(core) for core in cores]
    if max(scores, default=0) < min(least_score, 0):
        return []
    is_short = len(message) <= signs.QUOTE_CHARS  # A long one is full of facts about the job in hand.
    taken: set[int] = set()
    chosen: list[tuple[int, int, int]] = []
    for best in sorted(range(len(spans)), key=lambda place: -scores[place]):
        if len(chosen) == _MAX_PASSAGES:
            break
        if chosen and scores[best] < _LEAST_FOR_ANOTHER and not (is_short and signs.states_a_fact(cores[best])):
            continue
        if best not in taken:
            first, last = _completed(sentences, spans, best, taken)
            taken.update(range(first, last + 1))
            chosen.append((best, first, last))
    found = []
    for best, first, last in chosen:
        core = cores[best]
        claim = core if first == last else _without_lead_in(text[spans[first][0] : spans[last][1]].strip())
        first, last = signs.widened(spans, scores, first, last, taken)
        taken.update(range(first, last + 1))
        quote = text[spans[first][0] : spans[last][1]].strip()
        score = signs.score_in_message(message, scores, best, first, last)
        found.append(Passage(score, *(words[: signs.QUOTE_CHARS] for words in (core, claim, quote))))
    return found


def _completed(sentences: list[str], spans: list[tuple[int, int]], best: int, taken: set[int]) -> tuple[int, int]:
    """The first and last sentence of a claim: the one that it points back to, and one that goes on from it."""
    first = last = best
    if best - 1 not in taken and signs.fits(spans, best - 1, best) and _leads_to(sentences[best - 1], sentences[best]):
        first -= 1
    if best + 1 not in taken and signs.fits(spans, first, best + 1) and _goes_on(sentences[best], sentences[best + 1]):
        last += 1
    return first, last


def _leads_to(earlier: str, sentence: str) -> bool:
    return re.search(_POINTS_BACK, sentence) is not None or _are_two_sides(earlier, sentence)


def _are_two_sides(one: str, other: str) -> bool:
    """Whether one sentence forbids a thing, and the other says what to do in its place."""
    bans = [re.search(_BANS, sentence) for sentence in (one, other)]
    ban = bans[0] or bans[1]
    if not ban or all(bans):
        return False
    wanted = other if bans[0] else one
    if re.search(r"(?i)\binstead\b(?! of)", wanted):
        return True
    verb = ban[1].lower()
    if verb == "use":  # So many rules have this verb that it alone joins none.
        return re.search(_USES_ONE_THING, wanted) is not None
    return re.search(rf"(?i)(?:^|\b(?:always|only|we) ){verb}\b", wanted) is not None


def _goes_on(sentence: str, following: str) -> bool:
    if _are_two_sides(sentence, following):
        return True
    if signs.states_a_rule(following):
        return False
    if re.match(_LEANS_BACK, following):
        return True
    if signs.is_a_request(following):
        return False
    return len(set(stopwords.telling(sentence)) & set(stopwords.telling(following))) > 1


def _without_lead_in(words: str) -> str:
    if signs.is_a_request(words):
        for bracketed in re.findall(r"\(([^()]{12,})\)", words):
            if signs.states_a_rule(bracketed):
                return str(bracketed)
        aside = re.search(_ASIDE, words)
        if aside and not signs.states_a_rule(words[: aside.start()]) and not re.search(_POINTS_BACK, words):
            return words[aside.end() :]
    lead_in = re.match(_INTERJECTIONS, words)
    return words[lead_in.end() if lead_in else 0 :] or words
