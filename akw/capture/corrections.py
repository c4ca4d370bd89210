"""Telling when the user corrected the agent.

There are three signs: a refusal, the way that the words begin or turn, and the agent's giving way in its reply. The
second and third are read in English and, for a plain "no", in a few other languages.
"""

import re

_READ_CHARS = 300
_SHORT_CHARS = 200
_OBJECTS = (
    r"(?i)\W*(?:(?:hm+|um+|oh|ok(?:ay)?|but|and|please|sorry)\W+)*"
    r"(?:no(?:pe)?\b(?! (?:problem|worries|need|rush))|nah\b|not\b|don'?t\b|do not\b|never\b|stop\b|wait\b|wrong\b"
    r"|actually\b|correction\b|undo\b|revert\b|why (?:did|do|are|would) you\b|nein\b|non\b|não\b|нет\b|不对|不要"
    r"|不是|いいえ|違)"
)
_TURNS = (
    r"(?i)\b(?:i (?:meant|said|asked|told you|was talking about|thought)|not what i|are you sure"
    r"|i do(?:n'?t| not) (?:want|like|think)|(?:that|this|it)(?:'s| is| was) (?:not|wrong|incorrect)"
    r"|should(?:n'?t| not| never)|you (?:still )?(?:forgot|missed|broke|did(?:n'?t| not))|why did(?:n'?t| not) you"
    r"|(?:we|you) (?:never|do(?:n'?t| not)|only)|d(?:oes|id)(?:n'?t| not) (?:work|help|fix)|same (?:error|reason)"
    r"|still (?:not|fails?|failing|broken|wrong|the same|do(?:es)?n'?t|get|see)"
    r"|(?:don'?t|do not|never) (?:use|add|touch|change|do))\b"
)
_PREFERS = r"(?i)\b(?:instead|rather)\b|, not \w"  # In a long message these mostly belong to a new request.
_GIVES_WAY = (
    r"(?i)\b(?:you(?:'re| are) (?:absolutely |completely )?right|good (?:catch|point|call)|fair (?:point|enough)"
    r"|my (?:mistake|bad|apologies)|i apologi[sz]e|sorry|i was wrong|i misunderstood|i(?:'ve)? reverted)\b"
)


def is_correction(words: str, reply: str) -> bool:
    """Whether the user's words, which this reply follows, go against what the agent had said or done."""
    words = words[:_READ_CHARS].replace("’", "'")
    if re.match(_OBJECTS, words) or re.search(_TURNS, words):
        return True
    if len(words) < _SHORT_CHARS and re.search(_PREFERS, words):
        return True
    return re.search(_GIVES_WAY, reply[: _READ_CHARS // 3].replace("’", "'")) is not None
