"""Telling when the user corrected the agent.

There are four signs: a refusal, words that object, a milder doubt about something that the agent has just named, and
the agent's giving way in its reply. They are read in English and, for a plain "no", in a few other languages.
"""

import re

from akw.index import stopwords

_READ_CHARS = 300
_SHORT_CHARS = 200
_EARLIER_CHARS = 2_000
# The patterns are for lower-cased text, which is searched twice as fast as by ignoring case.
_OBJECTS = (
    r"\W*(?:(?:hm+|um+|oh|ok(?:ay)?|but|and|please|sorry)\W+)*"
    r"(?:no(?:pe)?\b|nah\b|not\b|don'?t\b|do not\b|never\b|stop(?:\W*$|[,.!]| \w+ing\b| th?at\b)|wait\b|wrong\b"
    r"|actually\b|correction\b|undo\b|revert\b|avoid\b|why (?:did|do|are|would) you\b"
    r"|nein\b|non\b|não\b|нет\b|不对|不要|不是|いいえ|違)"
)
_IS_CONTENT = (
    r"\W*(?:no(?:pe)?|actually|not|don'?t|never)\W+(?:problem|worr|need\W*$|rush|thanks?|bad\b|mind\b|\w+ needed"
    r"|(?:that|this|it|we)(?:'s|'re| is| are| looks?| works?) ?(?:all|it|fine|good|great|perfect|done|ok|right|\W*$))"
)
_TURNS = (
    r"\b(?:i (?:meant|said|asked|told you|was talking about|thought)|not what i|are you sure|reverted your"
    r"|i do(?:n'?t| not) (?:want|like|think)|(?:that|this|it)(?:'s| is| was) (?:not|wrong|incorrect)"
    r"|should(?:n'?t| not| never)|you (?:still )?(?:forgot|missed|broke|did(?:n'?t| not))|why did(?:n'?t| not) you"
    r"|(?:we|you) (?:never|do(?:n'?t| not)|only)|(?:d(?:oes|id)(?:n'?t| not)|won'?t) (?:work|help|fix)"
    r"|same (?:error|reason)|still (?:not|fails?|failing|broken|wrong|the same|do(?:es)?n'?t|get|see)"
    r"|(?:don'?t|do not|never) (?:use|add|touch|change|do))\b"
)
_PREFERS = r"\b(?:instead|rather)\b|, not \w"
_DOUBTS = r"\b(?:but|not|without|rid of|too \w+|nothing|wrong|switch|replace|breaks?|broke)\b|n't\b"
_POINTS_BACK = r"\W*(?:that|this|it)\b"
_NEW_REQUEST = r"\W*(?:(?:ok(?:ay)?|great|good|thanks)\W+)*(?:now|next|also|add|create|then|fix (?:all|the))\b"
_GIVES_WAY = (
    r"\b(?:you(?:'re| are) (?:absolutely |completely )?right|good (?:catch|point|call)|fair (?:point|enough)"
    r"|my (?:mistake|bad|apologies)|i apologi[sz]e|sorry|i was wrong|i misunderstood|i(?:'ve)? reverted)\b"
)


def is_correction(words: str, reply: str, earlier_reply: str = "") -> bool:
    """Whether the user's words, which stand between these two replies, go against what the agent had said or done."""
    said = words[:_READ_CHARS].replace("’", "'")
    words = said.lower()
    if re.search(_TURNS, words) or (re.match(_OBJECTS, words) and not re.match(_IS_CONTENT, words)):
        return True
    # In a new request, or a long message, the milder signs mostly belong to the request itself.
    if re.match(_NEW_REQUEST, words):
        return False
    if len(words) < _SHORT_CHARS:
        if re.search(_PREFERS, words):
            return True
        if re.search(_DOUBTS, words) and (re.match(_POINTS_BACK, words) or _share_a_name(said, earlier_reply)):
            return True
    return re.search(_GIVES_WAY, reply[: _READ_CHARS // 3].lower().replace("’", "'")) is not None


def _share_a_name(said: str, earlier_reply: str) -> bool:
    names = _names(said)
    earlier = earlier_reply[:_EARLIER_CHARS].lower().replace("’", "'")
    return any(name.lower() in earlier for name in names) and not names.isdisjoint(_names(earlier_reply))


def _names(text: str) -> set[str]:
    """The words that could name a thing. One in capitals does so even if it is common, as LIKE is."""
    text = text[:_EARLIER_CHARS]
    return {*stopwords.telling(text), *re.findall(r"[A-Z](?<!\w.)[A-Z]{2,}\b", text)}
